"""Copies a whole store, as it stood at one moment, while others go on writing to it."""

import os
import sqlite3
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from msgspec import UNSET, Struct, UnsetType

from ..errors import Conflict, StoreError
from . import copies, damage, schema
from .backend import READ_ONLY, Progress, untold
from .open_database import OpenDatabase
from .record import now
from .sqlite import STAND_ALONE, SQLite

_NAMED = 5


class Backup(Struct, frozen=True, kw_only=True):
    #: The file, or the URL without its password.
    to: str
    duels: int
    #: Only where the store is damaged. The copy then has the same damage.
    notice: str | UnsetType = UNSET


def back_up(
    where: str | os.PathLike[str],
    to: str | os.PathLike[str],
    upgrade: schema.Upgrade,
    progress: Progress | None = None,
) -> Backup:
    """It only reads the store. An older one's copy is upgraded, unless it goes from SQLite to a file."""
    with ExitStack() as held:
        source, target = (held.enter_context(closing(OpenDatabase(each))) for each in (where, to))
        file, progress = target.backend, progress or untold
        with source.reading() as tx:
            if not schema.version_of(tx):
                raise StoreError(f"There is no store at {source.backend.name}.")
            older = schema.is_older(tx)
        if older and not (isinstance(source.backend, SQLite) and isinstance(file, SQLite)):
            source = held.enter_context(copies.upgraded(source, progress, upgrade))
        if isinstance(file, SQLite):
            name, duels = _to_file(source, os.fspath(to), file, progress)
        else:
            name, duels = target.backend.name, copies.copy_rows(source, target, progress)
        return Backup(to=name, duels=duels, notice=_notice(source))


def _notice(source: OpenDatabase) -> str | UnsetType:
    try:
        with source.reading() as tx:
            faults = [each.rstrip(".") for each in source.backend.faults(tx.connection)]
            if broken := list(damage.broken_chains(tx) if schema.is_ready(tx) else damage.broken_hashes(tx)):
                more = f" and {len(broken) - _NAMED:,} more" if len(broken) > _NAMED else ""
                faults.append(f"steps were changed or lost in {', '.join(map(str, broken[:_NAMED]))}{more}")
    except StoreError as error:
        faults = [str(error).rstrip(".")]
    advice = "Keep your earlier backups, and run duellog audit --all."
    return f"The store is DAMAGED, and so is this copy: {'; '.join(faults)}. {advice}" if faults else UNSET


def _to_file(source: OpenDatabase, typed: str, target: SQLite, progress: Progress) -> tuple[str, int]:
    path, name = target.path, target.name
    if target.mode == "ro":
        raise StoreError(f"Cannot back up to {name}: {READ_ONLY}.")
    if os.path.isdir(path):
        stamped = f"duellog-{now()[:19].replace(':', '')}Z.db"
        path, name = path / stamped, os.path.join(name, stamped)
    elif name != typed and typed.endswith(("/", os.sep)):
        raise StoreError(f"Cannot back up to {typed}: there is no such folder.")
    _check_free(path, name)
    try:
        with tempfile.TemporaryDirectory(prefix=f".{path.name}-", dir=path.parent) as folder:
            partial = Path(folder, "partial")
            if isinstance(source.backend, SQLite):
                duels = copies.copy_pages(source, partial, progress)
            else:
                with closing(OpenDatabase(partial)) as copy:
                    duels = copies.copy_rows(source, copy, progress)
                with closing(sqlite3.connect(partial)) as finished:
                    finished.execute(STAND_ALONE)
            _check_free(path, name)
            copies.put_in_place(partial, path)
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"Cannot back up to {name}: {target.explain(error)}.") from error
    return name, duels


def _check_free(path: Path, name: str) -> None:
    # SQLite would play an old side file into the new copy.
    for side in ("", "-wal", "-journal"):
        if os.path.lexists(f"{path}{side}"):
            raise Conflict(
                f"{name}{side} exists already, and a backup never replaces a file.",
                "Give a new name, or a folder to have one made from the time.",
            )
