"""The forward pass for play, without torch.

Most inputs are zero, and so are most ReLU units. A layer therefore adds up one row of weights
for each unit below it that is active, and a play is scored from the few rows that it changes.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from board.encoding import AMOUNT, UNIT, UNITS, active_units, colour_shown
from board.features import FEATURES, compute_features
from board.jit import inline, kernel
from board.layout import (
    BAR,
    BLACK,
    CHECKERS,
    COLOUR,
    MOVER,
    OFF,
    OPPONENT,
    Board,
    Boards,
    Floats,
    Ints,
    empty_boards,
    pass_turn,
    points_lost,
)
from board.moves import MAX_PLAYS, STEP_BITS, first_slots, make_play, play_buffer, slot
from tdgammon.files import Arrays
from tdgammon.network.lanes import (
    LANES,
    Lanes,
    aligned_zeros,
    load,
    padded,
    relu,
    sigmoid,
    spread,
    store,
    total,
)
from tdgammon.network.model import Architecture, Model
from tdgammon.network.outputs import OUTPUTS, POINTS, flip_into

_SILENT = -1000  # the bias that keeps a padding unit at exactly 0


class Net(NamedTuple):
    """Weights laid out for kernels, with the widths padded."""

    layers: tuple[Floats, ...]  # a row for each unit below, and last the biases
    head: Floats  # a row for each output
    head_bias: Floats
    relu: bool
    squared: bool  # the first layer's ReLU
    linear: bool  # no hidden layer: the one layer gives the logits, and the head passes them on
    fixed_colours: bool
    features: bool


class Scratch(NamedTuple):
    """One thread's working memory."""

    units: Ints  # the active units of a layer ...
    amounts: Floats  # ... and their values
    sums: Floats
    hidden: Floats
    outputs: Floats
    plays: Ints
    logits: Floats  # (outputs, plays)
    equities: Floats
    ranking: Ints
    board: Board


def pack(model: Model) -> Net:
    architecture = model.architecture
    linears = [
        (model.weights[f"layers.{index}.weight"], model.weights[f"layers.{index}.bias"])
        for index in range(len(architecture.hidden) + 1)
    ]
    if is_linear := not architecture.hidden:
        linears.append((np.eye(OUTPUTS, dtype=np.float32), np.zeros(OUTPUTS, np.float32)))
    *hidden, (head_weight, head_bias) = linears
    # A deep net's speed is set by how fast its rows come from the cache, so they are halved.
    precision, stored = (np.float32,) * 2 if architecture.is_shallow else (np.float16, np.uint16)
    layers: list[NDArray[Any]] = []
    for weight, bias in hidden:
        width, below = weight.shape
        layer = aligned_zeros(below + 1, padded(width), dtype=precision)
        layer[:below, :width], layer[below, :width], layer[below, width:] = weight.T, bias, _SILENT
        layers.append(layer.view(stored))
    head = aligned_zeros(OUTPUTS, padded(width))
    head[:, :width] = head_weight
    units = architecture.activation != "sigmoid", architecture.activation == "squared", is_linear
    inputs = architecture.fixed_colours, architecture.has_features
    return Net(tuple(layers), head, head_bias.copy(), *units, *inputs)


def unpack(net: Net, architecture: Architecture) -> Arrays:
    """Views of the weights in `net`, named and shaped as in the torch module."""
    views = []
    for layer, width in zip(net.layers, architecture.hidden or [OUTPUTS], strict=True):
        views += [layer[:-1, :width].T, layer[-1, :width]]
    views += [] if net.linear else [net.head[:, :width], net.head_bias]
    return dict(zip(architecture.shapes, views, strict=True))


def new_scratch(net: Net) -> Scratch:
    width = padded(max(max(layer.shape) for layer in net.layers)) + LANES
    return Scratch(
        units=np.zeros(width, np.int64),
        amounts=aligned_zeros(width),
        sums=aligned_zeros(width),
        hidden=aligned_zeros(width),
        outputs=aligned_zeros(LANES),
        plays=play_buffer(),
        logits=aligned_zeros(OUTPUTS, MAX_PLAYS + LANES),
        equities=aligned_zeros(MAX_PLAYS),
        ranking=play_buffer(),
        board=empty_boards(1)[0],
    )


def predict(net: Net, boards: Boards, wanted: Ints, probabilities: Floats) -> None:
    """Write the chances of the player on roll into the `wanted` rows of `probabilities`."""
    _predict(net, boards, wanted, probabilities, new_scratch(net))


@kernel
def _predict(
    net: Net, boards: Boards, wanted: Ints, probabilities: Floats, scratch: Scratch
) -> None:
    for row in wanted:
        board = boards[row]
        count = active_units(board, net.fixed_colours, scratch.units, scratch.amounts)
        if net.features:
            compute_features(board, scratch.hidden)
            count = _list_active(scratch.hidden, FEATURES, UNITS, count, scratch)
        forward(net, count, scratch)
        flip_into(scratch.outputs, _sees_opponent(net, board), probabilities[row])


