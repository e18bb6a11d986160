"""The training loop that every trainer shares: advance, checkpoint, save, resume."""

import math
import os
import time
from collections.abc import Callable
from contextlib import closing
from importlib.util import find_spec
from typing import Protocol

import numpy as np
lazy import torch

from board.position import Position
from tdgammon.engine.judge import Judge
from tdgammon.files import Arrays
from tdgammon.learn.run import CHECKPOINTS, Metrics, Progress, Run
from tdgammon.learn.settings import Settings
from tdgammon.network.model import Model
from tdgammon.network.outputs import WIN
lazy from tdgammon.learn.classic import ClassicTrainer
lazy from tdgammon.learn.ranks import lead

SAVE_SECONDS = 60


class Trainer(Protocol):
    def advance(self, games: int, done: float) -> int:
        """Learn for a fraction of a second, `done` of the way in, and return the games added."""

    def model(self, games: int) -> Model: ...

    def metrics(self) -> Metrics: ...

    def state(self) -> Arrays:
        """All that the trainer needs to carry on as if it had never stopped."""

    def close(self) -> None: ...


def check_machine(settings: Settings) -> None:
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise ValueError("--device cuda needs a GPU, and PyTorch finds none")
    if settings.device == "cuda" and not find_spec("numba_cuda_mlir"):
        raise ValueError(
            '--device cuda needs one more package: pip install "numba-cuda-mlir[cu13]"'
        )
    if "TORCHELASTIC_RUN_ID" in os.environ:
        ranks = int(os.environ["WORLD_SIZE"])
        if settings.method == "traces" or settings.workers != ranks:
            raise ValueError(
                f"under torchrun, a run must be deep, polish or distil, on {ranks} workers"
            )


def train(
    run: Run,
    rate: Callable[[Model, Progress], Metrics] = lambda *_: {},
    watch: Callable[[Progress], bool] = lambda _: True,
    log: Callable[[Metrics], None] = lambda _: None,
) -> Progress:
    """Train until the run is done, or until `watch` returns false. `rate` judges checkpoints."""
    settings = run.settings
    with run.claim():
        progress, state = run.load()
        if progress.is_finished:
            return progress
        check_machine(settings)
        make = ClassicTrainer if settings.method == "traces" else lead
        trainer: Trainer = make(settings, run.start(), state)
        with closing(trainer):
            try:
                _loop(run, trainer, progress, rate, watch, log)
            except FloatingPointError as error:
                raise FloatingPointError(
                    f"training diverged after {progress.games:,} games: {error}."
                    f" Start a new run with a smaller --alpha than {settings.alpha:g}"
                ) from None
        return progress


def _loop(
    run: Run,
    trainer: Trainer,
    progress: Progress,
    rate: Callable[[Model, Progress], Metrics],
    watch: Callable[[Progress], bool],
    log: Callable[[Metrics], None],
) -> None:
    origin, saved = time.perf_counter() - progress.seconds, progress.seconds
    done, go_on = run.settings.progress(progress.games, progress.seconds), True
    while go_on and not progress.is_finished:
        started = time.perf_counter()
        progress.games += trainer.advance(progress.games, min(done, 1))
        progress.games = min(progress.games, run.settings.games or progress.games)
        now = time.perf_counter()
        progress.learning_seconds += now - started
        progress.seconds = now - origin
        done, go_on = run.settings.progress(progress.games, progress.seconds), watch(progress)
        due = int(CHECKPOINTS * math.sqrt(min(done, 1)))
        if due > progress.checkpoints or not go_on or progress.seconds > saved + SAVE_SECONDS:
            model = trainer.model(progress.games)
            _check_alive(model)
            if due > progress.checkpoints:
                progress.checkpoints = due
                row = {
                    "games": model.games,
                    "seconds": progress.seconds,
                    "games_per_second": progress.games_per_second,
                }
                row |= trainer.metrics() | rate(model, progress)
                run.add_checkpoint(model, row)
                log(row)
            run.save(progress, model, trainer.state())
            saved = progress.seconds


def _check_alive(model: Model) -> None:
    """Sigmoids that diverge seldom overflow. They saturate, and then never learn again."""
    win = Judge.of(model, bearoff=False).evaluate(Position.start().board[np.newaxis])[0, WIN]
    if not 1e-5 < win < 1 - 1e-5:
        raise FloatingPointError("the outputs are stuck at 0 or 1")
