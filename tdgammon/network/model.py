"""A trained network as plain arrays, and its file. Opening one does not import torch."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from board.encoding import UNITS
from board.features import FEATURES
from board.layout import Floats
from tdgammon.files import Arrays, read_arrays, under, write_arrays
from tdgammon.network.outputs import OUTPUTS

FORMAT_VERSION = 1
MODEL_FILE = "model.safetensors"
MAX_LAYERS, MAX_WIDTH = 8, 4096
MAX_WEIGHT = 60_000  # within float16
INPUT_SETS = {"units": UNITS, "features-1": UNITS + FEATURES}


@dataclass(frozen=True)
class Architecture:
    hidden: tuple[int, ...]
    activation: Literal["sigmoid", "relu", "squared"] = "sigmoid"  # ReLU, the first layer squared
    view: Literal["white", "mover"] = "mover"  # whose side the inputs and outputs take
    inputs: str = "units"

    def __post_init__(self) -> None:
        widths_fit = all(type(width) is int and 1 <= width <= MAX_WIDTH for width in self.hidden)
        if not (widths_fit and len(self.hidden) <= MAX_LAYERS):
            raise ValueError(
                f"a network has up to {MAX_LAYERS} hidden layers of 1 to {MAX_WIDTH} units,"
                f" not {list(self.hidden)}"
            )
        known = {
            "activation": ("sigmoid", "relu", "squared"),
            "view": ("white", "mover"),
            "inputs": tuple(INPUT_SETS),
        }
        for name, choices in known.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} is {' or '.join(choices)}, not {getattr(self, name)!r}")

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        fields = {**fields, "hidden": tuple(fields["hidden"])}
        return cls(**fields)

    def __str__(self) -> str:
        return "-".join(map(str, self.widths))

    @property
    def widths(self) -> tuple[int, ...]:
        return INPUT_SETS[self.inputs], *self.hidden, OUTPUTS

    @property
    def fixed_colours(self) -> bool:
        return self.view == "white"

    @property
    def has_features(self) -> bool:
        return self.inputs != "units"

    @property
    def is_shallow(self) -> bool:
        """At most one hidden layer, on the 198 units: it scores a play from those it changes."""
        return len(self.hidden) <= 1 and not self.has_features

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The weights' names and shapes, as in the torch module's state dict."""
        return {
            f"layers.{index}.{name}": shape
            for index, (below, above) in enumerate(pairwise(self.widths))
            for name, shape in (("weight", (above, below)), ("bias", (above,)))
        }


@dataclass(frozen=True, eq=False)
class Model:
    architecture: Architecture
    weights: Arrays
    games: int = 0  # of self-play, counting those of any net that it continued
    pruner: Model | None = None  # a shallow net that picks the plays worth a full evaluation

    def __post_init__(self) -> None:
        shapes = {name: array.shape for name, array in self.weights.items()}
        if shapes != self.architecture.shapes:
            raise ValueError(f"the weights do not fit a {self.architecture} network")
        if any(array.dtype != np.float32 for array in self.weights.values()):
            raise ValueError("the weights are not float32")
        if not _are_bounded(self.weights.values()):
            raise ValueError(f"some weights are NaN, or beyond ±{MAX_WEIGHT:,}")
        if self.pruner and not self.pruner.architecture.is_shallow:
            raise ValueError("a pruning net has one hidden layer on the 198 units")

    @classmethod
    def untrained(cls, architecture: Architecture, seed: int) -> Self:
        """Uniform within ±1/√inputs, as `torch.nn.Linear` starts."""
        generator, weights = np.random.default_rng(seed), {}
        inputs = np.repeat(architecture.widths[:-1], 2)  # for each layer's weights and biases
        for (name, shape), bound in zip(architecture.shapes.items(), inputs**-0.5, strict=True):
            weights[name] = generator.uniform(-bound, bound, shape).astype(np.float32)
        return cls(architecture, weights)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open a model file, or the latest model of a run folder."""
        path = Path(path)
        if path.is_dir():
            path /= MODEL_FILE
        header, arrays = read_arrays(path, "model", FORMAT_VERSION)
        try:
            return cls.unpack(header, arrays)
        except (KeyError, TypeError, ValueError) as error:
            cause = f"its header lacks {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"{path} is not a usable model: {cause}") from None

    def deepened(self) -> Self:
        """A ReLU net's function, with one more hidden layer that repeats the last."""
        hidden, weights = self.architecture.hidden, dict(self.weights)
        identity = np.eye(hidden[-1], dtype=np.float32)
        for name, value in (("weight", identity), ("bias", np.zeros_like(identity[0]))):
            weights[f"layers.{len(hidden) + 1}.{name}"] = weights[f"layers.{len(hidden)}.{name}"]
            weights[f"layers.{len(hidden)}.{name}"] = value
        architecture = replace(self.architecture, hidden=(*hidden, hidden[-1]))
        return replace(self, architecture=architecture, weights=weights)

    def save(self, path: Path) -> None:
        write_arrays(path, "model", FORMAT_VERSION, *self.pack())

    def pack(self) -> tuple[dict[str, Any], Arrays]:
        header = {"architecture": asdict(self.architecture), "games": self.games}
        if not self.pruner:
            return header, self.weights
        header["pruner"], arrays = self.pruner.pack()
        return header, self.weights | {f"pruner.{name}": array for name, array in arrays.items()}

    @classmethod
    def unpack(cls, header: dict[str, Any], arrays: Arrays) -> Self:
        architecture = Architecture.from_json(header["architecture"])
        pruner = (
            cls.unpack(header["pruner"], under("pruner.", arrays)) if "pruner" in header else None
        )
        weights = {name: array for name, array in arrays.items() if not name.startswith("pruner.")}
        return cls(architecture, weights, int(header["games"]), pruner)


def check_bounded(*arrays: Floats) -> None:
    """For trainers, whose weights must stay fit for a model."""
    if not _are_bounded(arrays):
        raise FloatingPointError("the weights grew without bound")


def _are_bounded(arrays: Iterable[Floats]) -> bool:
    return all(np.abs(array).max() <= MAX_WEIGHT for array in arrays)


def check_growth(old: Architecture, new: Architecture) -> None:
    """A net can be continued in one of the same kind that is wider or, with ReLU units, deeper."""
    if (old.activation, old.view) != (new.activation, new.view):
        raise ValueError(
            f"that net has {old.activation} units and the {old.view} view, but this preset trains"
            f" {new.activation} units and the {new.view} view: choose the --preset that made it"
        )
    if old.inputs != new.inputs:
        raise ValueError(f"that net takes the inputs {old.inputs}, and this preset {new.inputs}")
    added = len(new.hidden) - len(old.hidden)
    if added < 0 or (added and not (old.hidden and old.activation != "sigmoid")):
        raise ValueError(f"a {old} net cannot grow into {new}: keep its depth")
    least = old.hidden + added * old.hidden[-1:]
    if any(now < was for now, was in zip(new.hidden, least, strict=True)):
        raise ValueError(f"a {old} net cannot grow into {new}: narrow no layer")
