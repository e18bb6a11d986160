"""The error rate on decisions that a stronger judge has labelled."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from charset_normalizer import from_bytes
from numpy.typing import NDArray

from board.dice import Dice, parse_dice
from board.ids import write_id
from board.layout import COLOUR, Board, Boards, Ints
from board.position import Position
from tdgammon.engine.playout import Player

MAX_BYTES = 2**28
_BATCH = 1024


@dataclass(frozen=True)
class ErrorRate:
    decisions: int
    error_rate: float  # 1000 * the mean equity lost
    standard_error: float
    best_play_rate: float

    @property
    def estimate(self) -> tuple[float, float, float]:
        """The rate and its 95% interval."""
        margin = 1.96 * self.standard_error
        return self.error_rate, self.error_rate - margin, self.error_rate + margin

    def __str__(self) -> str:
        rate, low, _ = self.estimate
        return f"{rate:.2f} ± {rate - low:.2f}"


@dataclass(frozen=True)
class Decisions:
    path: Path
    lines: list[int]
    boards: Boards
    dice: Ints
    losses: list[dict[str, float]]  # by the ID that each legal play leads to

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read JSON lines with `id`, `dice` and `loss`."""
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"{path} is too large: a file of decisions has at most 256 MiB")
        text = from_bytes(path.read_bytes()).best()
        rows: list[tuple[int, Board, Dice, dict[str, float]]] = []
        for number, line in enumerate(str(text or "").splitlines(), 1):
            # A title may stand above the first decision.
            if "{" in line or (rows and line.strip()):
                try:
                    rows.append((number, *_read_decision(line)))
                except ValueError as error:
                    raise ValueError(f"{path}, line {number}: {error}") from None
        if not rows:
            raise ValueError(f"{path} holds no decisions: expected a JSON object on each line")
        lines, boards, dice, losses = zip(*rows, strict=True)
        return cls(path, list(lines), np.array(boards), np.array(dice), list(losses))

    def losses_of(self, player: Player) -> NDArray[np.float64]:
        """The equity that each of the player's choices gives up."""
        batches = (slice(start, start + _BATCH) for start in range(0, len(self.lines), _BATCH))
        results = np.concatenate([player.choose(self.boards[b], self.dice[b]) for b in batches])
        chosen = [write_id(*sides) for sides in results[:, :, :COLOUR].tolist()]
        for line, losses, result in zip(self.lines, self.losses, chosen, strict=True):
            if result not in losses:
                raise ValueError(f"{self.path}, line {line}: no loss for the legal result {result}")
        return np.array(
            [losses[result] for losses, result in zip(self.losses, chosen, strict=True)]
        )

    def rate(self, player: Player) -> ErrorRate:
        losses = 1000 * self.losses_of(player)
        error = losses.std() / math.sqrt(max(len(losses) - 1, 1))
        return ErrorRate(
            len(losses), float(losses.mean()), float(error), float(np.mean(losses == 0))
        )


def _read_decision(line: str) -> tuple[Board, Dice, dict[str, float]]:
    try:
        row = json.loads(line)
    except json.JSONDecodeError, RecursionError:
        raise ValueError("it is not valid JSON") from None
    fields = {key.strip().lower(): row[key] for key in row} if isinstance(row, dict) else {}
    match fields:
        case {"id": str(text), "dice": dice, "loss": dict(losses)}:
            if not all(type(loss) in (int, float) and abs(loss) <= 10 for loss in losses.values()):
                raise ValueError("every loss must be a number of points")
            position = Position.from_id(text)
            position.check_in_play()
            return position.board, parse_dice(str(dice).strip("[]")), losses
    raise ValueError("expected an object with id, dice and loss")
