"""Move filters: which plays deserve a closer look."""

import math
from typing import NamedTuple

import numpy as np

from board.jit import inline, kernel
from board.layout import (
    HOME,
    OPPONENT,
    Board,
    Boards,
    Floats,
    Ints,
    empty_boards,
    points_lost,
    rearmost,
)
from board.moves import MAX_PLAYS, all_results, legal_plays, make_play
from tdgammon.engine.bearoff import is_bearoff, look_up
from tdgammon.engine.judge import Judge
from tdgammon.network.forward import Net, Scratch, list_unplayed, new_scratch, score_plays
from tdgammon.network.outputs import OUTPUTS, POINTS


class Filter(NamedTuple):
    """Keep at most `keep` plays, each within `margin` of the best equity."""

    keep: int
    margin: float


KEEP_ALL = Filter(MAX_PLAYS, math.inf)
KEEP_BEST = Filter(1, 0.0)


def shortlist(judge: Judge, boards: Boards, dice: Ints, by: Filter) -> tuple[Boards, Ints]:
    """As `all_results`, but only the plays that the pruning net passes, its favourite first."""
    if judge.pruner is None or by == KEEP_ALL:
        return all_results(boards, dice)
    results, starts = empty_boards(by.keep * len(boards)), np.zeros(len(boards) + 1, np.int64)
    _shortlist(
        judge.pruner, judge.bearoff, boards, dice, by, results, starts, new_scratch(judge.pruner)
    )
    return results[: starts[-1]], starts


def survivors(equities: Floats, starts: Ints, by: Filter) -> tuple[Ints, Ints]:
    """Filter each group equities[starts[i]:starts[i + 1]]: the indices kept, and their starts."""
    kept, new_starts = np.empty(len(equities), np.int64), np.zeros_like(starts)
    _survivors(equities.astype(np.float32), starts, by, kept, new_starts)
    return kept[: new_starts[-1]], new_starts


@kernel
def _shortlist(
    pruner: Net,
    bearoff: Floats,
    boards: Boards,
    dice: Ints,
    by: Filter,
    results: Boards,
    starts: Ints,
    scratch: Scratch,
) -> None:
    for row in range(len(boards)):
        board = boards[row]
        count = legal_plays(board, dice[row, 0], dice[row, 1], scratch.plays)
        scratch.equities[0] = 0
        if count > 1:
            score_plays(pruner, board, count, list_unplayed(pruner, board, scratch), scratch)
            if bearoff.size and rearmost(board, OPPONENT) <= HOME:
                _score_bearoffs(bearoff, board, count, scratch)
        kept = select(scratch.equities[:count], by.keep, by.margin, scratch.ranking)
        for rank in range(kept):
            make_play(board, scratch.plays[scratch.ranking[rank]], results[starts[row] + rank])
        starts[row + 1] = starts[row] + kept


@inline
def _score_bearoffs(bearoff: Floats, board: Board, count: int, scratch: Scratch) -> None:
    """The database knows better, and a pruning net is not taught what it knows."""
    for index in range(count):
        make_play(board, scratch.plays[index], scratch.board)
        if is_bearoff(scratch.board) and not points_lost(scratch.board):
            look_up(bearoff, scratch.board, scratch.outputs)
            scratch.equities[index] = 1
            for k in range(OUTPUTS):
                scratch.equities[index] -= POINTS[k] * scratch.outputs[k]


@kernel
def _survivors(equities: Floats, starts: Ints, by: Filter, kept: Ints, new_starts: Ints) -> None:
    for row in range(len(starts) - 1):
        ranking = kept[new_starts[row] :]
        count = select(equities[starts[row] : starts[row + 1]], by.keep, by.margin, ranking)
        for rank in range(count):
            ranking[rank] += starts[row]
        new_starts[row + 1] = new_starts[row] + count


@inline
def select(equities: Floats, keep: int, margin: float, ranking: Ints) -> int:
    """Rank the indices that pass, best first, and count them. This spoils `equities`."""
    floor = -math.inf
    for rank in range(min(keep, len(equities))):
        best, top = 0, equities[0]
        for index in range(1, len(equities)):
            best, top = (index, equities[index]) if equities[index] > top else (best, top)
        if rank == 0:
            floor = top - margin
        elif top < floor:
            return rank
        ranking[rank], equities[best] = best, -math.inf
    return min(keep, len(equities))
