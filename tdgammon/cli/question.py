"""The position and the dice that `hint` and `rollout` are asked about."""

import re
from collections.abc import Sequence

from board.dice import Dice, parse_dice
from board.match import State
from board.position import Position
from board.state_ids import read_state


def read_question(words: Sequence[str]) -> tuple[Position | State, Dice | None]:
    """An ID, in which the shell may have met spaces, and perhaps dice that replace its own."""
    if flag := next(
        (word for word in words if re.fullmatch(r"--[a-z]{2}[a-z-]{0,12}", word)), None
    ):
        raise ValueError(f"there is no option {flag}")
    text, dice = " ".join(words), None
    if found := re.fullmatch(r"(.*[^\s:\d]|.*?[^\s:])\s+([\d\s,/-]+)", text):
        text, dice = found[1], parse_dice(found[2])
    position = read_state(text)
    return position, dice or (position.dice if isinstance(position, State) else None)
