"""The commands that follow the whole store: follow and project."""

import inspect
import runpy
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...errors import MalformedInput
from ..common import Json
from ..render.output import emit, progress, say
from .upkeep import open_existing

if TYPE_CHECKING:
    from ...api import Projection, Recorded

Wait = Annotated[bool, typer.Option("--wait", help="Go on with each new record, until Ctrl-C.")]
_RUN_AS = "duellog_projection"


def _told(record: "Recorded") -> str:
    from msgspec import convert

    from ...duels.notation.lines import write_line
    from ...events.inputs import AnyInput

    if record.input["type"] == "open":
        what = f"opened: {record.ruleset}, {', '.join(record.fighters)}"
    elif record.input["type"] == "fork":
        what = f"forked from {record.parent}"
    else:
        what = write_line(convert(record.input, AnyInput))
    return f"{record.sequence:>6}  {record.duel}  {record.step:>3}  {what}"


def follow(
    context: typer.Context,
    after: Annotated[int, typer.Option(metavar="N", min=0, help="The last sequence number seen.")] = 0,
    wait: Wait = False,
    json: Json = False,
) -> None:
    """Print every duel's records in the store's order, secrets included."""
    for record in open_existing(context, unless=wait).follow(after, wait=wait):
        emit(record) if json else say(_told(record))


def _load(file: Path) -> "Projection":
    """The one projection that the file makes, or else the one class of them that it defines."""
    from ...api import Projection
    from ...duels.notation.python_file import loading
    from ...duels.notation.text import read_file

    path = str(file)
    read_file(path)  # For its message, where there is no such file.
    # As `python FILE.py` would, so that it can import the modules beside it.
    sys.path.insert(0, str(file.resolve().parent))
    with loading(path):
        values = runpy.run_path(path, run_name=_RUN_AS).values()
        classes = [each for each in values if inspect.isclass(each) and issubclass(each, Projection)]
        own = [each for each in classes if each.__module__ == _RUN_AS and not each.__subclasses__()]
        found = [each for each in values if isinstance(each, Projection)] or [each() for each in own]
    if len(found) != 1:
        cause = f"It has {len(found) or 'no'} projections, and must have one."
        raise MalformedInput(cause, "Define a subclass of duellog.Projection, or make one instance.").at(path)
    return found[0]


def project(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE.py", help="A file that defines a Projection.")],
    wait: Wait = False,
    json: Json = False,
) -> None:
    """Bring a projection's own tables up to date with the store."""
    projection, log = _load(file), open_existing(context, unless=wait)
    with nullcontext() if wait else progress("Projecting") as advance:
        reached = log.project(projection, wait=wait, progress=advance)
    name, version = projection.name, projection.version
    done = {"name": name, "version": version, "sequence": reached}
    emit(done) if json else say(f"{name}, version {version}, is up to date at record {reached}.")
