"""The lockstep trainer on several processes, which are `torch.distributed` ranks.

Every rank plays and learns a round on its own, and then the weights are averaged: one exchange a
round, where summing gradients would make the ranks wait for each other at every batch. Rank 0
leads. It owns the run folder, and starts its followers itself unless `torchrun` has.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
import torch.distributed as dist
from torch.nn.utils import parameters_to_vector

from tdgammon.files import Arrays, under
from tdgammon.learn.deep import DeepTrainer
from tdgammon.learn.settings import Settings
from tdgammon.network.model import Model

ADVANCE, SEND_STATE, STOP = range(3)
_PATIENCE = timedelta(minutes=5)


def lead(settings: Settings, start: Model | None, state: Arrays) -> DeepTrainer:
    alone = settings.workers == 1 and not dist.is_torchelastic_launched()
    return (DeepTrainer if alone else _Leader)(settings, start, state)


def follow(store: str | None = None) -> None:
    """Serve as the rank that the environment names, until the leader stops."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the leader saves, then stops us
    with _lost_rank_explained():
        rank = int(os.environ["RANK"])
        dist.init_process_group("gloo", store, _PATIENCE, int(os.environ["WORLD_SIZE"]), rank)
        header, state = json.loads(_receive(0)), safetensors.numpy.load(_receive(0))
        start = Model.unpack(header["start"], under("start.", state)) if header["start"] else None
        trainer = DeepTrainer(Settings.from_json(header["settings"]), start, state, rank)
        while (order := _broadcast_order())[0] != STOP:
            if order[0] == ADVANCE:
                _merge(trainer, trainer.advance(0, order[1]))
            else:
                _send(safetensors.numpy.save(trainer.state()), 0)
        dist.destroy_process_group()


class _Leader(DeepTrainer):
    def __init__(self, settings: Settings, start: Model | None, state: Arrays) -> None:
        self.followers = range(1, settings.workers)
        with ExitStack() as stack, _lost_rank_explained():
            store = None if dist.is_torchelastic_launched() else _spawn(settings.workers, stack)
            super().__init__(settings, start, state)  # while the followers start up
            dist.init_process_group("gloo", store, _PATIENCE, settings.workers, 0)
            stack.callback(dist.destroy_process_group)
            described, weights = start.pack() if start else (None, {})
            header = {"settings": asdict(settings), "start": described}
            for rank in self.followers:
                own = under(f"rank{rank}.", state) or self.first_state(rank)
                own |= {f"start.{name}": array for name, array in weights.items()}
                _send(json.dumps(header).encode(), rank)
                _send(safetensors.numpy.save(own), rank)
            self.state()  # wait until every rank is ready, before the clock starts
            self.cleanup = stack.pop_all()

    def advance(self, games: int, done: float) -> int:
        with _lost_rank_explained():
            _broadcast_order(ADVANCE, done)
            return _merge(self, super().advance(games, done))

    def state(self) -> Arrays:
        state = super().state()
        with _lost_rank_explained():
            _broadcast_order(SEND_STATE)
            for rank in self.followers:
                theirs = safetensors.numpy.load(_receive(rank))
                state |= {f"rank{rank}.{name}": array for name, array in theirs.items()}
        return state

    def close(self) -> None:
        super().close()
        with self.cleanup, suppress(RuntimeError):
            _broadcast_order(STOP)


def _merge(trainer: DeepTrainer, games: int) -> int:
    """Average the ranks' weights, and add up their games."""
    weights = list(trainer.parts.parameters())
    vector = parameters_to_vector(weights).detach().cpu()
    dist.all_reduce(message := torch.cat([vector, torch.tensor([games])]))
    means = torch.split(message[:-1] / dist.get_world_size(), [w.numel() for w in weights])
    for weight, mean in zip(weights, means, strict=True):
        weight.detach().copy_(mean.view_as(weight))  # in place, where a CUDA graph looks for it
    return int(message[-1])


def _spawn(workers: int, stack: ExitStack) -> str:
    """Start the followers on this machine, and return where the ranks are to meet."""
    store = Path(stack.enter_context(tempfile.TemporaryDirectory()), "store").as_uri()
    os.environ.setdefault("GLOO_SOCKET_IFNAME", socket.if_indextoname(1))  # loopback
    for rank in range(1, workers):
        environment = os.environ | {"RANK": str(rank), "WORLD_SIZE": str(workers)}
        arguments = [sys.executable, "-P", "-m", __name__, store]
        follower = subprocess.Popen(arguments, env=environment, process_group=0)
        stack.callback(stack.enter_context(follower).kill)
    return store


@contextmanager
def _lost_rank_explained() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if not isinstance(error, dist.DistError) and "gloo" not in str(error).lower():
            raise
        message = "a worker was lost. The run is whole up to its last save: --resume it"
        raise ChildProcessError(message) from None


def _broadcast_order(order: int = STOP, done: float = 0) -> list[float]:
    dist.broadcast(message := torch.tensor([order, done], dtype=torch.float64), 0)
    return message.tolist()


def _send(content: bytes, rank: int) -> None:
    """As plain bytes: torch's own way to send objects would unpickle them."""
    dist.send(torch.tensor(len(content)), rank)
    dist.send(torch.tensor(np.frombuffer(content, np.uint8)), rank)


def _receive(rank: int) -> bytes:
    dist.recv(size := torch.tensor(0), rank)
    dist.recv(content := torch.empty(int(size), dtype=torch.uint8), rank)
    return content.numpy().tobytes()


if __name__ == "__main__":
    with suppress(ChildProcessError, FloatingPointError):  # the leader reports them
        follow(sys.argv[1])
