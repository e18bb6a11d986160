"""The lockstep trainer: play a round of plies, then fit the net and its pruning net to them."""

from collections.abc import Iterable
from dataclasses import fields
from functools import partial
from itertools import batched
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from board.encoding import UNITS
from board.layout import Boards, Floats, Ints
from tdgammon.engine.bearoff import database
from tdgammon.engine.judge import Judge
from tdgammon.engine.pruning import Filter
from tdgammon.engine.search import Filters
from tdgammon.files import Arrays, under
from tdgammon.learn.lockstep import Games, Ply, Samples, samples
from tdgammon.learn.run import Metrics
from tdgammon.learn.settings import Settings
from tdgammon.learn.soap import Soap
from tdgammon.network.forward import pack
from tdgammon.network.model import Architecture, Model, check_bounded
from tdgammon.network.module import Network

PLIES_A_ROUND = 8
# A cost on the units that are active for more than their share: the fewer, the faster the play.
SPARSITY, BUSY = 2e-5, 0.12
PRUNER = Architecture((128,), "relu")
PRUNER_RATE = 6.0  # times the main net's, as its targets are free of noise


class Recipe(NamedTuple):
    games: int  # that a worker advances together
    filters: Filters
    batches: int  # in a round
    warm_up: int  # steps
    contrast: float  # the weight of an error in the difference between rivals


RECIPES = {
    "lockstep": Recipe(1024, Filters.at_0_ply(Filter(4, 0.08)), 4, 30, 1.0),
    "expected": Recipe(256, Filters.at_0_ply(Filter(5, 0.10)), 16, 300, 3.0),
}
# An expected backup costs 21 sampled ones, so it is kept, and learnt from several times.
MEMORY_PAIRS, REPLAYED_PAIRS = 50_000, 512


