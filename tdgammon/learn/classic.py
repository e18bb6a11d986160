"""The trainer with traces. Each worker learns on its own copy, and the copies are merged."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
lazy import torch

from tdgammon.files import Arrays
from tdgammon.learn import fused
from tdgammon.learn.run import Metrics
from tdgammon.learn.settings import Settings
from tdgammon.network.forward import pack, unpack
from tdgammon.network.model import Model, check_bounded
lazy from tdgammon.learn import self_play
lazy from tdgammon.learn.td_lambda import TDLambda
lazy from tdgammon.network.module import Network

MOST_MOMENTUM = 0.8  # more is unstable


class FusedWorker:
    def __init__(self, model: Model) -> None:
        self.net = pack(model)
        self.workspace = fused.new_workspace(self.net)
        self.weights = unpack(self.net, model.architecture)

    def play(self, seed: int, first: int, stop: int, alpha: float, lam: float) -> None:
        fused.play_games(self.net, self.workspace, seed, first, stop, alpha, lam)


class AutogradWorker:
    def __init__(self, model: Model) -> None:
        torch.set_num_threads(1)
        self.network = Network.from_model(model)
        self.weights = {name: value.numpy() for name, value in self.network.state_dict().items()}

    def play(self, seed: int, first: int, stop: int, alpha: float, lam: float) -> None:
        learner = TDLambda(self.network, alpha, lam)
        for game in range(first, stop):
            self_play.play_game(self.network, learner, seed, game)


class ClassicTrainer:
    """With one worker this is plain online TD(λ).

    With n, adding up their changes would overshoot n times wherever they agree, and averaging
    would learn no faster than one. So the copies are averaged, and then set out `ahead` of that
    average with momentum 1 - 1/n, which over a few merges amounts to the sum.
    """

    def __init__(self, settings: Settings, start: Model | None, state: Arrays) -> None:
        self.settings, self.inherited = settings, start.games if start else 0
        model = Model.untrained(settings.architecture, settings.seed)
        if start:
            (network := Network.from_model(model)).inherit(start)
            model = Model(settings.architecture, network.arrays())
        is_fused = settings.architecture.is_shallow
        self.workers: list[FusedWorker | AutogradWorker] = [
            (FusedWorker if is_fused else AutogradWorker)(model) for _ in range(settings.workers)
        ]
        # The games between merges, in all. The more workers there are, the less each may drift.
        games = min(max(512 // settings.workers, 64), 256) if is_fused else 1
        self.round = max(games, settings.workers)
        self.momentum = min(1 - 1 / settings.workers, MOST_MOMENTUM)
        self.pool = ThreadPoolExecutor(settings.workers)
        self.merged = {name: state.get(name, first) for name, first in model.weights.items()}
        self.ahead = {name: state.get(f"ahead.{name}", last) for name, last in self.merged.items()}
        self.workers[0].play(0, 0, 0, 0.0, 0.0)  # compile before the clock starts

    def advance(self, games: int, done: float) -> int:
        settings, workers = self.settings, self.workers
        alpha = float(settings.alpha * (1 - done if settings.anneal else 1))
        count = min(self.round, settings.games - games) if settings.games else self.round
        cuts = (self.inherited + games + count * n // len(workers) for n in range(len(workers) + 1))

        def work(worker: FusedWorker | AutogradWorker, share: tuple[int, int]) -> None:
            for name, weights in worker.weights.items():
                weights[...] = self.ahead[name]
            worker.play(settings.seed, *share, alpha, float(settings.lam))

        list(self.pool.map(work, workers, pairwise(cuts)))
        for name, last in self.merged.items():
            check_bounded(*(worker.weights[name] for worker in workers))
            self.merged[name] = np.mean([worker.weights[name] for worker in workers], axis=0)
            self.ahead[name] = self.merged[name] + self.momentum * (self.merged[name] - last)
        return count

    def model(self, games: int) -> Model:
        return Model(self.settings.architecture, dict(self.merged), self.inherited + games)

    def metrics(self) -> Metrics:
        return {}

    def state(self) -> Arrays:
        return self.merged | {f"ahead.{name}": array for name, array in self.ahead.items()}

    def close(self) -> None:
        self.pool.shutdown()
