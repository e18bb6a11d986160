"""The lockstep trainer: play a round of plies, then fit the net and its pruning net to them."""

from collections.abc import Iterable
from dataclasses import fields
from typing import NamedTuple

import numpy as np
import torch

from board.layout import Boards
from tdgammon.engine.judge import Judge
from tdgammon.engine.pruning import Filter
from tdgammon.files import Arrays, under
from tdgammon.learn.fit import Fitter
from tdgammon.learn.lockstep import CpuSearcher, Games, Ply, Samples, Searcher, samples
from tdgammon.learn.run import Metrics
from tdgammon.learn.settings import Settings
from tdgammon.network.model import Architecture, Model, check_bounded
from tdgammon.network.module import Network
lazy from tdgammon.gpu.search import GpuSearcher

SAMPLED_STEPS = 1500  # a young net errs by more than a roll's luck, so cheap backups teach it best
PRUNER_WIDTH = 128


class Recipe(NamedTuple):
    games: int  # that a worker advances together
    plies: int  # in a round, and so the reach of a λ-return
    pruning: Filter
    batches: int  # in a round
    warm_up: int  # steps
    contrast: float  # the weight of an error in the difference between rivals
    memory: int = 0  # the latest pairs, from which batches are drawn. With none, each is used once
    pairs: int = 0  # in a drawn batch


# An expected backup costs 21 sampled ones, so it is kept, and learnt from several times.
# Narrow pruning buys more backups, and does no harm until the net errs less than the pruning.
RECIPES = {
    ("sampled", "cpu"): Recipe(256, 16, Filter(3, 0.06), 4, 30, 2.0),
    ("expected", "cpu"): Recipe(128, 16, Filter(3, 0.05), 16, 30, 4.0, 60_000, 512),
    ("polish", "cpu"): Recipe(256, 8, Filter(5, 0.10), 8, 150, 4.0, 100_000, 1024),
    ("distil", "cpu"): Recipe(1024, 8, Filter(3, 0.08), 16, 30, 4.0, 200_000, 1024),
    ("sampled", "cuda"): Recipe(8192, 8, Filter(8, 0.16), 16, 100, 1.0, 60_000, 4096),
    ("expected", "cuda"): Recipe(8192, 8, Filter(5, 0.10), 48, 100, 3.0, 250_000, 4096),
    ("polish", "cuda"): Recipe(8192, 8, Filter(8, 0.16), 48, 300, 3.0, 250_000, 4096),
}


