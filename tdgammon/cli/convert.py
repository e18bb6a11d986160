"""`tdgammon convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

lazy from board.records import read_match, write_match
lazy from tdgammon.cli.show import announce_compiling
lazy from tdgammon.files import write_whole


def convert(
    source: Annotated[Path, Argument(help="A .mat, .txt or SGF match.")],
    target: Annotated[Path, Argument(help="A new file that ends in .mat, .txt or .sgf.")],
) -> None:
    """Rewrite a match file, cleanly or in the other format."""
    if target.exists():
        raise ValueError(f"{target} already exists")
    announce_compiling()
    try:
        match = read_match(source)
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None
    write_whole(target, write_match(match, target))
