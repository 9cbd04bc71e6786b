"""A private PostgreSQL server, in a temporary folder and on a socket of its own.

`shared().fresh_url()` is an empty database. A test that stops the server makes its own `Server()`.
"""

import atexit
import os
import shutil
import subprocess
import tempfile
from functools import cache
from itertools import count
from pathlib import Path
from urllib.parse import quote

from support.needs import absent


def programs():
    """The folder of initdb and pg_ctl. Debian keeps it off the PATH."""
    if found := shutil.which("initdb"):
        return Path(found).resolve().parent
    installed = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = max(installed, key=lambda path: float(path.parts[-3]), default=None)
    return newest and newest.parent


def missing():
    """Why no server can be started here, or None."""
    return absent("psycopg") or (None if programs() else "PostgreSQL is not installed")


def require(reason=None):
    if reason := missing() or reason:
        import pytest

        pytest.skip(reason)


class Server:
    """Running once it is made. Without `durable` it skips fsync, which only a power cut would notice."""

    def __init__(self, *, durable=False, port=None):
        """With a `port` it also listens on loopback, where it asks for a password."""
        require()
        self.port = port or 5432
        self.folder = Path(tempfile.mkdtemp(prefix="duellog-pg-"))
        self._data = self.folder / "data"
        self._numbers = count()
        self.as_owner = {}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            shutil.chown(self.folder, "postgres", "postgres")
            self.as_owner = {"user": "postgres", "group": "postgres", "extra_groups": []}
        atexit.register(self.close)
        self._run(
            "initdb",
            "--no-sync",
            "--auth-local=trust",
            "--auth-host=scram-sha-256",
            "--username=postgres",
            "-E",
            "UTF8",
            "--locale=C",
        )
        with (self._data / "postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = '{'127.0.0.1' * bool(port)}'\nport = {self.port}\n")
            settings.write(f"unix_socket_directories = '{self.folder}'\n")
            settings.write(f"max_connections = 200\nfsync = {'on' if durable else 'off'}\n")
        self.start()

    def _run(self, program, *arguments):
        command = [programs() / program, "-D", self._data, *arguments]
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=120, **self.as_owner
        )
        if done.returncode:
            log = self.folder / "log"
            said = log.read_text()[-2000:] if log.exists() else ""
            raise RuntimeError(f"{program} failed:\n{done.stdout}{done.stderr}{said}")

    @property
    def running(self):
        return (self._data / "postmaster.pid").exists()

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log")

    def stop(self, mode="fast"):
        """The mode "immediate" is a crash: the next start recovers from the write-ahead log."""
        self._run("pg_ctl", "stop", "--wait", "--mode", mode)

    def restart(self, mode="fast"):
        self.stop(mode)
        self.start()

    def url(self, database="postgres", user="postgres"):
        return f"postgresql://{user}@/{database}?host={quote(str(self.folder))}&port={self.port}"

    def connect(self, url=None):
        """A psycopg connection in autocommit mode."""
        import psycopg

        return psycopg.connect(url or self.url(), autocommit=True)

    def fresh_url(self, options=""):
        name = f"duels_{os.getpid()}_{next(self._numbers)}"
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def fresh_schema_url(self):
        """As empty as a fresh database, and much quicker to make."""
        name = f"duels_{os.getpid()}_{next(self._numbers)}"
        with self.connect() as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{self.url()}&options=-csearch_path%3D{name}"

    def close(self):
        atexit.unregister(self.close)
        if self.running:
            self.stop("immediate")
        shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


@cache
def shared():
    """One server for the whole process, stopped when that exits."""
    return Server()
