"""What the page may send."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from board.layout import BAR, CHECKERS, MAX_LENGTH
from board.match import Rules, State
from board.position import Position
from board.state_ids import MAX_CHARACTERS
from tdgammon.weights import DEFAULT

MAX_TRIALS = 36**3

type Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
type Two[T] = Annotated[list[T], Field(min_length=2, max_length=2)]
type Colour = Annotated[int, Field(ge=0, le=1)]
type Place = Annotated[int, Field(ge=0, le=BAR)]
type Stacks = Annotated[
    list[Annotated[int, Field(ge=0, le=CHECKERS)]], Field(min_length=BAR + 1, max_length=BAR + 1)
]


class Form(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Stakes(Form):
    length: Annotated[int, Field(ge=0, le=MAX_LENGTH)] = 0
    jacoby: bool = False
    beavers: bool = False

    @property
    def rules(self) -> Rules:
        return Rules(self.length, jacoby=self.jacoby, beavers=self.beavers)


class NewMatch(Stakes):
    cube: bool = True
    level: Text = "master"
    opponent: Text = DEFAULT


class Decision(Form):
    revision: int  # of the match as the player saw it
    kind: Literal["start", "roll", "play", "double", "take", "pass", "beaver", "resign", "end"]
    steps: Annotated[list[Two[Place]], Field(max_length=4)] = []
    careful: bool = False  # ask again before a bad decision or a resignation stands


class Question(Form):
    id: Text


class HintOrder(Question):
    cubeless: bool = False


class RolloutOrder(Question):
    trials: Annotated[int, Field(ge=36, le=MAX_TRIALS)] = 1296


class SetUp(Stakes):
    """A position as the editor holds it."""

    sides: Two[Stacks]
    turn: Colour
    score: Two[Annotated[int, Field(ge=0, lt=2**15)]]
    crawford: bool
    cube: int
    owner: Colour | None
    dice: Two[Annotated[int, Field(ge=1, le=6)]] | None

    @property
    def state(self) -> State:
        mover, opponent = (tuple(self.sides[colour]) for colour in (self.turn, 1 - self.turn))
        position = Position(mover, opponent, self.turn)
        position.check_in_play()
        score = self.score[0], self.score[1]
        dice = (self.dice[0], self.dice[1]) if self.dice else None
        return State(position, self.rules, score, self.crawford, self.cube, self.owner, dice)
