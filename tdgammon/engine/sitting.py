"""A person's match against the engine, saved as a .mat that also says how to carry on."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from board.dice import Dice, check_seed, roll, starter
from board.fair_dice import fair_roll, seed_hash
from board.layout import WHITE
from board.match import Game, Match, Roll, Rules, State
from board.position import Position
from board.records import read_match, write_match
from tdgammon.files import check_version, write_whole
from tdgammon.weights import DEFAULT

FORMAT_VERSION = 1
NAMES = "You", "tdgammon"  # the person is White


@dataclass(frozen=True)
class Terms:
    seed: int
    level: str
    cube: bool
    dice: str  # seeded, manual, or fair: from a secret seed
    opponent: str = DEFAULT  # as the page names it

    def __post_init__(self) -> None:
        if self.dice != "fair":
            check_seed(self.seed)

    @classmethod
    def from_tags(cls, tags: dict[str, str]) -> Self:
        cube, opponent = tags["cube"] == "On", tags.get("opponent", DEFAULT)
        return cls(int(tags["seed"]), tags["level"], cube, tags["dice"].lower(), opponent)

    @property
    def tags(self) -> dict[str, str]:
        on_the_page = {"seed hash": seed_hash(self.seed), "opponent": self.opponent}
        return {
            "tdgammon format": str(FORMAT_VERSION),
            "seed": str(self.seed),
            "level": self.level,
            "cube": "On" if self.cube else "Off",
            "dice": self.dice.title(),
        } | (on_the_page if self.dice == "fair" else {})


@dataclass
class Sitting:
    path: Path
    terms: Terms
    match: Match

    @classmethod
    def begin(cls, path: Path, rules: Rules, terms: Terms) -> Self:
        if not terms.cube and rules != Rules():
            raise ValueError("without the cube, only single games for money can be played")
        if path.suffix.lower() != ".mat":
            raise ValueError(f"{path} must end in .mat")
        if path.exists():
            raise ValueError(f"{path} already exists: --resume it, or choose another --file")
        path.parent.mkdir(parents=True, exist_ok=True)
        return cls(path, terms, Match(NAMES, [Game([State(rules=rules)])], terms.tags))

    @classmethod
    def open(cls, path: Path) -> Self:
        try:
            match = read_match(path)
            version, terms = int(match.tags["tdgammon format"]), Terms.from_tags(match.tags)
        except KeyError:
            raise ValueError(f"{path} was not saved by `tdgammon play`") from None
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        check_version(path, version, FORMAT_VERSION)
        return cls(path, terms, match)

    @property
    def game(self) -> Game:
        return self.match.games[-1]

    @property
    def between_games(self) -> bool:
        return not self.game.actions or self.match.state.result is not None

    @property
    def awaits_person(self) -> bool:
        """With a decision. A roll is none, unless they could double instead."""
        state = self.match.state
        has_choice = state.dice or state.doubled or (self.terms.cube and state.may_double)
        return not self.between_games and state.decider == WHITE and bool(has_choice)

    @property
    def is_over(self) -> bool:
        return self.match.state.is_match_over or "ended" in self.match.tags

    @property
    def revision(self) -> int:
        """It grows with every action."""
        return sum(len(game.actions) for game in self.match.games) + ("ended" in self.match.tags)

    def next_dice(self) -> Dice:
        """They go by the game and the ply, so a play taken back meets the same rolls again."""
        games = len(self.match.games)
        number, ply = (games, 0) if self.match.state.result else (games - 1, self.game.rolls)
        return (fair_roll if self.terms.dice == "fair" else roll)(self.terms.seed, number, ply)

    def start_game(self, opening: Dice) -> None:
        """`opening` is White's die, then Black's."""
        first, state = starter(opening), self.match.state
        if state.result:
            self.match.games.append(Game([state.next_game(first)]))
        else:
            self.game.states[0] = replace(state, position=Position.start(first))
        self.game.do(Roll(opening))

    def end(self) -> None:
        """Stop for good, so that the seed may be told."""
        self.match.tags["ended"] = "Yes"
        self.save()

    def disclosed(self) -> Match:
        """A copy of the match, which keeps the seed back until it is over."""
        tags = {k: v for k, v in self.match.tags.items() if k != "seed" or self.is_over}
        games = [Game(game.states.copy(), game.actions.copy()) for game in self.match.games]
        return Match(self.match.names, games, tags)

    def save(self) -> None:
        write_whole(self.path, write_match(self.match, self.path))
