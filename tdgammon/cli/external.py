"""`tdgammon external`."""

import sys
from contextlib import suppress
from typing import Annotated

from typer import Option

from tdgammon.cli.options import ModelOption, Plies
from tdgammon.engine import DEFAULT_PLIES
lazy from tdgammon.arena.external import listen
lazy from tdgammon.cli.show import announce_compiling
lazy from tdgammon.engine.engine import Engine


def external(
    port: Annotated[int, Option(min=0, max=65535, help="On loopback. 0 picks a free one.")] = 4321,
    model: ModelOption = None,
    plies: Plies = DEFAULT_PLIES,
) -> None:
    """Play inside GNU Backgammon, as its external player."""
    announce_compiling()
    with listen(Engine(model, plies), port, lambda text: print(text, file=sys.stderr)) as server:
        address = f"127.0.0.1:{server.server_address[1]}"
        print(f"Listening. In gnubg, type: set player 0 external {address}", flush=True)
        with suppress(KeyboardInterrupt):
            server.serve_forever()
