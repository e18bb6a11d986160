"""Move notation, such as `bar/22 13/7*/5` or `6/off(2)`, written and read."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import batched, pairwise
from typing import NamedTuple

from board.dice import Dice
from board.ids import Side
from board.layout import BAR, HOME, OFF

NO_MOVE = "Cannot Move"
MAX_CHARACTERS = 200

_NAMES = {BAR: "bar", OFF: "off"}
_PLACES = {"bar": BAR, "b": BAR, "off": OFF, "o": OFF} | {str(n): n for n in range(BAR + 1)}
_STOP = r"(?:bar|off|b|o|\d+)\*?"
_MOVE = re.compile(rf"({_STOP}(?:/{_STOP})+)(?:\(([1-4])\))?(\*?)")


class Step(NamedTuple):
    source: int
    target: int
    hit: bool = False


def write_play(steps: Sequence[Step], mirrored: bool = False) -> str:
    """Join each checker's steps into one move, naming a stop on the way only where it hits.

    `mirrored` numbers the points as the opponent does.
    """
    paths: list[list[int]] = []
    for source, target, _ in steps:
        if path := next((path for path in paths if path[-1] == source), None):
            path.append(target)
        else:
            paths.append([source, target])
    hits = {step.target for step in steps if step.hit}
    moves = Counter((first, *(p for p in way if p in hits), last) for first, *way, last in paths)
    words = []
    for (first, *stops), count in sorted(moves.items(), reverse=True):
        names = [_name(first, mirrored), *(_name(p, mirrored) + "*" * (p in hits) for p in stops)]
        hits -= set(stops)
        words.append("/".join(names) + (f"({count})" if count > 1 else ""))
    return " ".join(words) or NO_MOVE


def read_play(text: str) -> list[Step]:
    """The moves as written, legal or not. One may span several dice; `hit` means a star."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"a play has at most {MAX_CHARACTERS} characters")
    tidy = re.sub(r"\s*(?:/|->?|–|→)\s*", "/", text.lower())
    words = re.sub(r"\s+(?=[(*])", "", tidy).replace(",", " ").replace(";", " ").split()
    if words == NO_MOVE.lower().split():
        return []
    if "/" not in tidy:
        words = ["/".join(pair) for pair in batched(words, 2, strict=False)]
    steps = []
    for word in words:
        match = _MOVE.fullmatch(word)
        stops = (match[1] + match[3]).split("/") if match else []
        if not match or any(stop.rstrip("*") not in _PLACES for stop in stops):
            raise ValueError(f"cannot read {word!r}: write moves like 8/5, bar/22 or 6/off(2)")
        steps += int(match[2] or 1) * [
            Step(_PLACES[source.rstrip("*")], _PLACES[target.rstrip("*")], target.endswith("*"))
            for source, target in pairwise(stops)
        ]
    return steps


def find_play(
    mover: Side, opponent: Side, dice: Dice, legal: Sequence[Sequence[Step]], text: str
) -> int:
    """The index of the legal play that `text` names. A stop left out hits only if it must."""
    written = sorted(read_play(text), reverse=True)
    _check_steps(mover, opponent, written)
    named = {t for _, t, _ in written if t != OFF and opponent[BAR - t] == 1}
    hits = {
        index: {step.target for step in steps if step.hit}
        for index, steps in enumerate(legal)
        if _change(steps) == _change(written)
    }
    unnamed = {index: len(points - named) for index, points in hits.items() if points >= named}
    if not unnamed:
        raise ValueError(_why_not(dice, legal, written))
    best = [index for index, count in unnamed.items() if count == min(unnamed.values())]
    if len(best) > 1:
        choices = " or ".join(write_play(legal[index]) for index in best)
        raise ValueError(f"{text.strip()} can hit in more than one way: write {choices}")
    return best[0]


def _name(place: int, mirrored: bool = False) -> str:
    return _NAMES.get(place, str(BAR - place if mirrored else place))


def _change(steps: Sequence[Step]) -> Counter[int]:
    change = Counter(step.target for step in steps)
    change.subtract(step.source for step in steps)
    return change


def _check_steps(mover: Side, opponent: Side, steps: Sequence[Step]) -> None:
    """Refuse moves that no dice would allow. They come rearmost first."""
    stacks = list(mover)
    for source, target, star in steps:
        move = f"{_name(source)}/{_name(target)}"
        facing = opponent[BAR - target] if target != OFF else 0
        if target >= source:
            raise ValueError(f"{move} does not go forwards: checkers move from 24 towards 1")
        if not stacks[source]:
            where = "the bar" if source == BAR else f"the {source} point"
            raise ValueError(f"{move}: you have no checker on {where}")
        if stacks[BAR] and source != BAR:
            raise ValueError(f"{move}: checkers on the bar must enter first")
        if facing > 1:
            raise ValueError(f"{move}: the {target} point is blocked")
        if star and not facing:
            raise ValueError(f"{move}: there is no blot to hit there")
        stacks[source] -= 1
        stacks[target] += 1
    if stacks[OFF] > mover[OFF] and any(stacks[HOME + 1 :]):
        raise ValueError("bring every checker home before bearing off")


def _why_not(dice: Dice, legal: Sequence[Sequence[Step]], written: Sequence[Step]) -> str:
    """Why moves that are possible in themselves are no play of these dice."""
    high, low = max(dice), min(dice)
    needed, roll = len(legal[0]), f"{high}{low}"
    pips = sum(source - target for source, target, _ in written)
    if not needed:
        return f"there is no legal move with {roll}"
    if not written:
        return f"{roll} can be played, so you must move"
    if high != low and len(written) == 1:
        if needed == 2 and pips in dice:
            return "both dice can be played, so you must play both"
        if needed == 1 and pips == low:
            return f"only one die can be played, so it must be the larger, {high}"
        if pips == high + low:
            return "that checker is blocked on its way"
    if high == low and all((source - target) % high == 0 for source, target, _ in written):
        if pips < needed * high:
            return f"{roll} can be played {needed} times here, so you must play them all"
        if pips <= 4 * high:
            return "a checker is blocked on its way"
    if any(target == OFF and source < high for source, target, _ in written):
        return f"that does not fit {roll}: a larger die bears off only from the highest point"
    return f"that does not fit the dice, {roll}"