class DeepTrainer:
    """One worker's games, nets and optimisers."""

    def __init__(
        self, settings: Settings, start: Model | None, state: Arrays, rank: int = 0
    ) -> None:
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)  # dead units' moments decay towards them
        self.settings, self.recipe, self.rank = settings, RECIPES[settings.method], rank
        self.inherited = start.games if start else 0
        on_gpu = settings.device == "cuda"
        self.device = torch.device(f"cuda:{rank % torch.cuda.device_count()}" if on_gpu else "cpu")
        self.mixed = torch.autocast(self.device.type, torch.bfloat16, _has_bf16(self.device))

        self.network = Network(settings.architecture, settings.seed)
        self.pruner = Network(PRUNER, settings.seed)
        if start and not state:
            self.network.inherit(start, _typical_boards(start, settings.seed))
            if start.pruner:
                self.pruner.inherit(start.pruner)
        self.optimiser, self.pruner_optimiser = (
            Soap(self.network.linears),
            Soap(self.pruner.linears),
        )
        self.parts = nn.ModuleList(
            [self.network, self.pruner, self.optimiser, self.pruner_optimiser]
        )

        state = state or self.first_state(rank)
        self.parts.load_state_dict({k: torch.tensor(state[k]) for k in self.parts.state_dict()})
        self.parts.to(self.device)
        self.games = Games(*(state[field.name].copy() for field in fields(Games)))
        remembered = under("memory.", state)
        self.memory = Samples(**remembered) if remembered else None
        self._compile()

    def first_state(self, rank: int) -> Arrays:
        """The nets as they are, with that worker's first games."""
        numbers = self.inherited + rank * self.recipe.games + np.arange(self.recipe.games)
        return self._saved_parts() | Games.start(self.settings.seed, numbers).arrays()

    def advance(self, games: int, done: float) -> int:
        settings, steps = self.settings, int(self.optimiser.steps)
        generator = np.random.default_rng([settings.seed, self.inherited, self.rank, steps])
        judge = self._judge()
        plies = [self._play(self.games, judge, generator) for _ in range(PLIES_A_ROUND)]
        batches = self._batches(samples(plies, settings.lam, generator), generator)
        for step, batch in enumerate(batches, steps + 1):
            rate = settings.alpha * min(step / self.recipe.warm_up, 1) * (1 - done)
            self._learn(batch, rate, with_pruner=step % 2 == 0)
        return sum(ply.ended for ply in plies)

    def model(self, games: int) -> Model:
        weights, pruner_weights = self.network.arrays(), self.pruner.arrays()
        check_bounded(*weights.values(), *pruner_weights.values())
        pruner = Model(PRUNER, pruner_weights)
        return Model(self.settings.architecture, weights, self.inherited + games, pruner)

    def metrics(self) -> Metrics:
        judge, filters = self._judge(), self.recipe.filters
        return {"pruning_loss": self.games.pruning_loss(judge, filters, self.settings.seed)}

    def state(self) -> Arrays:
        remembered = self.memory._asdict() if self.memory else {}
        memory = {f"memory.{name}": array for name, array in remembered.items()}
        return self._saved_parts() | self.games.arrays() | memory

    def close(self) -> None:
        torch.set_flush_denormal(False)

    def _saved_parts(self) -> Arrays:
        return {name: tensor.numpy(force=True) for name, tensor in self.parts.state_dict().items()}

    def _play(self, games: Games, judge: Judge, generator: np.random.Generator) -> Ply:
        settings, filters = self.settings, self.recipe.filters
        stride = self.recipe.games * settings.workers
        ply = games.advance(judge, filters, settings.seed, stride, generator)
        return ply.expected(judge, filters) if settings.method == "expected" else ply

    def _batches(self, fresh: Samples, generator: np.random.Generator) -> Iterable[Samples]:
        if self.settings.method != "expected":
            return fresh.batches(self.recipe.batches)
        memory = self.memory.followed_by(fresh) if self.memory else fresh
        self.memory = memory.take(slice(-MEMORY_PAIRS, None))
        shape = self.recipe.batches, REPLAYED_PAIRS
        return map(self.memory.take, generator.integers(len(self.memory.rivals), size=shape))

    def _learn(self, batch: Samples, rate: float, with_pruner: bool) -> None:
        inputs = self.network.encode(np.concatenate(batch.boards.swapaxes(0, 1)))
        returns, backups = (self._sides(targets) for targets in (batch.returns, batch.backups))
        rivals = torch.from_numpy(batch.rivals).to(self.device)
        contrast = self.recipe.contrast * rivals
        with self.mixed:
            hidden = self.network.hidden(inputs)
            logits = self.network.head(hidden[-1]).view_as(returns)
        activity = sum(layer.sum(dim=0).float() @ _are_busy(layer) for layer in hidden)
        loss = _loss(logits, returns, backups, contrast) + SPARSITY * activity
        self._step(self.optimiser, loss / len(rivals), rate)
        if with_pruner:
            chances = logits.detach().sigmoid()
            with self.mixed:
                guesses = self.pruner.head(self.pruner.hidden(inputs[:, :UNITS])[-1])
            loss = _loss(guesses.view_as(chances), chances, chances, contrast)
            self._step(self.pruner_optimiser, loss / len(rivals), PRUNER_RATE * rate)

    def _sides(self, targets: Floats) -> Tensor:
        return torch.from_numpy(targets).to(self.device).transpose(0, 1).contiguous()

    def _step(self, optimiser: Soap, loss: Tensor, rate: float) -> None:
        if not loss.isfinite():
            raise FloatingPointError("the loss is no longer finite")
        parts = torch.autograd.grad(
            loss, [p for layer in optimiser.layers for p in layer.parameters()]
        )
        with self.mixed:
            optimiser.step(map(torch.column_stack, batched(parts, 2, strict=True)), rate)

    def _judge(self) -> Judge:
        if self.device.type == "cpu":
            return Judge.of(self.model(0))
        pruner = pack(Model(PRUNER, self.pruner.arrays()))
        return Judge(partial(predict_with_torch, self.network), pruner, database())

    def _compile(self) -> None:
        """Run every kernel once, before the clock starts."""
        games = Games.start(0, np.arange(2))
        self._play(games, self._judge(), np.random.default_rng(0))
        self.network.encode(games.boards)


def _typical_boards(model: Model, seed: int) -> Boards:
    games, judge = Games.start(seed, np.arange(512)), Judge.of(model)
    filters, generator = RECIPES["lockstep"].filters, np.random.default_rng(seed)
    plies = (games.advance(judge, filters, seed, 512, generator) for _ in range(100))
    return np.concatenate([ply.boards for ply in plies])


def _loss(logits: Tensor, returns: Tensor, backups: Tensor, contrast: Tensor) -> Tensor:
    """Cross-entropy on tensors shaped (2, n, 5). Errors that rivals do not share count more."""
    errors = logits.detach().sigmoid() - backups
    targets = returns - contrast[:, None] * (errors - errors.flip(0))
    return binary_cross_entropy_with_logits(logits, targets, reduction="sum")


def _are_busy(layer: Tensor) -> Tensor:
    return ((layer[:512] > 0).float().mean(dim=0) > BUSY).float()


@torch.no_grad()
def predict_with_torch(network: Network, boards: Boards, wanted: Ints, chances: Floats) -> None:
    chances[wanted] = network(network.encode(boards[wanted])).numpy(force=True)


def _has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
