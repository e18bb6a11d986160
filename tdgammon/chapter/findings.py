"""Tesauro's findings, rerun: the `tesauro` preset, with one thing changed at a time."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from tdgammon.arena.duel import Score
from tdgammon.arena.entrants import rate
from tdgammon.engine.engine import Engine
from tdgammon.learn.run import Run
from tdgammon.learn.settings import PRESETS, Settings, from_preset
from tdgammon.learn.training import train
from tdgammon.plots import save_figure

HIDDEN_UNITS = 0, 10, 20, 40, 80
LAMBDAS = 0.0, 0.3, 0.5, 0.7, 0.9, 1.0
PLIES = 0, 1, 2
USUAL = PRESETS["tesauro"].architecture.hidden[0], PRESETS["tesauro"].lam
VARIANTS = list(
    dict.fromkeys([*((n, USUAL[1]) for n in HIDDEN_UNITS[::-1]), *((USUAL[0], x) for x in LAMBDAS)])
)

type Variant = tuple[int, float]  # hidden units, λ


@dataclass(frozen=True)
class Finding:
    name: str
    label: str
    scores: dict[float, Score]  # against pubeval


def train_variants(
    folder: Path, games: int, seed: int, report: Callable[[int], object]
) -> dict[Variant, Run]:
    """A run to a core. Those already in `folder` are carried on. `report` gets the games so far."""
    runs = {
        (hidden, lam): _run(
            folder / f"hidden-{hidden}-lambda-{lam:g}",
            from_preset(
                "tesauro", (hidden,) if hidden else (), **_rates(lam), games=games, seed=seed
            ),
        )
        for hidden, lam in VARIANTS
    }
    played, stop = dict.fromkeys(runs, 0), threading.Event()

    def finish(variant: Variant) -> None:
        def watch(games: int) -> bool:
            played[variant] = games
            report(sum(played.values()))
            return not stop.is_set()

        watch(train(runs[variant], watch=lambda progress: watch(progress.games)).games)

    pool = ThreadPoolExecutor(os.process_cpu_count())
    try:
        list(pool.map(finish, runs))
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    return runs


def measure(runs: dict[Variant, Run], games: int, seed: int) -> list[Finding]:
    """The nets play alone, without the bear-off database."""

    def score(model: Path, plies: int = 0) -> Score:
        # A searching player's games are dear, but with the luck taken out far fewer are needed.
        sample = max(games // 20, 2) if plies else games
        return rate(Engine(model, plies, bearoff=False), "pubeval", sample, seed=seed)

    (hidden, lam), usual = USUAL, runs[USUAL]
    final = {variant: score(run.model_path) for variant, run in runs.items()}
    checkpoints = list(Run.checkpoints_in(usual.folder).items())[::-2][::-1]
    return [
        Finding("hidden", "Hidden units", {n: final[n, lam] for n in HIDDEN_UNITS}),
        Finding("lambda", "λ (α is smaller above 0.7)", {x: final[hidden, x] for x in LAMBDAS}),
        Finding("games", "Games of self-play", {n: score(path) for n, path in checkpoints}),
        Finding("plies", "Search depth, in plies", {n: score(usual.model_path, n) for n in PLIES}),
    ]


def draw(findings: list[Finding], games: int, path: Path) -> None:
    figure = Figure(figsize=(9, 6.5), layout="constrained")
    for finding, axes in zip(findings, figure.subplots(2, 2).flat, strict=True):
        xs, scores = list(finding.scores), finding.scores.values()
        margins = [score.margin for score in scores]
        axes.errorbar(xs, [s.points_per_game for s in scores], margins, marker="o", capsize=3)
        axes.axhline(0, color="grey", linewidth=0.8)
        axes.set_xlabel(finding.label)
        axes.grid(alpha=0.25)
        if finding.name == "games":
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        else:
            axes.set_xticks(xs)
    figure.supylabel("Points a game against pubeval, with 95% intervals", fontsize=11)
    figure.suptitle(
        f"Tesauro's findings, one run each: {USUAL[0]} hidden units, λ = {USUAL[1]},"
        f" {games:,} games and 0-ply unless varied",
        fontsize=11,
    )
    save_figure(figure, path)


def _rates(lam: float) -> dict[str, float]:
    """A trace adds up about 1 / (1 - λ) gradients, so above the usual λ, α shrinks in step."""
    share = min(max(1 - lam, 0.03) / (1 - USUAL[1]), 1)
    return {"lam": lam, "alpha": round(PRESETS["tesauro"].alpha * share, 3)}


def _run(folder: Path, settings: Settings) -> Run:
    run = Run.open(folder) if folder.exists() else Run.create(folder, settings)
    if run.settings != settings:
        raise ValueError(f"{folder} was trained with other settings: choose another --out")
    return run
