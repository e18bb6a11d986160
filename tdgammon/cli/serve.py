"""`tdgammon serve`."""

import socket
import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated
lazy import webbrowser

from typer import Option
lazy import platformdirs
lazy import uvicorn

lazy from tdgammon.cli.show import announce_compiling
lazy from tdgammon.web.app import create_app
lazy from tdgammon.web.opponents import Opponents


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8198,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
    models: Annotated[
        list[str] | None,
        Option("--model", help="Also offer this model, or this run's checkpoints. May repeat."),
    ] = None,
    host: Annotated[str, Option(help="Whoever reaches this address can play.")] = "127.0.0.1",
    folder: Annotated[Path | None, Option(help="Where the matches are saved.")] = None,
) -> None:
    """Play in the browser, with a tutor, match review and a position editor."""
    announce_compiling()
    opponents = Opponents(models or ())
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise ValueError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    with listener, suppress(KeyboardInterrupt):
        # Headers and body are written apart, and the second would wait 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        folder = folder or Path(platformdirs.user_data_dir("tdgammon"), "web")
        config = uvicorn.Config(create_app(folder, opponents, host), log_level="warning", ws="none")
        name = f"[{host}]" if ":" in host else host
        url = f"http://{name}:{listener.getsockname()[1]}/"
        print(f"Play at {url} (Ctrl-C stops). Matches are saved in {folder}.", flush=True)
        if browser:  # on a thread, since opening some browsers waits for them to close
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        uvicorn.Server(config).run([listener])
