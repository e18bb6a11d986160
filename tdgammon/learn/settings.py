"""What a run trains, and the presets."""

import math
import os
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from board.dice import check_seed
from tdgammon.network.model import Architecture, check_growth

MAX_WORKERS = 256
MAX_GAMES = 10**12


@dataclass(frozen=True, kw_only=True)
class Settings:
    preset: str
    method: Literal["traces", "lockstep", "expected", "distil"]
    architecture: Architecture
    alpha: float
    anneal: bool  # whether alpha falls to 0 over the run
    lam: float
    games: int | None = None  # the run's length is either this ...
    minutes: float | None = None  # ... or this
    seed: int = 0
    workers: int = 1
    device: str = "cpu"

    def __post_init__(self) -> None:
        check_seed(self.seed)
        if (self.games is None) == (self.minutes is None):
            raise ValueError("give either games or minutes, not both")
        if self.games is not None and not 1 <= self.games <= MAX_GAMES:
            raise ValueError(f"games must be from 1 to {MAX_GAMES:,}, not {self.games:,}")
        if self.minutes is not None and not 0 < self.minutes < math.inf:
            raise ValueError(f"minutes must be a number above 0, not {self.minutes}")
        if not 0 < self.alpha < math.inf:
            raise ValueError(f"alpha must be a number above 0, not {self.alpha}")
        if not 0 <= self.lam <= 1:
            raise ValueError(f"lambda must be from 0 to 1, not {self.lam}")
        if not 1 <= self.workers <= MAX_WORKERS:
            raise ValueError(f"workers must be from 1 to {MAX_WORKERS}, not {self.workers}")
        if self.method != "traces" and not self.architecture.hidden:
            raise ValueError(f"the {self.preset} preset needs a hidden layer")
        if self.device not in ("cpu", "cuda"):
            raise ValueError(f"the device is cpu or cuda, not {self.device!r}")
        if self.device != "cpu" and self.method in ("traces", "distil"):
            raise ValueError(f"the {self.preset} preset runs on the CPU only: try --preset deep")

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        fields = {**fields, "architecture": Architecture.from_json(fields["architecture"])}
        return cls(**fields)

    def continuing(self, start: Architecture | None) -> Self:
        """These settings, for a run that starts from such a net. Its kind of ReLU stays."""
        if self.method == "distil" and not start:
            raise ValueError("the distil preset copies a net: name one with --from")
        if self.method == "distil" or not start:
            return self
        architecture = self.architecture
        if "sigmoid" not in (start.activation, architecture.activation):
            architecture = replace(architecture, activation=start.activation)
        check_growth(start, architecture)
        return replace(self, architecture=architecture)

    def progress(self, games: int, seconds: float) -> float:
        """The share of the run that is done."""
        return games / self.games if self.games else seconds / (60 * (self.minutes or math.inf))


_CORES = min(os.process_cpu_count() or 1, 4)

PRESETS = {
    "classic": Settings(
        preset="classic",
        method="traces",
        architecture=Architecture((80,)),
        alpha=0.4,
        anneal=True,
        lam=0.5,
        games=500_000,
        workers=_CORES,
    ),
    "tesauro": Settings(
        preset="tesauro",
        method="traces",
        architecture=Architecture((40,), view="white"),
        alpha=0.1,
        anneal=False,
        lam=0.7,
        games=300_000,
    ),
    "deep": Settings(
        preset="deep",
        method="lockstep",
        architecture=Architecture((192, 128, 64), "squared", inputs="features-1"),
        alpha=0.0025,
        anneal=True,
        lam=0.7,
        minutes=30,
        workers=_CORES,
    ),
}
PRESETS["polish"] = replace(
    PRESETS["deep"], preset="polish", method="expected", alpha=0.0015, lam=0.5
)
PRESETS["distil"] = replace(PRESETS["deep"], preset="distil", method="distil", alpha=0.005, lam=0)


def from_preset(name: str, hidden: tuple[int, ...] | None = None, **overrides: Any) -> Settings:
    """A preset, with each override that is not None."""
    if name.lower() not in PRESETS:
        raise ValueError(f"there is no preset {name!r}: choose {', '.join(PRESETS)}")
    preset = PRESETS[name.lower()]
    given = {key: value for key, value in overrides.items() if value is not None}
    if given.keys() & {"games", "minutes"}:
        given = {"games": None, "minutes": None} | given
    if given.get("device") == "cuda":  # more would only share the GPU
        given = {"workers": 1} | given
    if hidden is not None:
        given["architecture"] = replace(preset.architecture, hidden=hidden)
    return replace(preset, **given)
