"""Pictures that several experiments share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.ticker import ScalarFormatter

from tdgammon.chapter.interaction import Step, Table
from tdgammon.chapter.tasks.grids import Grid

ARROWS = "↑→↓←"


def draw_cells(
    axes: Any, shades: Table, labels: Mapping[tuple[int, int], str], colours: Any
) -> None:
    """A grid, in which a cell with the shade NaN is wall."""
    axes.pcolormesh(np.ma.masked_invalid(shades), cmap=colours, edgecolors="white", linewidth=1.5)
    axes.set(aspect="equal", xticks=[], yticks=[], facecolor="0.25", ylim=(len(shades), 0))
    axes.spines[:].set_visible(False)
    for (row, column), label in labels.items():
        axes.text(column + 0.5, row + 0.5, label, ha="center", va="center")


def draw_values(axes: Any, values: Table, labels: Mapping[tuple[int, int], str]) -> None:
    light = ListedColormap(np.linspace((0.95, 0.97, 1), (0.42, 0.68, 0.9), 64))
    draw_cells(axes, values, labels, light)


def best_arrows(q: Table) -> str:
    return "".join(arrow for arrow, value in zip(ARROWS, q, strict=True) if value > q.max() - 1e-9)


def draw_paths(axes: Any, grid: Grid, paths: Mapping[str, Sequence[Step]]) -> None:
    rows, columns = grid.shape
    shades = np.zeros(grid.shape)
    for cell in grid.cliff:
        shades[cell] = np.nan
    labels = {divmod(grid.starts[0], columns): "S"} | dict.fromkeys(grid.goals, "G")
    draw_values(axes, shades, labels)
    if grid.wind:
        axes.set_xticks(np.arange(columns) + 0.5, grid.wind)
        axes.set_xlabel("Wind, northwards")
    if grid.cliff:
        style = {"color": "white", "backgroundcolor": "0.25", "ha": "center", "va": "center"}
        axes.text(columns / 2, rows - 0.5, "The cliff", **style)
    for offset, (name, steps) in zip((0.3, 0.7), paths.items(), strict=True):
        row, column = np.divmod([steps[0].x, *(step.y for step in steps)], columns)
        outcome = f"{len(steps)} steps" if steps[-1].terminal else "loops"
        axes.plot(column + offset, row + offset, linewidth=2.5, label=f"{name}: {outcome}")
    axes.legend(frameon=False, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.16))


def draw_curves(axes: Any, curves: Mapping[str, Table], ylabel: str, smooth: int = 10) -> None:
    """Each curve is (runs, episodes), and is drawn as a moving mean."""
    for name, runs in curves.items():
        window = min(smooth, runs.shape[1])
        mean = np.convolve(runs.mean(axis=0), np.ones(window) / window, "valid")
        axes.plot(np.arange(len(mean)) + window, mean, label=name)
    axes.set(xlabel="Episode", ylabel=f"{ylabel}, mean of {len(runs)} runs")
    axes.legend(frameon=False)


def draw_scores(axes: Any, scores: Mapping[str, Sequence[float]], optima: Sequence[float]) -> None:
    """A dot for each run, beside the best possible score."""
    for x, (runs, optimum) in enumerate(zip(scores.values(), optima, strict=True)):
        axes.hlines(optimum, x - 0.35, x + 0.35, color="0.4", label=None if x else "Optimum")
        spread = np.linspace(-0.3, 0.3, len(runs) + 2)[1:-1]
        axes.plot(x + spread, runs, "o", color="C0", markersize=5, label=None if x else "One run")
    axes.set_yscale("log")
    axes.set_yticks([4, 5, 7, 10, 20, 50, 100])
    axes.yaxis.set_major_formatter(ScalarFormatter())
    axes.minorticks_off()
    axes.set(ylabel="Greedy steps to the goal (100: never)", ylim=(3.6, 115))
    axes.set_xticks(range(len(scores)), list(scores))
    axes.legend(frameon=False, loc="center left")
