"""The examples in the last release's README and docs run against today's code.

One that no longer does needs an upgrade step in CHANGELOG.md: a `diff` block, above that release's heading.
The text of its `-` lines is replaced by that of the `+` lines after them, wherever an example has it.
"""

import io
import re
import subprocess
import tarfile
from fnmatch import fnmatch
from functools import reduce
from textwrap import dedent

import pytest

from support.manual import ROOT, examples_in, run_examples

VERSION, COMMIT = "0.2.0", "3df21fd"
PLAY_BRAWL = """
from duellog import DuelLog, register
from released import RULESET

register(RULESET)
with DuelLog() as log:
    duel = log.import_file("examples/plugin/brawl.duel").id
    assert log.audit(duel).ok
    assert log.fork(duel, 1, then=["Cook: roll 1"]).fighters["Sailor"]["grit"] == 5
    assert log.check("brawl", examples=5, seed=0).ok
"""


def released_files():
    command = ["git", "-C", ROOT, "archive", COMMIT, "README.md", "docs", "examples"]
    try:
        archive = subprocess.run(command, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"git cannot find commit {COMMIT}, release {VERSION}", allow_module_level=True)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        return {each.name: files.extractfile(each).read() for each in files if each.isfile()}


def upgrade_steps(changelog):
    """Pairs of old and new text."""
    since = changelog[: changelog.index(f"\n## {VERSION}\n")]
    blocks = map(dedent, re.findall(r"^ *```diff\n(.*?)^ *```$", since, re.MULTILINE | re.DOTALL))
    return [
        tuple("\n".join(line[2:] for line in lines.splitlines()) for lines in pair)
        for block in blocks
        for pair in re.findall(r"((?:^-.*\n)+)((?:^\+.*\n)*)", block, re.MULTILINE)
    ]


FILES = released_files()
EXAMPLE_FILES = {name: content for name, content in FILES.items() if name.startswith("examples/")}
PAGES = {
    name: examples_in(content.decode())
    for name, content in FILES.items()
    if name.endswith(".md") and name not in EXAMPLE_FILES
}
# The manual has its readers install the example plug-in, which here must not replace today's.
PAGES["plug-in"] = [
    ("py", "released.py", FILES["examples/plugin/duellog_brawl.py"].decode()),
    ("py", "play.py", PLAY_BRAWL),
    ("console", "", "$ python play.py\n"),
]
STEPS = upgrade_steps((ROOT / "CHANGELOG.md").read_text(encoding="utf-8"))


def today(name):
    return (ROOT / name).read_bytes() if (ROOT / name).exists() else b""


def upgraded(page, steps):
    return [
        (language, file, reduce(lambda text, step: text.replace(*step), steps, block))
        for language, file, block in PAGES[page]
    ]


def is_still_in_the_manual(page):
    """Today's page has the same examples, on the same files, so test_examples.py runs them."""
    examples = upgraded(page, STEPS)
    paths = [path for *_, block in examples for path in re.findall(r"examples/[\w*.-]*", block)]
    used = [name for name in EXAMPLE_FILES if any(fnmatch(name, f"{path}*") for path in paths)]
    return examples == examples_in(today(page).decode()) and all(FILES[name] == today(name) for name in used)


@pytest.fixture
def follow(tmp_path_factory, monkeypatch):
    def follow(page, steps):
        folder = tmp_path_factory.mktemp("reader")
        for name, content in EXAMPLE_FILES.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        monkeypatch.setenv("DUELLOG_DB", str(folder / "default.db"))
        run_examples(upgraded(page, steps), folder)

    return follow


@pytest.mark.parametrize("page", [page for page in PAGES if PAGES[page]])
def test_a_pages_examples_run_after_the_upgrade_steps(page, follow):
    if not is_still_in_the_manual(page):
        follow(page, STEPS)


def test_every_upgrade_step_is_needed(follow):
    def breaks_without(step):
        others = [each for each in STEPS if each != step]
        try:
            for page in PAGES:
                if upgraded(page, others) != upgraded(page, STEPS):
                    follow(page, others)
        except Exception:
            return True
        return False

    assert [step for step in STEPS if not breaks_without(step)] == []
