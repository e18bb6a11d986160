"""The move generator.

A *slot* says where a checker sits: 4 * place + its height in the stack, from 0 and at most 3.
A *step* packs the slot left, the slot reached and a hit into 16 bits. A *play* packs up to four
steps into one integer, the first step lowest, so the empty play is 0.
"""

import numpy as np

from board.bits import highest, up_to
from board.jit import inline, kernel
from board.layout import (
    BAR,
    HOME,
    MOVER,
    OFF,
    OPPONENT,
    Board,
    Boards,
    Floats,
    Ints,
    empty_boards,
    pass_turn,
)

STEP_BITS = 16
# Four steps among 15 checkers can be shared out in 3,060 ways, after 815 partial plays.
MAX_PLAYS = 4096
# Two steps change a stack by -2 to 2, so base 5 gives every change of the stacks its own number.
_PLACE_VALUE = 5 ** np.arange(BAR + 1)


def play_buffer() -> Ints:
    return np.empty(MAX_PLAYS, np.int64)


@inline
def slot(place: int, height: int) -> int:
    return 4 * place + min(height, 3)


@inline
def first_slots(play: int) -> tuple[int, int, int]:
    """The slot left, the slot reached and the hit (0 or 1) of a play's first step."""
    return play & 127, play >> 7 & 127, play >> 14 & 1


@inline
def first_step(play: int) -> tuple[int, int, int]:
    """The source, the target and the hit of a play's first step."""
    left, reached, hit = first_slots(play)
    return left >> 2, reached >> 2, hit


@inline
def make_play(board: Board, play: int, result: Board) -> None:
    """Write the board after `play`, with the opponent on roll."""
    pass_turn(board, result)
    while play:
        source, target, hit = first_step(play)
        result[OPPONENT, source] -= 1
        result[OPPONENT, target] += 1
        result[MOVER, BAR - target] -= hit
        result[MOVER, BAR] += hit
        play >>= STEP_BITS


def all_results(boards: Boards, dice: Ints) -> tuple[Boards, Ints]:
    """Every legal result of many rolls. Those of boards[i] are results[starts[i]:starts[i + 1]]."""
    plays, starts = list_plays(boards, dice)
    return results_of_plays(boards, plays, starts), starts


def best_of(scores: Floats, starts: Ints) -> Ints:
    """The index of the first highest score in each group scores[starts[i]:starts[i + 1]]."""
    highest = np.maximum.reduceat(scores, starts[:-1]).repeat(np.diff(starts))
    tops = np.flatnonzero(scores == highest)
    return tops[np.searchsorted(tops, starts[:-1])]


def list_plays(boards: Boards, dice: Ints) -> tuple[Ints, Ints]:
    """Every legal play of many rolls, and where each board's begin."""
    plays = np.empty(MAX_PLAYS + 32 * len(boards), np.int64)
    starts, row = np.zeros(len(boards) + 1, np.int64), 0
    while (row := _list_plays(boards, dice, row, plays, starts)) < len(boards):
        plays = np.concatenate([plays, plays])
    return plays[: starts[-1]], starts


def results_of_plays(boards: Boards, plays: Ints, starts: Ints) -> Boards:
    results = empty_boards(len(plays))
    _make_plays(boards, plays, starts, results)
    return results


@kernel
def _list_plays(boards: Boards, dice: Ints, row: int, plays: Ints, starts: Ints) -> int:
    """From `row` on, for as long as there is room. Return the next row."""
    while row < len(boards) and starts[row] + MAX_PLAYS <= len(plays):
        count = legal_plays(boards[row], dice[row, 0], dice[row, 1], plays[starts[row] :])
        starts[row + 1] = starts[row] + count
        row += 1
    return row


@kernel
def _make_plays(boards: Boards, plays: Ints, starts: Ints, results: Boards) -> None:
    for row in range(len(boards)):
        for index in range(starts[row], starts[row + 1]):
            make_play(boards[row], plays[index], results[index])


@inline
def occupied_and_blocked(board: Board) -> tuple[int, int]:
    """The mover's places, and the points that the opponent holds, in the mover's numbering."""
    occupied = blocked = 0
    for point in range(1, BAR):
        occupied |= int(board[MOVER, point] > 0) << point
        blocked |= int(board[OPPONENT, BAR - point] > 1) << point
    return occupied | int(board[MOVER, BAR] > 0) << BAR, blocked


