"""Positions and plays as immutable values."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from board import layout, moves
from board.dice import Dice, check_dice
from board.encoding import encode_boards
from board.ids import Side, read_id, write_id
from board.layout import BAR, BLACK, CHECKERS, COLOUR, HOME, OFF, WHITE, Board, Floats
from board.notation import Step, find_play, write_play


@dataclass(frozen=True, slots=True, repr=False)
class Position:
    """The checkers of the player on roll and of the opponent, and the colour whose turn it is.

    A side counts its checkers off, on its own points 1 to 24, and on the bar.
    """

    mover: Side
    opponent: Side
    turn: int = WHITE

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise ValueError(f"impossible position: {problem}")

    def _problem(self) -> str | None:
        sides = self.mover, self.opponent
        if self.turn not in (WHITE, BLACK):
            return f"the turn is {WHITE} (White) or {BLACK} (Black), not {self.turn!r}"
        if any(len(side) != BAR + 1 or min(side) < 0 or sum(side) != CHECKERS for side in sides):
            return f"each player has {CHECKERS} checkers, in {BAR + 1} places"
        for point in range(1, BAR):
            if self.mover[point] and self.opponent[BAR - point]:
                return f"both players have checkers on the mover's {point} point"
        if all(side[OFF] == CHECKERS for side in sides):
            return "both players have borne off every checker"
        if all(side[BAR] and min(side[1 : HOME + 1]) > 1 for side in sides):
            return "both players are on the bar against a closed board"
        return None

    @classmethod
    def start(cls, turn: int = WHITE) -> Self:
        return cls.from_points(layout.OPENING, layout.OPENING, turn)

    @classmethod
    def from_id(cls, text: str, turn: int = WHITE) -> Self:
        return cls(*read_id(text.strip()), turn)

    @classmethod
    def from_points(
        cls, mover: Mapping[int, int], opponent: Mapping[int, int], turn: int = WHITE
    ) -> Self:
        """Build from {point: checkers}, each in its own numbering. The rest are off."""

        def side(stacks: Mapping[int, int]) -> Side:
            return CHECKERS - sum(stacks.values()), *(stacks.get(p, 0) for p in range(1, BAR + 1))

        return cls(side(mover), side(opponent), turn)

    @classmethod
    def from_board(cls, board: Board) -> Self:
        mover, opponent = board.tolist()
        return cls(tuple(mover[:COLOUR]), tuple(opponent[:COLOUR]), mover[COLOUR])

    @property
    def board(self) -> Board:
        """A new array in the layout that kernels take."""
        board = np.zeros_like(layout.START)
        board[:, : COLOUR + 1] = (*self.mover, self.turn), (*self.opponent, 1 - self.turn)
        return board

    @property
    def id(self) -> str:
        return write_id(self.mover, self.opponent)

    @property
    def sides(self) -> tuple[Side, Side]:
        """White's, then Black's."""
        return (self.mover, self.opponent) if self.turn == WHITE else (self.opponent, self.mover)

    @property
    def pips(self) -> tuple[int, int]:
        """The pip counts of the player on roll and of the opponent."""
        mover, opponent = (self.board[:, :COLOUR] @ np.arange(COLOUR)).tolist()
        return mover, opponent

    @property
    def is_over(self) -> bool:
        return CHECKERS in (self.mover[OFF], self.opponent[OFF])

    @property
    def points_lost(self) -> int:
        """What the player on roll has lost: 1, 2 for a gammon, 3 for a backgammon, else 0."""
        return layout.points_lost(self.board)

    def check_in_play(self) -> None:
        if self.is_over:
            raise ValueError(f"the game is over in {self.id}")

    def plays(self, dice: Dice) -> list[Play]:
        """The distinct legal plays; one empty play if there is no move."""
        self.check_in_play()
        boards = self.board[np.newaxis]
        plays, starts = moves.list_plays(boards, np.array([check_dice(dice)]))
        results = moves.results_of_plays(boards, plays, starts)
        return [
            Play(_steps(play), Position.from_board(result))
            for play, result in zip(plays.tolist(), results, strict=True)
        ]

    def parse_play(self, dice: Dice, text: str) -> Play:
        """The legal play that `text` names. The ValueError of an illegal one says why."""
        plays = self.plays(dice)
        return plays[find_play(self.mover, self.opponent, dice, [p.steps for p in plays], text)]

    def __repr__(self) -> str:
        return f"Position.from_id({self.id!r}, turn={self.turn})"


@dataclass(frozen=True, slots=True, repr=False)
class Play:
    """The steps of one turn, a die each, and the position they leave to the opponent."""

    steps: tuple[Step, ...]
    result: Position

    def __str__(self) -> str:
        return write_play(self.steps)

    def __repr__(self) -> str:
        return f"<Play {self}>"


def encode(position: Position) -> Floats:
    """Tesauro's 198 input units."""
    inputs: Floats = encode_boards(position.board[np.newaxis], fixed_colours=True)[0]
    return inputs


def _steps(play: int) -> tuple[Step, ...]:
    shifts = range(0, play.bit_length(), moves.STEP_BITS)
    steps = (moves.first_step(play >> shift) for shift in shifts)
    return tuple(Step(source, target, bool(hit)) for source, target, hit in steps)
