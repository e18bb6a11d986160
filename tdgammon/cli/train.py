"""`tdgammon train`."""

import json
import os
import re
import shlex
import signal
import time
from contextlib import nullcontext
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option
lazy from tqdm import tqdm

from tdgammon.cli.options import AsJson
lazy from tdgammon.arena.duel import Score, duel
lazy from tdgammon.arena.players import Pubeval
lazy from tdgammon.cli.show import announce_compiling, program
lazy from tdgammon.engine.engine import Engine
lazy from tdgammon.learn import training
lazy from tdgammon.learn.ranks import follow
lazy from tdgammon.learn.run import Metrics, Progress, Run
lazy from tdgammon.learn.settings import from_preset
lazy from tdgammon.learn.tensorboard import check_installed, logging_to
lazy from tdgammon.network.model import Model
lazy from tdgammon.plots import plot_hidden_units, plot_learning_curve
lazy from tdgammon.weights import find_model


def train(
    preset: Annotated[
        str | None,
        Option(help="classic (the default), tesauro, deep, polish or distil. Flags override it."),
    ] = None,
    games: Annotated[int | None, Option(help="Train for this many games.")] = None,
    minutes: Annotated[float | None, Option(help="Train for this long instead.")] = None,
    hidden: Annotated[
        str | None, Option(help="Hidden layers' widths, such as 80,40; or 0.")
    ] = None,
    alpha: Annotated[float | None, Option(help="The learning rate.")] = None,
    lam: Annotated[float | None, Option("--lambda", help="λ, from 0 to 1.")] = None,
    seed: Annotated[int | None, Option(help="For the dice and the first weights.")] = None,
    workers: Annotated[int | None, Option(help="How many cores to use.")] = None,
    device: Annotated[str | None, Option(help="cpu, or cuda for deep and polish.")] = None,
    start: Annotated[str | None, Option("--from", help="Continue this model.")] = None,
    out: Annotated[Path | None, Option(help="A new run folder. By default, under runs/.")] = None,
    resume: Annotated[Path | None, Option(help="Carry on with this run folder.")] = None,
    tensorboard: Annotated[
        bool, Option("--tensorboard", help="Also log each checkpoint for TensorBoard.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Train a net by self-play."""
    if "TORCHELASTIC_RUN_ID" in os.environ:
        if int(os.environ["RANK"]) > 0:
            follow()
            return
        workers = workers if resume else int(os.environ["WORLD_SIZE"])
    if tensorboard:
        check_installed()
    flags: dict[str, Any] = {"games": games, "minutes": minutes, "alpha": alpha, "lam": lam}
    flags |= {"seed": seed, "workers": workers, "device": device, "hidden": _widths(hidden)}
    if resume is None:
        run = _new_run(preset or "classic", flags, start, out)
    elif any(flag is not None for flag in (preset, start, out, *flags.values())):
        raise ValueError("a resumed run keeps its settings: to change them, start --from its model")
    else:
        run = Run.open(resume)

    announce_compiling()
    logging = logging_to(run.folder) if tensorboard else nullcontext(lambda _: None)
    with logging as log, _Monitor(run) as monitor:
        progress = training.train(run, monitor.rate, monitor.watch, log)
    _report(run, progress, as_json)


def _widths(hidden: str | None) -> tuple[int, ...] | None:
    if hidden is None:
        return None
    if not re.fullmatch(r"\s*\d{1,9}(\s*[, ]\s*\d{1,9})*\s*", hidden):
        raise ValueError(f"--hidden takes widths such as 80 or 80,40, not {hidden!r}")
    widths = tuple(map(int, re.findall(r"\d+", hidden)))
    return () if widths == (0,) else widths


def _new_run(preset: str, flags: dict[str, Any], start: str | None, out: Path | None) -> Run:
    model = Model.load(find_model(start)) if start is not None else None
    if model and flags["hidden"] is None:
        flags["hidden"] = model.architecture.hidden
    settings = from_preset(preset, **flags)
    settings = settings.continuing(model.architecture if model else None)
    training.check_machine(settings)
    name = f"runs/{settings.preset}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = (Path(f"{name}-{n}" if n else name) for n in count())
    return Run.create(out or next(path for path in names if not path.exists()), settings, model)


class _Monitor:
    """The progress bar, the checkpoints' ratings, and Ctrl-C."""

    def __init__(self, run: Run) -> None:
        self.run, self.interrupted, self.strength = run, False, ""
        self.bar: tqdm[Any] | None = None
        self.rated_at = self._effort(run.load()[0])

    def __enter__(self) -> _Monitor:
        self.handlers = {s: signal.signal(s, self._stop) for s in (signal.SIGINT, signal.SIGTERM)}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self.handlers.items():
            signal.signal(number, handler)
        if self.bar is not None:
            self.bar.close()

    def _stop(self, number: int, _frame: object) -> None:
        self.interrupted = True
        signal.signal(number, signal.SIG_DFL)  # a second one does not wait

    def watch(self, progress: Progress) -> bool:
        settings = self.run.settings
        done = min(settings.progress(progress.games, progress.seconds), 1)
        if self.bar is None:
            layout = "{desc} {percentage:3.0f}%|{bar}| {remaining} left{postfix}"
            name = str(settings.architecture)
            self.bar = tqdm(desc=name, total=1, initial=done, bar_format=layout, mininterval=0.5)
        speed = f"{progress.games:,} games, {progress.games_per_second:,.0f}/s"
        self.bar.set_postfix_str(speed + self.strength, refresh=False)
        self.bar.update(done - self.bar.n)
        return not self.interrupted

    def rate(self, model: Model, progress: Progress) -> Metrics:
        """Play pubeval, for a small share of the time that the learning took."""
        engine, effort = Engine(model, plies=0), self._effort(progress)
        if progress.is_finished:
            games = min(effort // (5 * engine.cost), 20_000)
        else:
            games = min((effort - self.rated_at) // (10 * engine.cost), 4_000)
        score = duel(engine, Pubeval(), max(games, 100), seed=self.run.settings.seed)
        self.rated_at, self.strength = effort, f", pubeval {score.points_per_game:+.2f}"
        return {"pubeval": asdict(score)}

    def _effort(self, progress: Progress) -> int:
        """In games. Expected updates play few, so a timed run counts a quick trainer's instead."""
        return progress.games if self.run.settings.games else int(1500 * progress.learning_seconds)


def _report(run: Run, progress: Progress, as_json: bool) -> None:
    rows = [row for row in run.metrics() if "pubeval" in row]  # a script may train without ratings
    scores = {row["games"]: Score(**row["pubeval"]) for row in rows}
    if scores:
        curve = [(games, *score.estimate) for games, score in scores.items()]
        plot_learning_curve(curve, "Points a game against pubeval", run.folder / "curve.png")
    plot_hidden_units(Model.load(run.model_path), run.folder / "hidden.png")
    score = scores[max(scores)] if scores else None
    folder, model = shlex.quote(str(run.folder)), shlex.quote(str(run.model_path))
    if as_json:
        result = {
            "model": str(run.model_path),
            "games": progress.games,
            "games_per_second": progress.games_per_second,
            "finished": progress.is_finished,
            "pubeval": score and asdict(score),
        }
        print(json.dumps(result))
    elif progress.is_finished:
        print(f"Trained on {progress.games:,} games, at {progress.games_per_second:,.0f} a second.")
        print(f"Model:    {run.model_path}")
        if score:
            print(f"Strength: {score} points a game against pubeval, over {score.games:,} at 0-ply")
        print(f"Play it:  {program()} play --model {model}")
    else:
        print(
            f"Saved after {progress.games:,} games. Carry on: {program()} train --resume {folder}"
        )
    if not progress.is_finished:
        raise Exit(130)
