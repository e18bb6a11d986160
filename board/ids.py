"""GNU Backgammon's Position ID: the checkers in unary, 80 bits, as 14 characters of Base64."""

import base64
import re

from board.layout import BAR, CHECKERS

type Side = tuple[int, ...]  # checkers off, on points 1 to 24, and on the bar

_BYTES = 10


def write_id(mover: Side, opponent: Side) -> str:
    bits = "".join("1" * stack + "0" for stack in opponent[1:] + mover[1:])
    return base64.b64encode(int(bits[::-1], 2).to_bytes(_BYTES, "little"), padded=False).decode()


def read_id(text: str) -> tuple[Side, Side]:
    """The sides of the player on roll and of the opponent."""
    if not re.fullmatch(r"[A-Za-z0-9+/]{14}", text):
        raise ValueError(
            f"{text[:40]!r} is not a Position ID: expected 14 letters, digits, + or /,"
            " such as 4HPwATDgc/ABMA"
        )
    number = int.from_bytes(base64.b64decode(text, padded=False), "little")
    stacks = [len(ones) for ones in f"{number:0{8 * _BYTES}b}"[::-1].split("0")]
    opponent, mover = stacks[:BAR], stacks[BAR : 2 * BAR]
    if max(sum(mover), sum(opponent)) > CHECKERS or any(stacks[2 * BAR :]):
        raise ValueError(f"{text} is impossible: it gives a player more than {CHECKERS} checkers")
    return (CHECKERS - sum(mover), *mover), (CHECKERS - sum(opponent), *opponent)
