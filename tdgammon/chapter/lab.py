"""An experiment's bench: seeds for its runs, a figure to draw on, and its checks."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Check:
    name: str
    measured: float
    expected: float
    low: float | None  # the bounds within which it holds
    high: float | None
    holds: bool


@dataclass
class Lab:
    seed: int = 0
    full: bool = False  # run as often as the acceptance values say
    runs: int | None = None  # or this often
    progress: Callable[[list[int]], Iterable[int]] = iter
    checks: list[Check] = field(default_factory=list)
    figure: Figure = field(default_factory=lambda: Figure(layout="constrained"))
    widening: float = 1

    def seeds(self, quick: int, full: int) -> Iterator[int]:
        """A seed for each run. Later checks of a mean or median allow for the fewer runs."""
        count = self.runs or (full if self.full else quick)
        self.widening = max(math.sqrt(full / count), 1)  # as the standard error grows
        return iter(self.progress(np.random.SeedSequence(self.seed).generate_state(count).tolist()))

    def exact(self, name: str, measured: float, expected: float, tolerance: float = 1e-9) -> None:
        self._check(name, measured, expected, expected - tolerance, expected + tolerance)

    def same(self, name: str, one: ArrayLike, other: ArrayLike, tolerance: float = 1e-9) -> None:
        gap = float(np.abs(np.subtract(one, other)).max())
        self._check(f"{name}: largest gap", gap, 0, None, tolerance)

    def about(
        self, name: str, measured: float, expected: float, low: float | None, high: float | None
    ) -> None:
        """A statistic of the last runs. The bounds given are those for the full count."""
        low, high = (
            None if bound is None else expected + self.widening * (bound - expected)
            for bound in (low, high)
        )
        self._check(name, measured, expected, low, high)

    def panels(self, *titles: str, size: tuple[float, float] = (5.5, 4.2)) -> list[Any]:
        """Axes side by side."""
        self.figure.set_size_inches(size[0] * len(titles), size[1])
        panels = list(self.figure.subplots(1, len(titles), squeeze=False)[0])
        for axes, title in zip(panels, titles, strict=True):
            axes.set_title(title)
            axes.spines[["top", "right"]].set_visible(False)
        return panels

    def _check(
        self, name: str, measured: float, expected: float, low: float | None, high: float | None
    ) -> None:
        above = low is None or measured >= low - 1e-15
        below = high is None or measured <= high + 1e-15
        self.checks.append(Check(name, float(measured), expected, low, high, bool(above and below)))
