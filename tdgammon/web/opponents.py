"""The nets that the page may name. It never names a path."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from board.records.replay import clean_name
from tdgammon.engine.engine import Engine
from tdgammon.learn.run import Run
from tdgammon.network.model import Model
from tdgammon.weights import DEFAULT, SHIPPED, find_model


class Opponents:
    """The shipped nets, and the model files and run folders given."""

    def __init__(self, models: Sequence[str] = ()) -> None:
        self.sources = {DEFAULT: SHIPPED[DEFAULT]} | SHIPPED
        for path in map(find_model, models):
            Model.load(path)  # refuse a bad one now, and not in the middle of a match
            if path.resolve() not in self.sources.values():
                name = clean_name(path.resolve().name, "model")
                while name in self.sources:
                    name += "′"
                self.sources[name] = path.resolve()

    def paths(self) -> dict[str, Path]:
        """A run is read afresh, as it may still be training."""
        paths: dict[str, Path] = {}
        for name, path in self.sources.items():
            checkpoints = Run.checkpoints_in(path) if path.is_dir() else {}
            paths |= {f"{name}, {games:,} games": file for games, file in checkpoints.items()}
            paths |= {} if checkpoints else {name: path}
        return paths

    def engine(self, name: str, level: str) -> Engine:
        if not (path := self.paths().get(name)):
            raise ValueError(f"there is no opponent {name!r}: serve its run with --model")
        return _engine(level, path)


@lru_cache(32)
def _engine(level: str, path: Path) -> Engine:
    return Engine.at_level(level, path)
