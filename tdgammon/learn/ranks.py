"""The lockstep trainer on several processes, which are `torch.distributed` ranks.

Rank 0 leads: it owns the run folder and tells the others what to do. Every rank plays its own
games, and all apply the same summed gradients. The leader starts its followers itself, unless
`torchrun` has.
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
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from tdgammon.files import Arrays
from tdgammon.learn.deep import DeepTrainer
from tdgammon.learn.settings import Settings
from tdgammon.network.model import Model

ADVANCE, GATHER, STOP = range(3)
_PATIENCE = timedelta(minutes=5)


def lead(settings: Settings, start: Model | None, state: Arrays) -> DeepTrainer:
    alone = settings.workers == 1 and not dist.is_torchelastic_launched()
    return (DeepTrainer if alone else _Leader)(settings, start, state)


def follow(store: str | None = None) -> None:
    """Serve as the rank that the environment names, until the leader stops."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the leader saves, then stops us
    with _lost_rank_explained():
        _join(store, int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))
        header, state = json.loads(_broadcast_bytes()), safetensors.numpy.load(_broadcast_bytes())
        settings = Settings.from_json(header["settings"])
        trainer = DeepTrainer(settings, None, state, dist.get_rank(), dist.all_reduce)
        trainer.inherited = header["inherited"]
        while (order := _broadcast_order())[0] != STOP:
            if order[0] == ADVANCE:
                _share_weights(trainer)
                trainer.advance(0, order[1])
            else:
                _gather_games(trainer)
        dist.destroy_process_group()


class _Leader(DeepTrainer):
    def __init__(self, settings: Settings, start: Model | None, state: Arrays) -> None:
        super().__init__(settings, start, state, add_up=dist.all_reduce)
        with ExitStack() as stack, _lost_rank_explained():
            launched = dist.is_torchelastic_launched()
            _join(None if launched else _spawn(settings.workers, stack), 0, settings.workers)
            stack.callback(dist.destroy_process_group)
            header = {"settings": asdict(settings), "inherited": self.inherited}
            _broadcast_bytes(json.dumps(header).encode())
            _broadcast_bytes(safetensors.numpy.save(self.first_state))
            self.state()  # wait until every rank is ready, before the clock starts
            self.cleanup = stack.pop_all()

    def advance(self, games: int, done: float) -> int:
        with _lost_rank_explained():
            _broadcast_order(ADVANCE, done)
            _share_weights(self)
            return super().advance(games, done)

    def state(self) -> Arrays:
        with _lost_rank_explained():
            _broadcast_order(GATHER)
            return super().state() | _gather_games(self)

    def close(self) -> None:
        super().close()
        with self.cleanup, suppress(RuntimeError):
            _broadcast_order(STOP)


def _spawn(workers: int, stack: ExitStack) -> str:
    """Start the followers on this machine, and return where the ranks are to meet."""
    store = Path(stack.enter_context(tempfile.TemporaryDirectory()), "store").as_uri()
    os.environ.setdefault("GLOO_SOCKET_IFNAME", socket.if_indextoname(1))  # loopback
    for rank in range(1, workers):
        environment = os.environ | {"RANK": str(rank), "WORLD_SIZE": str(workers)}
        arguments = [sys.executable, "-m", __name__, store]
        follower = stack.enter_context(
            subprocess.Popen(arguments, env=environment, process_group=0)
        )
        stack.callback(follower.kill)
    return store


def _join(store: str | None, rank: int, workers: int) -> None:
    dist.init_process_group("gloo", store, _PATIENCE, workers, rank)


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


def _broadcast_bytes(content: bytes = b"") -> bytes:
    """The leader's bytes. Torch's own way to send objects would unpickle them."""
    dist.broadcast(size := torch.tensor(len(content)), 0)
    message = np.frombuffer(content.ljust(int(size)), np.uint8).copy()
    dist.broadcast(torch.from_numpy(message), 0)
    return message.tobytes()


def _share_weights(trainer: DeepTrainer) -> None:
    """Unlike processors round differently, so their copies would drift apart."""
    weights = list(trainer.parts.parameters())
    dist.broadcast(vector := parameters_to_vector(weights).detach(), 0)
    vector_to_parameters(vector, weights)


def _gather_games(trainer: DeepTrainer) -> Arrays:
    gathered = {}
    for name, array in trainer.games.arrays().items():
        shares = [torch.tensor(array) for _ in range(dist.get_world_size())]
        dist.all_gather(shares, torch.tensor(array))
        gathered[name] = torch.cat(shares).numpy()
    return gathered


if __name__ == "__main__":
    with suppress(ChildProcessError, FloatingPointError):  # the leader reports them
        follow(sys.argv[1])
