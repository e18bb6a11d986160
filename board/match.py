"""The game as people play it: the cube, the score, and whose decision it is."""

from dataclasses import dataclass, field, replace
from enum import Enum
from typing import NamedTuple, Self

from board import layout
from board.dice import Dice, check_dice
from board.layout import MAX_DOUBLINGS, MAX_LENGTH, WHITE, Board
from board.position import Play, Position

type Pair = tuple[int, int]  # White's, then Black's


@dataclass(frozen=True)
class Rules:
    """A length of 0 is money play. Crawford is for matches; Jacoby and beavers are for money."""

    length: int = 0
    crawford: bool = True
    jacoby: bool = False
    beavers: bool = False

    def __post_init__(self) -> None:
        if self.length not in range(MAX_LENGTH + 1):
            raise ValueError(f"a match is 1 to {MAX_LENGTH} points long, not {self.length}")
        if self.length and (self.jacoby or self.beavers):
            raise ValueError("the Jacoby rule and beavers are for money play, not for matches")


class Cube(Enum):
    DOUBLE = "double"
    TAKE = "take"
    PASS = "pass"
    BEAVER = "beaver"  # take, redouble at once, and keep the cube


class Roll(NamedTuple):
    dice: Dice


class Result(NamedTuple):
    """How a game ended. As an action, it is a resignation that was accepted."""

    winner: int
    points: int


type Action = Roll | Play | Cube | Result


