"""Runs a page's examples as a reader would.

Each page gets an empty folder with a copy of examples/. `python` blocks run in one namespace. In `console`
blocks, a `$` line must exit 0 (1 if it ends in `# fails`) and print the lines under it, where `...`
is anything. A block with `file=NAME` is saved under that name. Other blocks are only shown.
"""

import os
import re
import shlex
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

from support.cli import run

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def examples_in(text):
    """The language, file name and text of each block that is run or saved."""
    return [
        (language, file, block)
        for language, file, block in BLOCK.findall(text)
        if file or language in ("python", "console")
    ]


def shell(command):
    """A plain duellog command runs in this process, which is many times quicker."""
    if command.startswith("duellog ") and not re.search(
        r"[|<>;&$`*]", re.sub(r"\"[^\"$]*\"|'[^']*'", "", command)
    ):
        ran = run(*shlex.split(command, comments=True)[1:])
        return ran.status, ran.out + ran.err
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        command,
        shell=True,
        env=os.environ | {"PATH": path},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    return done.returncode, done.stdout + done.stderr


def run_console(block):
    for entry in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, *expected = entry.splitlines()
        status, output = shell(command)
        assert status == command.endswith("# fails"), f"{command}\n{output}"
        for line in expected:
            # Spacing is not compared, so that a page may wrap a long line.
            pattern = ".*".join(re.escape("".join(part.split())) for part in line.split("..."))
            assert re.search(pattern, "".join(output.split())), (
                f"{command} does not print {line!r}:\n{output}"
            )


def run_examples(examples, folder):
    """`folder` already holds examples/."""
    namespace = {"__name__": "example"}
    with chdir(folder):
        for language, file, block in examples:
            if file:
                Path(file).write_text(block, encoding="utf-8")
            elif language == "python":
                exec(compile(block, "example", "exec"), namespace)
            else:
                run_console(block)