class DeepTrainer:
    """One worker's games, nets and optimisers."""

    def __init__(
        self, settings: Settings, start: Model | None, state: Arrays, rank: int = 0
    ) -> None:
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)  # dead units' moments decay towards them
        self.settings, self.rank = settings, rank
        self.first_games = RECIPES[_stage(settings, 0), settings.device].games
        self.inherited = start.games if start else 0
        if settings.device == "cuda":
            torch.cuda.set_device(rank % torch.cuda.device_count())
            torch.backends.cuda.matmul.fp32_precision = "tf32"

        network = Network(settings.architecture, settings.seed)
        units = settings.architecture.activation
        pruner = Network(Architecture((PRUNER_WIDTH,), units), settings.seed)
        self.teacher = Judge.of(start) if start and settings.method == "distil" else None
        if start and not state and not self.teacher:
            network.inherit(start, _typical_boards(start, settings.seed))
            if start.pruner:
                pruner.inherit(start.pruner)
        self.fitter = Fitter(network, pruner, torch.device(settings.device))
        self.parts = self.fitter.parts

        state = state or self.first_state(rank)
        self.parts.load_state_dict({k: torch.tensor(state[k]) for k in self.parts.state_dict()})
        self.games = Games(*(state[field.name].copy() for field in fields(Games)))
        remembered = under("memory.", state)
        self.memory = Samples(**remembered) if remembered else None
        self._compile()

    @property
    def stage(self) -> str:
        return _stage(self.settings, self.fitter.steps)

    @property
    def recipe(self) -> Recipe:
        return RECIPES[self.stage, self.settings.device]

    def first_state(self, rank: int) -> Arrays:
        """The nets as they are, with that worker's first games."""
        numbers = self.inherited + rank * self.first_games + np.arange(self.first_games)
        return self._saved_parts() | Games.start(self.settings.seed, numbers).arrays()

    def advance(self, games: int, done: float) -> int:
        settings, recipe, steps = self.settings, self.recipe, self.fitter.steps
        generator = np.random.default_rng([settings.seed, self.inherited, self.rank, steps])
        self.games, searcher = self.games.first(recipe.games), self._searcher()
        plies = [self._play(self.games, searcher, generator) for _ in range(recipe.plies)]
        batches = self._batches(samples(plies, settings.lam, generator), generator)
        for step, batch in enumerate(batches, steps + 1):
            rate = settings.alpha * min(step / recipe.warm_up, 1) * (1 - done)
            self.fitter.fit(batch, step, rate, recipe.contrast)
        return sum(ply.ended for ply in plies)

    def model(self, games: int) -> Model:
        weights, pruner_weights = self.fitter.network.arrays(), self.fitter.pruner.arrays()
        check_bounded(*weights.values(), *pruner_weights.values())
        pruner = Model(self.fitter.pruner.architecture, pruner_weights)
        return Model(self.settings.architecture, weights, self.inherited + games, pruner)

    def metrics(self) -> Metrics:
        judge, pruning = Judge.of(self.model(0)), self.recipe.pruning
        return {"pruning_loss": self.games.pruning_loss(judge, pruning, self.settings.seed)}

    def state(self) -> Arrays:
        remembered = self.memory._asdict() if self.memory else {}
        memory = {f"memory.{name}": array for name, array in remembered.items()}
        return self._saved_parts() | self.games.arrays() | memory

    def close(self) -> None:
        torch.set_flush_denormal(False)

    def _saved_parts(self) -> Arrays:
        return {name: tensor.numpy(force=True) for name, tensor in self.parts.state_dict().items()}

    def _searcher(self) -> Searcher:
        if self.settings.device == "cuda":
            return GpuSearcher(self.fitter.network, self.fitter.pruner, self.recipe.pruning)
        return CpuSearcher(self.teacher or Judge.of(self.model(0)), self.recipe.pruning)

    def _play(self, games: Games, searcher: Searcher, generator: np.random.Generator) -> Ply:
        stride = self.first_games * self.settings.workers
        ply = games.advance(searcher, self.settings.seed, stride, generator)
        if self.teacher:
            return ply._replace(backups=self.teacher.evaluate(ply.boards))
        if self.stage != "sampled":
            return ply._replace(backups=searcher.expect(ply.boards))
        return ply

    def _batches(self, fresh: Samples, generator: np.random.Generator) -> Iterable[Samples]:
        recipe = self.recipe
        if not recipe.memory:
            return fresh.batches(recipe.batches)
        memory = self.memory.followed_by(fresh) if self.memory else fresh
        self.memory = memory.take(slice(-recipe.memory, None))
        shape = recipe.batches, recipe.pairs
        return map(self.memory.take, generator.integers(len(self.memory.rivals), size=shape))

    def _compile(self) -> None:
        """Run the kernels once, before the clock starts."""
        games = Games.start(0, np.arange(2))
        self._play(games, self._searcher(), np.random.default_rng(0))
        self.fitter.encode(games.boards)


def _stage(settings: Settings, steps: int) -> str:
    if settings.method == "lockstep":
        return "sampled" if steps < SAMPLED_STEPS else "expected"
    return "polish" if settings.method == "expected" else "distil"


def _typical_boards(model: Model, seed: int) -> Boards:
    games, generator = Games.start(seed, np.arange(512)), np.random.default_rng(seed)
    searcher = CpuSearcher(Judge.of(model), RECIPES["sampled", "cpu"].pruning)
    return np.concatenate(
        [games.advance(searcher, seed, 512, generator).boards for _ in range(100)]
    )
