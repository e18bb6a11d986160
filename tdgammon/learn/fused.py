"""`self_play` for at most one hidden layer of sigmoid units, fused into a kernel.

It is the same algorithm, with one saving. Only about 30 inputs are active at a ply, and the
traces of any other input just fade. So each input's row keeps the factor by which its traces have
faded, and the multiple of each trace that its weights are owed. The row is *settled*, exactly,
when it is next read.
"""

from typing import NamedTuple

import numpy as np

from board.dice import roll, starter
from board.encoding import UNIT, UNITS, active_units, colour_shown
from board.jit import inline, kernel
from board.layout import (
    BAR,
    BLACK,
    COLOUR,
    MOVER,
    OPPONENT,
    Board,
    Boards,
    Floats,
    Ints,
    empty_boards,
    points_lost,
    set_up,
)
from board.moves import STEP_BITS, first_slots, legal_plays, make_play, slot
from tdgammon.network.forward import (
    Net,
    Scratch,
    forward,
    list_unplayed,
    new_scratch,
    score_plays,
)
from tdgammon.network.lanes import LANES, aligned_zeros, load, padded, sigmoid, store, where_above
from tdgammon.network.outputs import FLIP_ORDER, FLIP_SIGN, LOST, OUTPUTS, flip_into

BIAS = UNITS  # the first layer's last row: an input that is always 1
ROWS = UNITS + 1
_FADED = 1e-9  # far below float32's resolution; left alone, a trace would turn denormal


class Traces(NamedTuple):
    """A trace for each weight and each of White's five chances.

    A chance comes from one output, or from its opposite while the net looks from Black's side.
    The other outputs' weights have no gradient, and need no trace.
    """

    first: Floats  # (row, chance, hidden), before fading
    fade: Floats  # (row,)
    owed: Floats  # (chance, row)
    head: Floats  # (whose side, chance, hidden)
    head_bias: Floats  # (whose side, chance)


class Workspace(NamedTuple):
    traces: Traces
    scratch: Scratch
    boards: Boards
    listed: Ints  # marks the rows that are about to be settled
    rows: Ints
    values: Floats  # V(x) and V(x')
    steps: Floats  # αδ
    slopes: Floats  # (chance, hidden): the gradient at the hidden units' sums


def new_workspace(net: Net) -> Workspace:
    width = net.head.shape[1]
    traces = Traces(
        first=aligned_zeros(ROWS, OUTPUTS, width),
        fade=aligned_zeros(padded(ROWS)),
        owed=aligned_zeros(OUTPUTS, padded(ROWS)),
        head=aligned_zeros(2, OUTPUTS, width),
        head_bias=aligned_zeros(2, OUTPUTS),
    )
    return Workspace(
        traces,
        new_scratch(net),
        boards=empty_boards(2),
        listed=np.zeros(ROWS, np.int64),
        rows=np.zeros(ROWS, np.int64),
        values=aligned_zeros(2, OUTPUTS),
        steps=aligned_zeros(OUTPUTS),
        slopes=aligned_zeros(OUTPUTS, width),
    )


@kernel
def play_games(
    net: Net, work: Workspace, seed: int, first: int, stop: int, alpha: float, lam: float
) -> None:
    for game in range(first, stop):
        board, after = work.boards[0], work.boards[1]
        set_up(board, starter(roll(seed, game, 0)))
        ply = 0
        while not points_lost(board):
            play_ply(net, work, board, roll(seed, game, ply), after, alpha, lam)
            board, after = after, board
            ply += 1


@kernel
def play_ply(
    net: Net,
    work: Workspace,
    board: Board,
    dice: tuple[int, int],
    after: Board,
    alpha: float,
    lam: float,
) -> None:
    """Write the best play's result into `after`, and learn from it."""
    traces, scratch, value, next_value = work.traces, work.scratch, work.values[0], work.values[1]
    _choose(net, work, board, dice, after)
    lost = points_lost(after)
    if lost:
        flip_into(LOST[lost], after[MOVER, COLOUR] == BLACK, next_value)
    else:
        flip_into(scratch.outputs, _sees_black(net, after), next_value)

    active = active_units(board, net.fixed_colours, scratch.units, scratch.amounts)
    _settle(net, traces, scratch.units, active)
    forward(net, active, scratch)
    flip_into(scratch.outputs, _sees_black(net, board), value)

    for k in range(OUTPUTS):
        work.steps[k] = alpha * (next_value[k] - value[k])
    _update_head(net, work, _sees_black(net, board), lam)
    _update_first_layer(net, work, active, lam)

    if lost:
        for row in range(ROWS):
            work.rows[row], traces.fade[row] = row, 0
        _settle(net, traces, work.rows, ROWS)
        traces.head[:] = 0
        traces.head_bias[:] = 0


@inline
def _sees_black(net: Net, board: Board) -> bool:
    return not net.fixed_colours and bool(board[MOVER, COLOUR] == BLACK)


