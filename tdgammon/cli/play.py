"""`tdgammon play`."""

import secrets
from typing import Annotated

from typer import Option

from tdgammon.cli.options import ModelOption, Plies
from tdgammon.engine import DEFAULT_PLIES
lazy from board.dice import MAX_SEED, check_seed
lazy from tdgammon.cli.show import announce_compiling
lazy from tdgammon.cli.terminal import play_games
lazy from tdgammon.engine.engine import Engine


def play(
    model: ModelOption = None,
    plies: Plies = DEFAULT_PLIES,
    seed: Annotated[int | None, Option(help="Repeat the dice of an earlier game.")] = None,
) -> None:
    """Play against a net in the terminal."""
    seed = secrets.randbelow(MAX_SEED) if seed is None else seed
    check_seed(seed)
    announce_compiling()
    play_games(Engine(model, plies), seed)