@kernel
def forward(net: Net, count: int, scratch: Scratch) -> None:
    """From `count` active inputs in `scratch`, fill in its last hidden layer and its outputs."""
    for depth, layer in enumerate(net.layers):
        if depth:
            count = _list_active(scratch.hidden, len(layer) - 1, 0, 0, scratch)
        _add_rows(layer, count, scratch)
        for j in range(0, layer.shape[1], LANES):
            store(scratch.hidden, j, _activate(net, depth, load(scratch.sums, j)))
    _head(net, scratch.sums, scratch.outputs)
    store(scratch.outputs, 0, sigmoid(load(scratch.outputs, 0)))


@inline
def list_unplayed(net: Net, board: Board, scratch: Scratch) -> int:
    """List the units that are active if the turn passes with no play, and count them."""
    pass_turn(board, scratch.board)
    return active_units(scratch.board, net.fixed_colours, scratch.units, scratch.amounts)


@kernel
def score_plays(net: Net, board: Board, count: int, active: int, scratch: Scratch) -> None:
    """The mover's equity after each of the scratch's plays, as a shallow net judges it.

    `active` comes from `list_unplayed`.
    """
    layer, after, plays, equities = net.layers[0], scratch.board, scratch.plays, scratch.equities
    _add_rows(layer, active, scratch)
    colour = colour_shown(after, OPPONENT, net.fixed_colours)
    for index in range(count):
        play, sums = plays[index], scratch.sums
        while play:
            left, reached, hit = first_slots(play)
            _move(layer, colour, left, reached, sums, scratch.hidden)
            sums = scratch.hidden
            if hit:
                _move(layer, 1 - colour, _blot_hit(reached), slot(BAR, 0), sums, sums)
            play >>= STEP_BITS
        _head(net, sums, scratch.logits[:, index])

    sign = 1.0 if _sees_opponent(net, after) else -1.0
    for index in range(0, count, LANES):
        points = spread(-1.0)
        for k in range(OUTPUTS):
            points += POINTS[k] * sigmoid(load(scratch.logits[k], index))
        store(equities, index, sign * points)
    if board[MOVER, OFF] >= CHECKERS - 4:
        for index in range(count):
            make_play(board, plays[index], after)
            if points_lost(after):
                equities[index] = 3 + points_lost(after)  # above any estimate


@inline
def _blot_hit(reached: int) -> int:
    """The opponent's slot that faces the slot `reached`."""
    return slot(BAR, 0) - reached


@inline
def _sees_opponent(net: Net, board: Board) -> bool:
    """Whether the outputs are the chances of the player who is not on roll."""
    return net.fixed_colours and bool(board[MOVER, COLOUR] == BLACK)


@inline
def _activate(net: Net, depth: int, sums: Lanes) -> Lanes:
    if net.squared and depth == 0 and not net.linear:
        return sums * relu(sums)
    return sums if net.linear else relu(sums) if net.relu else sigmoid(sums)


@inline
def _list_active(values: Floats, length: int, first: int, count: int, scratch: Scratch) -> int:
    """Append the non-zero `values`, as units from `first` on, and return the new count."""
    for index in range(length):
        at, value = np.uint32(count), values[index]
        scratch.units[at], scratch.amounts[at] = first + index, value
        count += value != 0
    return count


@inline
def _add_rows(layer: Floats, count: int, scratch: Scratch) -> None:
    """Sum the biases and the active units' rows, four rows to a pass."""
    units, amounts, sums = scratch.units, scratch.amounts, scratch.sums
    for j in range(0, layer.shape[1], LANES):
        store(sums, j, load(layer[len(layer) - 1], j))
    for extra in range(count, count + 4):
        units[extra], amounts[extra] = 0, 0
    for i in range(0, count, 4):
        a, b, c, d = layer[units[i]], layer[units[i + 1]], layer[units[i + 2]], layer[units[i + 3]]
        w, x, y, z = amounts[i], amounts[i + 1], amounts[i + 2], amounts[i + 3]
        for j in range(0, layer.shape[1], LANES):
            four = w * load(a, j) + x * load(b, j) + y * load(c, j) + z * load(d, j)
            store(sums, j, load(sums, j) + four)


@inline
def _move(layer: Floats, colour: int, left: int, reached: int, sums: Floats, moved: Floats) -> None:
    """The first layer's sums once a checker has changed slots."""
    old, new = layer[UNIT[colour, left]], layer[UNIT[colour, reached]]
    less, more = AMOUNT[left], AMOUNT[reached]
    for j in range(0, layer.shape[1], LANES):
        store(moved, j, load(sums, j) - less * load(old, j) + more * load(new, j))


@inline
def _head(net: Net, sums: Floats, logits: Floats) -> None:
    """The five logits from the last hidden layer's sums. Spelled out, they stay in registers."""
    head = net.head
    a = b = c = d = e = spread(0.0)
    for j in range(0, head.shape[1], LANES):
        hidden = _activate(net, len(net.layers) - 1, load(sums, j))
        a, b = a + hidden * load(head[0], j), b + hidden * load(head[1], j)
        c, d = c + hidden * load(head[2], j), d + hidden * load(head[3], j)
        e = e + hidden * load(head[4], j)
    for k, logit in enumerate((total(a), total(b), total(c), total(d), total(e))):
        logits[k] = logit + net.head_bias[k]
