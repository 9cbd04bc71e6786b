"""`serve`: the HTTP API and the page."""

import os
import sys
import threading
from contextlib import ExitStack
from typing import Annotated

import typer

from ..common import given_db, opened
from ..render.output import complain

_BROWSE = "import sys, webbrowser; sys.exit(not webbrowser.open(sys.argv[1]))"


def _browse(link: str) -> None:
    import subprocess

    # A browser that fails may quote the link, and `webbrowser` would let it write to our log.
    output = None if sys.stdout.isatty() and sys.stderr.isatty() else subprocess.DEVNULL
    if subprocess.call([sys.executable, "-I", "-c", _BROWSE, link], stdout=output, stderr=output):
        complain("No browser could be started. Open the owner's link yourself.")


def serve(
    context: typer.Context,
    host: Annotated[
        str, typer.Option("--host", metavar="HOST", help="The address to listen on; 0.0.0.0 is every one.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="The address that people use, behind a proxy.")
    ] = None,
    replace_token: Annotated[
        bool,
        typer.Option(
            "--replace-token",
            help="After a leak: revoke every owner's and referee's link, and take new seeds.",
        ),
    ] = False,
    limit: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=N",
            help="A limit on each fighter's or spectator's link: lines, steps, request_mb, forks, stored_mb, "
            "requests, feeds or analyses. May be repeated.",
        ),
    ] = None,
    browse: Annotated[bool, typer.Option("--open", help="Open the owner's link in your browser.")] = False,
) -> None:
    """Share the store: a page to replay, fork and play on, and an HTTP API."""
    from ...service import server
    from ..link_file import link_file

    held, private = ExitStack(), None
    if not (sys.stdout.isatty() or server.OWNER_TOKEN in os.environ):
        private = held.enter_context(link_file())

    def ready(address: str, link: str | None) -> None:
        told = f": {link or f'add /#token= and the value of {server.OWNER_TOKEN} to the address.'}"
        if private:
            file, path = private
            print(link, file=file, flush=True)
            told = f" is in {path}"
        print(f"Listening at {address} until Ctrl-C.\nThe owner's link{told}", flush=True)
        if browse:
            link = link or f"{(url or address).strip().rstrip('/')}/#token={os.environ[server.OWNER_TOKEN]}"
            # Some browsers return only when they are closed.
            threading.Thread(target=_browse, args=[link], daemon=True).start()

    with held:
        server.serve(
            given_db(context),
            host,
            port,
            url=url,
            replace_token=replace_token,
            limits=limit or (),
            ready=ready,
            stopping=held.close,
            opening=opened,
        )
