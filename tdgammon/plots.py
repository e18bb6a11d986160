"""Pictures of a run."""

import io
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from tdgammon.files import write_whole
from tdgammon.network.model import Model

_UNITS_SHOWN = 24


def save_figure(figure: Figure, path: Path) -> None:
    figure.savefig(content := io.BytesIO(), format="png", dpi=120)
    write_whole(path, content.getvalue())


def plot_learning_curve(points: Sequence[tuple[float, ...]], title: str, path: Path) -> None:
    """Each point is (games trained, estimate, low, high)."""
    games, estimates, lows, highs = np.array(points).T
    figure = Figure(figsize=(7, 4.2))
    figure.subplots_adjust(left=0.09, right=0.97, bottom=0.12, top=0.92)
    axes = figure.subplots()
    axes.fill_between(games, lows, highs, alpha=0.25, linewidth=0, label="95% interval")
    axes.plot(games, estimates, marker="o", markersize=4)
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.set_xlabel("Games of self-play")
    axes.set_title(title, parse_math=False)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.25)
    axes.legend(frameon=False, loc="center right")
    save_figure(figure, path)


def plot_hidden_units(model: Model, path: Path) -> None:
    """The first layer's weights on the points, for the units that the next layer heeds most."""
    weights = model.weights["layers.0.weight"]
    above = model.weights.get("layers.1.weight", np.eye(len(weights)))  # or the outputs themselves
    heeded = np.linalg.norm(above, axis=0) * np.linalg.norm(weights, axis=1)
    units = np.argsort(-heeded)[:_UNITS_SHOWN]
    limit = float(np.quantile(np.abs(weights[units, :192]), 0.99))
    rows = math.ceil(len(units) / 4)
    figure = Figure(figsize=(11, 1.6 + 1.2 * rows))
    top, bottom = 1 - 1 / figure.get_figheight(), 0.35 / figure.get_figheight()
    grid = figure.add_gridspec(rows, 4, left=0.03, right=0.91, top=top, bottom=bottom, hspace=0.6)
    for index, unit in enumerate(units):
        own, other = weights[unit, :192].reshape(2, 24, 4).transpose(0, 2, 1)
        axes = figure.add_subplot(grid[index])
        # Both sides over the same points, with their first checkers at the middle.
        picture = np.vstack([other[::-1, ::-1], own])
        image = axes.imshow(picture, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto")
        axes.axhline(3.5, color="black", linewidth=0.8)
        axes.set_xticks([0, 5, 11, 17, 23], ["1", "6", "12", "18", "24"], fontsize=7)
        axes.set_yticks([])
        axes.set_title(f"Unit {unit}", fontsize=9, y=1, pad=3)
    figure.colorbar(image, figure.add_axes((0.93, bottom, 0.015, top - bottom)))
    near, far = (
        ("White", "Black") if model.architecture.fixed_colours else ("the mover", "the opponent")
    )
    figure.suptitle(
        f"Hidden units' weights on {near}'s points 1 to 24\nAway from the middle line: the first,"
        f" second, third and further checkers of {near} (below) and {far} (above)",
        fontsize=11,
    )
    save_figure(figure, path)
