"""A person's match against the engine, saved as a .mat that also says how to carry on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from board.dice import Dice, check_seed, roll, starter
from board.match import Action, Game, Match, Roll, Rules, State
from board.position import Position
from board.records import read_match, write_match
from tdgammon.files import check_version, write_whole

FORMAT_VERSION = 1
NAMES = "You", "tdgammon"  # the person is White


@dataclass(frozen=True)
class Terms:
    seed: int
    level: str
    cube: bool
    manual_dice: bool

    def __post_init__(self) -> None:
        check_seed(self.seed)

    @classmethod
    def from_tags(cls, tags: dict[str, str]) -> Self:
        return cls(int(tags["seed"]), tags["level"], tags["cube"] == "On", tags["dice"] == "Manual")

    @property
    def tags(self) -> dict[str, str]:
        return {
            "tdgammon format": str(FORMAT_VERSION),
            "seed": str(self.seed),
            "level": self.level,
            "cube": "On" if self.cube else "Off",
            "dice": "Manual" if self.manual_dice else "Seeded",
        }


@dataclass
class Sitting:
    path: Path
    rules: Rules
    terms: Terms
    match: Match

    @classmethod
    def begin(cls, path: Path, rules: Rules, terms: Terms) -> Self:
        if path.suffix.lower() != ".mat":
            raise ValueError(f"{path} must end in .mat")
        if path.exists():
            raise ValueError(f"{path} already exists: --resume it, or choose another --file")
        path.parent.mkdir(parents=True, exist_ok=True)
        return cls(path, rules, terms, Match(NAMES, [], terms.tags))

    @classmethod
    def resume(cls, path: Path) -> Self:
        try:
            match = read_match(path)
            version, terms = int(match.tags["tdgammon format"]), Terms.from_tags(match.tags)
        except KeyError:
            raise ValueError(f"{path} was not saved by `tdgammon play`") from None
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        check_version(path, version, FORMAT_VERSION)
        if match.state.is_match_over:
            raise ValueError(f"the match in {path} is over")
        return cls(path, match.state.rules, terms, match)

    @property
    def game(self) -> Game:
        return self.match.games[-1]

    @property
    def between_games(self) -> bool:
        return not self.match.games or self.match.state.result is not None

    def next_dice(self) -> Dice:
        """They go by the game and the ply, so a play taken back meets the same rolls again."""
        games = len(self.match.games)
        number, ply = (games, 0) if self.between_games else (games - 1, self.game.rolls)
        return roll(self.terms.seed, number, ply)

    def start_game(self, opening: Dice) -> None:
        """`opening` is White's die, then Black's."""
        first = starter(opening)
        games = self.match.games
        state = (
            games[-1].state.next_game(first) if games else State(Position.start(first), self.rules)
        )
        games.append(Game([state]))
        self.do(Roll(opening))

    def do(self, action: Action) -> None:
        self.game.do(action)
        self.save()

    def save(self) -> None:
        write_whole(self.path, write_match(self.match, self.path))
