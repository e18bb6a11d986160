"""A turn a step at a time, in any order that a hand might move the checkers."""

from typing import NamedTuple

from board.dice import Dice
from board.jit import inline, kernel
from board.layout import BAR, MOVER, OFF, OPPONENT, Board
from board.moves import movable, occupied_and_blocked
from board.notation import Step

type Unplayed = tuple[int, ...]  # the dice that are left, lowest first


class Branch(NamedTuple):
    step: Step
    die: int
    node: int  # where it leads


def unplayed(dice: Dice) -> Unplayed:
    return tuple(sorted(dice)) * (2 if dice[0] == dice[1] else 1)


def without(left: Unplayed, die: int) -> Unplayed:
    return left[1:] if die == left[0] else left[:-1]


def legal_steps(board: Board, left: Unplayed) -> list[tuple[int, int]]:
    """Each (source, die) that a legal play can go on with. None is left once it is complete."""
    steps = []
    if left:
        for die, sources in zip(
            (left[0], left[-1]), _sources(board, left[0], left[-1]), strict=True
        ):
            while sources:
                steps.append((source := sources.bit_length() - 1, die))
                sources ^= 1 << source
    return steps


def take_step(board: Board, source: int, target: int) -> Step:
    """Move a checker, and hit any blot. The turn does not pass, and no die is consulted."""
    board[MOVER, source] -= 1
    board[MOVER, target] += 1
    if hit := bool(OFF < target < BAR and board[OPPONENT, BAR - target] == 1):
        board[OPPONENT, BAR - target] = 0
        board[OPPONENT, BAR] += 1
    return Step(source, target, hit)


def step_graph(board: Board, dice: Dice) -> list[list[Branch]]:
    """The branches from each partial play. The last node is the start."""
    nodes: list[list[Branch]] = []
    seen: dict[tuple[bytes, Unplayed], int] = {}

    def visit(board: Board, left: Unplayed) -> int:
        if (key := (board.tobytes(), left)) not in seen:
            branches = []
            for source, die in legal_steps(board, left):
                step = take_step(after := board.copy(), source, max(source - die, OFF))
                branches.append(Branch(step, die, visit(after, without(left, die))))
            seen[key] = len(nodes)
            nodes.append(branches)
        return seen[key]

    visit(board, unplayed(dice))
    return nodes


@kernel
def _sources(board: Board, low: int, high: int) -> tuple[int, int]:
    """The places from which each die may be played next."""
    occupied, blocked = occupied_and_blocked(board)
    lows, highs = movable(occupied, blocked, low), movable(occupied, blocked, high)
    if low == high:  # no step of a double can stand in another's way
        return lows, 0
    lows_first = highs_first = 0
    for source in range(1, BAR + 1):
        rest = occupied & ~((board[MOVER, source] == 1) << source)
        lows_first |= _goes_on(rest | 1 << max(source - low, OFF), blocked, high) << source
        highs_first |= _goes_on(rest | 1 << max(source - high, OFF), blocked, low) << source
    if lows & lows_first or highs & highs_first:
        return lows & lows_first, highs & highs_first
    return (0 if highs else lows), highs


@inline
def _goes_on(occupied: int, blocked: int, die: int) -> bool:
    """The other die can be played too, or the game is won without it."""
    return occupied == 1 << OFF or movable(occupied, blocked, die) != 0