@kernel
def legal_plays(board: Board, die1: int, die2: int, plays: Ints) -> int:
    """Fill `plays` with one play for each distinct result, and return how many there are."""
    high, low = max(die1, die2), min(die1, die2)
    occupied, blocked = occupied_and_blocked(board)

    # Grow the plays a step at a time; plays[start:stop] are the longest so far.
    plays[0] = 0
    start, stop = int(np.int64(0)), int(np.int64(1))  # each literal would compile `_extend` again
    if high == low:
        for _ in range(4):
            end = _extend(board, occupied, blocked, high, plays, start, stop, stop)
            if end == stop:
                break
            start, stop = stop, end
    else:
        highs = _extend(board, occupied, blocked, high, plays, start, stop, stop)
        lows = _extend(board, occupied, blocked, low, plays, start, stop, highs)
        high_first = _extend(board, occupied, blocked, low, plays, stop, highs, lows)
        end = _extend(board, occupied, blocked, high, plays, highs, lows, high_first)
        if end > lows:
            start, stop = lows, _drop_repeats(plays, lows, high_first, end)
        elif highs > 1:  # only one die can be played: the larger, if possible
            start, stop = 1, highs
        elif lows > highs:
            start, stop = highs, lows
    for index in range(stop - start):
        plays[index] = plays[start + index]
    return stop - start


@inline
def movable(occupied: int, blocked: int, die: int) -> int:
    """The places from which a checker may move `die` pips."""
    rear = highest(occupied)
    if rear == BAR:
        occupied = 1 << BAR
    sources = occupied & ~(blocked << die) & ~up_to(die)
    if OFF < rear <= HOME:
        sources |= occupied & 1 << min(die, rear)
    return sources


@kernel
def _extend(
    board: Board,
    occupied: int,
    blocked: int,
    die: int,
    plays: Ints,
    start: int,
    stop: int,
    end: int,
) -> int:
    """Append at `end` each of plays[start:stop] with one more step, and return the new end.

    Steps go from the rear forwards, which reaches every result and skips mere reorderings.
    """
    for index in range(start, stop):
        play = rest = plays[index]
        now, source, shift = occupied, BAR, 0
        while rest:
            source, target, _ = first_step(rest)
            emptied = int(first_slots(rest)[0] == slot(source, 0))
            now = now & ~(emptied << source) | 1 << target
            rest >>= STEP_BITS
            shift += STEP_BITS
        sources = movable(now, blocked, die) & up_to(source)
        while sources:
            source = highest(sources)
            sources ^= 1 << source
            target = max(source - die, OFF)
            left = slot(source, _stack(board, play, source) - 1)
            reached = slot(target, _stack(board, play, target))
            hit = (board[OPPONENT, BAR - target] == 1) & (target != OFF) & (reached & 3 == 0)
            plays[end] = play | (left | reached << 7 | int(hit) << 14) << shift
            end += 1
    return end


@inline
def _stack(board: Board, play: int, place: int) -> int:
    """The mover's checkers on `place` once `play` is made."""
    count: int = board[MOVER, place]
    while play:
        source, target, _ = first_step(play)
        count += (target == place) - (source == place)
        play >>= STEP_BITS
    return count


@inline
def _drop_repeats(plays: Ints, start: int, middle: int, stop: int) -> int:
    """Drop the low-die-first plays[middle:stop] that repeat a result, and return the new end."""
    end = middle
    for index in range(middle, stop):
        play = plays[index]
        source1, target1, _ = first_step(play)
        source2, target2, _ = first_step(play >> STEP_BITS)
        repeated = False
        # Steps that do not meet and bear nothing off can be made in one way only.
        if (source2 == source1) | (source2 == target1) | (target2 == OFF):
            effect = _effect(play)
            for other in range(start, middle):
                repeated |= _effect(plays[other]) == effect
        plays[end] = play
        end += not repeated
    return end


@inline
def _effect(play: int) -> tuple[int, int]:
    """What a two-step play does: to the mover's stacks, and to the opponent's blots."""
    source1, target1, hit1 = first_step(play)
    source2, target2, hit2 = first_step(play >> STEP_BITS)
    moved = _PLACE_VALUE[target1] + _PLACE_VALUE[target2]
    moved -= _PLACE_VALUE[source1] + _PLACE_VALUE[source2]
    return moved, hit1 << target1 | hit2 << target2