@dataclass(frozen=True)
class State:
    """A moment in a game. The colour on roll is the position's `turn`."""

    position: Position = field(default_factory=Position.start)
    rules: Rules = Rules()
    score: Pair = (0, 0)  # before this game
    is_crawford: bool = False
    cube: int = 1
    owner: int | None = None  # None while the cube is in the middle
    dice: Dice | None = None
    doubled: bool = False  # by the player on roll, who awaits the answer
    result: Result | None = None

    def __post_init__(self) -> None:
        length = self.rules.length
        if min(self.score) < 0 or (length and max(self.score) >= length):
            raise ValueError(
                f"a {length}-point match has no game at {self.score[0]}-{self.score[1]}"
            )
        if self.cube not in (2**n for n in range(MAX_DOUBLINGS + 1)):
            raise ValueError(f"the cube is a power of 2 up to {2**MAX_DOUBLINGS}, not {self.cube}")
        if self.is_crawford and (length - 1 not in self.score or self.cube > 1):
            raise ValueError("in the Crawford game a player needs one point, and the cube is at 1")
        if self.doubled and (self.dice or not self._has_cube(self.turn)):
            raise ValueError("the player on roll cannot have doubled here")

    @property
    def turn(self) -> int:
        return self.position.turn

    @property
    def decider(self) -> int:
        return 1 - self.turn if self.doubled else self.turn

    @property
    def may_double(self) -> bool:
        waiting = self.dice or self.doubled or self.result
        return not waiting and self._has_cube(self.turn)

    @property
    def cube_is_dead(self) -> bool:
        """For the player on roll, who would win the match with the stake as it is."""
        return 0 < self.rules.length <= self.score[self.turn] + self.cube

    @property
    def board(self) -> Board:
        """The position's board, with the stakes."""
        board = self.position.board
        for side, colour in enumerate((self.turn, 1 - self.turn)):
            board[side, layout.AWAY] = self.rules.length and self.rules.length - self.score[colour]
            board[side, layout.MAY_DOUBLE] = self._has_cube(colour)
        board[:, layout.DOUBLINGS] = self.cube.bit_length() - 1
        board[:, layout.JACOBY] = self._gammons_are_single
        return board

    @property
    def final_score(self) -> Pair:
        """With this game's result, if it has one. Points beyond the match do not count."""
        score = list(self.score)
        if self.result:
            score[self.result.winner] += self.result.points
        white, black = (min(points, self.rules.length or points) for points in score)
        return white, black

    @property
    def is_match_over(self) -> bool:
        return 0 < self.rules.length == max(self.final_score)

    def points_for(self, kind: int) -> int:
        """What a single game (1), a gammon (2) or a backgammon (3) pays."""
        return self.cube * (1 if self._gammons_are_single else kind)

    def after(self, action: Action) -> Self:
        """A `Play` is trusted to fit the dice, so that a record can keep an illegal one."""
        if self.result:
            raise ValueError("the game is already over")
        match action:
            case Result(_, points) if 1 <= points <= 3 * self.cube:
                return replace(self, result=action, doubled=False)
            case Roll(dice) if not self.dice and not self.doubled:
                return replace(self, dice=check_dice(dice))
            case Play(result=position) if self.dice:
                lost = position.points_lost
                result = Result(self.turn, self.points_for(lost)) if lost else None
                return replace(self, position=position, dice=None, result=result)
            case Cube.DOUBLE if self.may_double:
                return replace(self, doubled=True)
            case Cube.PASS if self.doubled:
                return replace(self, doubled=False, result=Result(self.turn, self.cube))
            case Cube.TAKE if self.doubled:
                return replace(self, doubled=False, cube=2 * self.cube, owner=self.decider)
            case Cube.BEAVER if self.doubled and self.rules.beavers:
                return replace(self, doubled=False, cube=4 * self.cube, owner=self.decider)
        raise ValueError(self._why_not(action))

    def next_game(self, starter: int = WHITE) -> Self:
        if not self.result or self.is_match_over:
            raise ValueError("a next game needs this one to be over, and the match not")
        score, one_away = self.final_score, self.rules.length - 1
        is_crawford = self.rules.crawford and one_away in score and one_away not in self.score
        return type(self)(Position.start(starter), self.rules, score, is_crawford)

    @property
    def _gammons_are_single(self) -> bool:
        return self.rules.jacoby and self.owner is None

    def _has_cube(self, colour: int) -> bool:
        return (
            self.owner in (None, colour) and not self.is_crawford and self.cube < 2**MAX_DOUBLINGS
        )

    def _why_not(self, action: Action) -> str:
        match action:
            case Result():
                return f"a game on a {self.cube}-cube cannot pay {action.points} points"
            case Cube.BEAVER if self.doubled:
                return "beavers are not allowed in this game"
            case _ if self.doubled:
                return "the double must be answered first"
            case Cube.TAKE | Cube.PASS | Cube.BEAVER:
                return "nobody has doubled"
            case _ if self.dice:
                return "the dice are already rolled"
            case Play():
                return "the dice are not rolled yet"
            case _ if self.is_crawford:
                return "nobody may double in the Crawford game"
        return (
            "the cube is at its limit" if self.owner == self.turn else "the opponent owns the cube"
        )


@dataclass
class Game:
    """states[i] is the moment before actions[i]."""

    states: list[State]
    actions: list[Action] = field(default_factory=list)

    @property
    def state(self) -> State:
        return self.states[-1]

    @property
    def rolls(self) -> int:
        return sum(isinstance(action, Roll) for action in self.actions)

    def history(self) -> list[tuple[State, Action]]:
        return list(zip(self.states, self.actions, strict=False))

    def do(self, action: Action) -> None:
        self.states.append(self.state.after(action))
        self.actions.append(action)

    def rewind(self, actions: int) -> None:
        """Keep only the first so many actions."""
        del self.actions[actions:], self.states[actions + 1 :]


@dataclass
class Match:
    """A match or a money session. White is the left column of a match file."""

    names: tuple[str, str]
    games: list[Game]
    tags: dict[str, str] = field(default_factory=dict)

    @property
    def state(self) -> State:
        return self.games[-1].state

    @property
    def rolls(self) -> int:
        return sum(game.rolls for game in self.games)

    @property
    def has_cube(self) -> bool:
        return self.tags.get("cube", "").lower() != "off"
