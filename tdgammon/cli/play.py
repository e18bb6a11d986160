"""`tdgammon play`."""

import secrets
import time
from pathlib import Path
from typing import Annotated

from typer import Option
lazy import platformdirs

from tdgammon.cli.options import LEVEL_HELP, Jacoby, MatchLength, ModelOption
from tdgammon.engine import MAX_PLIES
lazy from board.dice import MAX_SEED
lazy from board.match import Rules
lazy from tdgammon.cli.show import announce_compiling
lazy from tdgammon.cli.terminal import Terminal
lazy from tdgammon.engine.engine import Engine
lazy from tdgammon.engine.sitting import Sitting, Terms


def play(
    length: MatchLength = None,
    cube: Annotated[bool, Option(help="Play with the doubling cube.")] = True,
    jacoby: Jacoby = False,
    beavers: Annotated[bool, Option("--beavers", help="Allow beavers, for money.")] = False,
    level: Annotated[str | None, Option(help=LEVEL_HELP)] = None,
    model: ModelOption = None,
    plies: Annotated[
        int | None, Option(min=0, max=MAX_PLIES, help="Instead of the level's.")
    ] = None,
    tutor: Annotated[bool, Option("--tutor", help="Warn before a bad decision stands.")] = False,
    manual_dice: Annotated[bool, Option("--manual-dice", help="Type every roll.")] = False,
    seed: Annotated[int | None, Option(help="Repeat the dice of an earlier game.")] = None,
    file: Annotated[Path | None, Option(help="The .mat to save to, or to resume.")] = None,
    resume: Annotated[bool, Option("--resume", help="Carry on: by default, the latest.")] = False,
) -> None:
    """Play in the terminal. Every move is saved."""
    announce_compiling()
    folder = Path(platformdirs.user_data_dir("tdgammon"), "matches")
    if resume:
        if any((length, not cube, jacoby, beavers, level, manual_dice, seed is not None)):
            raise ValueError("a resumed match keeps its rules, level and dice")
        if not (file := file or max(folder.glob("*.mat"), key=_modified, default=None)):
            raise ValueError(f"there is no match to resume in {folder}")
        sitting = Sitting.open(file)
        if sitting.is_over:
            raise ValueError(f"the match in {file} is over")
    else:
        seed = secrets.randbelow(MAX_SEED) if seed is None else seed
        terms = Terms(
            seed, (level or "master").lower(), cube, "manual" if manual_dice else "seeded"
        )
        file = file or folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}.mat"
        sitting = Sitting.begin(file, Rules(length or 0, jacoby=jacoby, beavers=beavers), terms)
    opponent = Engine.at_level(sitting.terms.level, model)
    opponent.plies = opponent.plies if plies is None else plies
    Terminal(sitting, opponent, Engine(), tutor).play()


def _modified(path: Path) -> float:
    return path.stat().st_mtime
