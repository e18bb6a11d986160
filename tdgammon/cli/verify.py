"""`tdgammon verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

lazy from board.fair_dice import check_rolls
lazy from board.records import read_match


def verify(
    file: Annotated[Path, Argument(help="A finished match, downloaded from the page.")],
    shown: Annotated[
        str | None, Option("--hash", help="The hash that you noted before the match.")
    ] = None,
) -> None:
    """Check that a match's dice came from the seed whose hash was shown before it."""
    try:
        match = read_match(file)
        if "seed hash" not in match.tags:
            raise ValueError("it has no seed hash: it was not played with `tdgammon serve`")
        if not match.tags.get("seed", "").isdecimal():
            raise ValueError("it has no seed: download it again once the match is over")
        promised = (shown or match.tags["seed hash"]).strip()
        rolls = check_rolls(match, int(match.tags["seed"]), promised)
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None
    print(f"All {rolls:,} rolls follow from the seed, whose hash is {promised}.")
    if not shown:
        print("Compare that with the hash shown before the match, or give yours with --hash.")