@inline
def _choose(net: Net, work: Workspace, board: Board, dice: tuple[int, int], after: Board) -> None:
    """Make the best play, and leave the net's outputs for its result in the scratch."""
    scratch = work.scratch
    count = legal_plays(board, dice[0], dice[1], scratch.plays)
    active = list_unplayed(net, board, scratch)
    _settle(net, work.traces, scratch.units, active)
    _settle(net, work.traces, work.rows, _list_reached(net, work, count))
    score_plays(net, board, count, active, scratch)
    best = 0
    for index in range(count):
        best = index if scratch.equities[index] > scratch.equities[best] else best
    make_play(board, scratch.plays[best], after)
    for k in range(OUTPUTS):
        scratch.outputs[k] = scratch.logits[k, best]
    store(scratch.outputs, 0, sigmoid(load(scratch.outputs, 0)))


@inline
def _list_reached(net: Net, work: Workspace, count: int) -> int:
    """List the rows that the plays switch on, each once, and return how many there are."""
    colour = colour_shown(work.scratch.board, OPPONENT, net.fixed_colours)
    work.rows[0], found = UNIT[1 - colour, slot(BAR, 0)], 1
    for index in range(count):
        play = work.scratch.plays[index]
        while play:
            row = work.rows[found] = UNIT[colour, first_slots(play)[1]]
            found += 1 - work.listed[row]
            work.listed[row] = 1
            play >>= STEP_BITS
    for index in range(found):
        work.listed[work.rows[index]] = 0
    return found


@inline
def _update_head(net: Net, work: Workspace, black: bool, lam: float) -> None:
    """Carry the gradient back to the hidden layer. Then e ← λe + ∇V and w ← w + αδe above it."""
    traces, hidden = work.traces, work.scratch.hidden
    for k in range(OUTPUTS):
        output, slope = _output(work, k, black)
        for j in range(0, net.head.shape[1], LANES):
            h = load(hidden, j)
            above = slope * load(net.head[output], j)
            store(work.slopes[k], j, above if net.linear else above * h * (1.0 - h))
    for side in range(0 if net.linear else 2):
        for k in range(OUTPUTS):
            output, slope = _output(work, k, side == BLACK)
            slope *= side == black
            weights, trace, step = net.head[output], traces.head[side, k], work.steps[k]
            for j in range(0, len(weights), LANES):
                e = lam * load(trace, j) + slope * load(hidden, j)
                store(trace, j, e)
                store(weights, j, load(weights, j) + step * e)
            traces.head_bias[side, k] = lam * traces.head_bias[side, k] + slope
            net.head_bias[output] += step * traces.head_bias[side, k]


@inline
def _output(work: Workspace, k: int, black: bool) -> tuple[int, float]:
    """The output that gives White's chance k, and the slope of that chance in its logit."""
    output = FLIP_ORDER[k] if black else k
    y = work.scratch.outputs[output]
    return output, y * (1 - y) * (FLIP_SIGN[k] if black else 1)


@inline
def _update_first_layer(net: Net, work: Workspace, active: int, lam: float) -> None:
    """e ← λe + ∇V and w ← w + αδe: on account for every row, and in fact for the active ones."""
    traces, units, amounts = work.traces, work.scratch.units, work.scratch.amounts
    for row in range(0, ROWS, LANES):
        fade = lam * load(traces.fade, row)
        fade = where_above(fade, _FADED, fade, 0.0)
        store(traces.fade, row, fade)
        for k in range(OUTPUTS):
            store(traces.owed[k], row, load(traces.owed[k], row) + work.steps[k] * fade)
    units[active], amounts[active] = BIAS, 1
    steps = _five(work.steps)
    for index in range(active + 1):
        row, amount = units[index], amounts[index]
        weights, trace, faded = net.layers[0][row], traces.first[row], traces.fade[row]
        for j in range(0, len(weights), LANES):
            w = load(weights, j)
            for k in range(OUTPUTS):
                e = faded * load(trace[k], j) + amount * load(work.slopes[k], j)
                store(trace[k], j, e)
                w += steps[k] * e
            store(weights, j, w)
        traces.fade[row] = 1
        for k in range(OUTPUTS):
            traces.owed[k, row] = 0


@inline
def _settle(net: Net, traces: Traces, rows: Ints, count: int) -> None:
    """w ← w + αδe for some rows, over all the plies since each was last settled."""
    for index in range(count):
        row = rows[index]
        weights, trace, owed = net.layers[0][row], traces.first[row], _five(traces.owed[:, row])
        if owed != (0, 0, 0, 0, 0):
            for j in range(0, len(weights), LANES):
                w = load(weights, j)
                for k in range(OUTPUTS):
                    w += owed[k] * load(trace[k], j)
                store(weights, j, w)
            for k in range(OUTPUTS):
                traces.owed[k, row] = 0


@inline
def _five(values: Floats) -> tuple[float, ...]:
    """As a tuple they stay in registers, where an array would be read again after each store."""
    return values[0], values[1], values[2], values[3], values[4]
