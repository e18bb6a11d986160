"""The lockstep trainer: play a round of plies, then fit the net and its pruning net to them."""

from dataclasses import fields
from functools import partial
from itertools import batched

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from board.encoding import UNITS
from board.layout import Boards, Floats, Ints
from tdgammon.engine.bearoff import database
from tdgammon.engine.judge import Judge
from tdgammon.files import Arrays
from tdgammon.learn.lockstep import Games, Samples, samples
from tdgammon.learn.run import Metrics
from tdgammon.learn.settings import Settings
from tdgammon.learn.soap import Soap
from tdgammon.network.forward import pack
from tdgammon.network.model import Architecture, Model, check_bounded
from tdgammon.network.module import Network

GAMES_A_WORKER = 1024
PLIES_A_ROUND = 8
BATCHES_A_ROUND = 4
WARM_UP_STEPS = 30
CONTRAST = 1.0  # the weight of an error in the difference between rivals
# A cost on the units that are active for more than their share: the fewer, the faster the play.
SPARSITY, BUSY = 2e-5, 0.12
PRUNER = Architecture((128,), "relu")
PRUNER_RATE = 6.0  # times the main net's, as its targets are free of noise


class DeepTrainer:
    """One worker's games, nets and optimisers."""

    def __init__(
        self, settings: Settings, start: Model | None, state: Arrays, rank: int = 0
    ) -> None:
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)  # dead units' moments decay towards them
        self.settings, self.rank = settings, rank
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
        self._compile()

    def first_state(self, rank: int) -> Arrays:
        """The nets as they are, with that worker's first games."""
        numbers = self.inherited + rank * GAMES_A_WORKER + np.arange(GAMES_A_WORKER)
        return self._saved_parts() | Games.start(self.settings.seed, numbers).arrays()

    def advance(self, games: int, done: float) -> int:
        settings, steps = self.settings, int(self.optimiser.steps)
        generator = np.random.default_rng([settings.seed, self.inherited, self.rank, steps])
        judge, stride = self._judge(), GAMES_A_WORKER * settings.workers
        plies = [
            self.games.advance(judge, settings.seed, stride, generator)
            for _ in range(PLIES_A_ROUND)
        ]
        batches = samples(plies, settings.lam, generator).batches(BATCHES_A_ROUND)
        for step, batch in enumerate(batches, steps + 1):
            rate = settings.alpha * min(step / WARM_UP_STEPS, 1) * (1 - done)
            self._learn(batch, rate, with_pruner=step % 2 == 0)
        return sum(ply.ended for ply in plies)

    def model(self, games: int) -> Model:
        weights, pruner_weights = self.network.arrays(), self.pruner.arrays()
        check_bounded(*weights.values(), *pruner_weights.values())
        pruner = Model(PRUNER, pruner_weights)
        return Model(self.settings.architecture, weights, self.inherited + games, pruner)

    def metrics(self) -> Metrics:
        return {"pruning_loss": self.games.pruning_loss(self._judge(), self.settings.seed)}

    def state(self) -> Arrays:
        return self._saved_parts() | self.games.arrays()

    def close(self) -> None:
        torch.set_flush_denormal(False)

    def _saved_parts(self) -> Arrays:
        return {name: tensor.numpy(force=True) for name, tensor in self.parts.state_dict().items()}

    def _learn(self, batch: Samples, rate: float, with_pruner: bool) -> None:
        inputs = self.network.encode(np.concatenate(batch.boards.swapaxes(0, 1)))
        returns, backups = (self._sides(targets) for targets in (batch.returns, batch.backups))
        rivals = torch.from_numpy(batch.rivals).to(self.device)
        with self.mixed:
            hidden = self.network.hidden(inputs)
            logits = self.network.head(hidden[-1]).view_as(returns)
        activity = sum(layer.sum(dim=0).float() @ _are_busy(layer) for layer in hidden)
        loss = _loss(logits, returns, backups, rivals) + SPARSITY * activity
        self._step(self.optimiser, loss / len(rivals), rate)
        if with_pruner:
            chances = logits.detach().sigmoid()
            with self.mixed:
                guesses = self.pruner.head(self.pruner.hidden(inputs[:, :UNITS])[-1])
            loss = _loss(guesses.view_as(chances), chances, chances, rivals)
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
        games.advance(self._judge(), 0, 2, np.random.default_rng(0))
        self.network.encode(games.boards)


def _typical_boards(model: Model, seed: int) -> Boards:
    games, judge = Games.start(seed, np.arange(GAMES_A_WORKER // 2)), Judge.of(model)
    generator = np.random.default_rng(seed)
    return np.concatenate([games.advance(judge, seed, 512, generator).boards for _ in range(100)])


def _loss(logits: Tensor, returns: Tensor, backups: Tensor, rivals: Tensor) -> Tensor:
    """Cross-entropy on tensors shaped (2, n, 5). Errors that rivals do not share count more."""
    errors = logits.detach().sigmoid() - backups
    targets = returns - CONTRAST * rivals[:, None] * (errors - errors.flip(0))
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
