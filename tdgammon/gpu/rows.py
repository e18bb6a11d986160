"""What each thread of the GPU does: one row's share of a kernel that the CPU runs too."""

import numpy as np
from numba_cuda_mlir import cuda

from board.encoding import UNITS, active_units
from board.features import FEATURES, compute_features
from board.layout import Boards, Floats, Ints
from board.moves import MAX_PLAYS, legal_plays, make_play
from tdgammon.engine.judge import fill_known, make_consistent
from tdgammon.engine.pruning import select
from tdgammon.network.outputs import OUTPUTS, POINTS, flip_into


def count_plays(boards: Boards, dice: Ints, counts: Ints) -> None:
    found = cuda.local.array(MAX_PLAYS, np.int64)
    row = cuda.grid(1)
    if row < boards.shape[0]:
        counts[row] = legal_plays(boards[row], dice[row, 0], dice[row, 1], found)


def write_plays(boards: Boards, dice: Ints, starts: Ints, parents: Ints, plays: Ints) -> None:
    found = cuda.local.array(MAX_PLAYS, np.int64)
    row = cuda.grid(1)
    if row < boards.shape[0]:
        for index in range(legal_plays(boards[row], dice[row, 0], dice[row, 1], found)):
            parents[starts[row] + index], plays[starts[row] + index] = row, found[index]


def make_plays(boards: Boards, parents: Ints, plays: Ints, results: Boards) -> None:
    row = cuda.grid(1)
    if row < plays.shape[0]:
        make_play(boards[parents[row]], plays[row], results[row])


def encode_units(boards: Boards, inputs: Floats) -> None:
    units, amounts = cuda.local.array(UNITS, np.int16), cuda.local.array(UNITS, np.float32)
    row = cuda.grid(1)
    if row < boards.shape[0]:
        for index in range(active_units(boards[row], False, units, amounts)):
            inputs[row, units[index]] = amounts[index]


def encode_features(boards: Boards, inputs: Floats) -> None:
    features = cuda.local.array(FEATURES, np.float32)
    row = cuda.grid(1)
    if row < boards.shape[0]:
        compute_features(boards[row], features)
        for index in range(FEATURES):
            inputs[row, UNITS + index] = features[index]


def value(
    results: Boards, bearoff: Floats, outputs: Floats, values: Floats, equities: Floats
) -> None:
    row = cuda.grid(1)
    if row < results.shape[0]:
        fill_known(results[row], bearoff, outputs[row])
        make_consistent(results[row], outputs[row])
        flip_into(outputs[row], True, values[row])
        equities[row] = -1
        for k in range(OUTPUTS):
            equities[row] += POINTS[k] * values[row, k]


def rank(
    equities: Floats, starts: Ints, keep: int, margin: float, ranks: Ints, counts: Ints
) -> None:
    row = cuda.grid(1)
    if row < counts.shape[0]:
        group = equities[starts[row] : starts[row + 1]]
        counts[row] = select(group, keep, margin, ranks[row])
