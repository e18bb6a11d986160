"""A turn a step at a time, in every order that a hand might move the checkers."""

from typing import NamedTuple

from board.dice import Dice
from board.ids import Side
from board.jit import kernel
from board.layout import BAR, OFF
from board.moves import movable
from board.notation import Step
from board.position import Position

_movable = kernel(movable)


class Branch(NamedTuple):
    step: Step
    die: int
    node: int  # where it leads


def take_step(mover: Side, opponent: Side, source: int, target: int) -> tuple[Side, Side, Step]:
    """Both sides once a checker has moved, and hit any blot. The dice are not consulted."""
    own, other = list(mover), list(opponent)
    hit = OFF < target < BAR and other[BAR - target] == 1
    own[source] -= 1
    own[target] += 1
    other[BAR - target] -= hit
    other[BAR] += hit
    return tuple(own), tuple(other), Step(source, target, hit)


def step_graph(position: Position, dice: Dice) -> list[list[Branch]]:
    """The branches from each partial play that can be completed. The last node is the start.

    At a node with no branches, the play is complete.
    """
    legal = {(play.result.opponent, play.result.mover) for play in position.plays(dice)}
    blocked = sum(1 << point for point in range(1, BAR) if position.opponent[BAR - point] > 1)
    nodes: list[list[Branch]] = []
    seen: dict[tuple[Side, Side, tuple[int, ...]], int | None] = {}

    def visit(mover: Side, opponent: Side, left: tuple[int, ...]) -> int | None:
        if (key := (mover, opponent, left)) in seen:
            return seen[key]
        occupied = sum(1 << place for place in range(1, BAR + 1) if mover[place])
        branches, is_stuck = [], True
        for die in sorted(set(left)):
            rest = tuple(other for other in left if other != die) or left[1:]
            sources = _movable(occupied, blocked, die)
            for source in (place for place in range(BAR, OFF, -1) if sources >> place & 1):
                own, other, step = take_step(mover, opponent, source, max(source - die, OFF))
                is_stuck = False
                if (node := visit(own, other, rest)) is not None:
                    branches.append(Branch(step, die, node))
        seen[key] = None
        if branches or (is_stuck and (mover, opponent) in legal):
            seen[key] = len(nodes)
            nodes.append(branches)
        return seen[key]

    visit(position.mover, position.opponent, tuple(dice) * (2 if dice[0] == dice[1] else 1))
    return nodes
