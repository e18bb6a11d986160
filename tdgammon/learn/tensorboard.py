"""A run's metrics for TensorBoard, which is an optional dependency."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

lazy from torch.utils.tensorboard import SummaryWriter

from tdgammon.learn.run import Metrics


def check_installed() -> None:
    if not find_spec("tensorboard"):
        raise ValueError("--tensorboard needs that package: pip install tensorboard")


@contextmanager
def logging_to(folder: Path) -> Iterator[Callable[[Metrics], None]]:
    """Log each number of a checkpoint's row, against the games played."""

    def log(row: Metrics) -> None:
        scores = {f"pubeval/{name}": value for name, value in row.get("pubeval", {}).items()}
        for name, value in (row | scores).items():
            if isinstance(value, float):
                writer.add_scalar(name, value, row["games"])
        writer.flush()

    with SummaryWriter(folder / "tensorboard") as writer:
        yield log
