"""A run's folder. Every file in it is replaced whole, and `state` is written last."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import filelock

from tdgammon.files import Arrays, check_version, read_arrays, write_arrays, write_whole
from tdgammon.learn.settings import Settings
from tdgammon.network.model import MODEL_FILE, Model

FORMAT_VERSION = 1
CHECKPOINTS = 20  # spaced as squares, since a learning curve bends early
SETTINGS_FILE, START_FILE, STATE_FILE = "settings.json", "start.safetensors", "state.safetensors"

type Metrics = dict[str, Any]


@dataclass
class Progress:
    games: int = 0
    learning_seconds: float = 0
    seconds: float = 0  # with rating and saving
    checkpoints: int = 0

    @property
    def is_finished(self) -> bool:
        return self.checkpoints == CHECKPOINTS

    @property
    def games_per_second(self) -> float:
        return self.games / self.learning_seconds if self.games else 0.0


@dataclass(frozen=True)
class Run:
    folder: Path
    settings: Settings

    @classmethod
    def create(cls, folder: Path, settings: Settings, start: Model | None = None) -> Self:
        """Make the folder, which appears with its settings already in it."""
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise ValueError(
                f"{folder} already exists, and is never overwritten:"
                " choose another --out, or --resume a run"
            )
        draft = folder if folder.exists() else folder.with_name(f".{folder.name}.{os.getpid()}")
        draft.mkdir(parents=True, exist_ok=True)
        try:
            if start:
                start.save(draft / START_FILE)
            content = json.dumps({"version": FORMAT_VERSION, **asdict(settings)}, indent=2)
            write_whole(draft / SETTINGS_FILE, content.encode() + b"\n")
            if draft != folder:
                draft.rename(folder)
        finally:
            if draft != folder:
                shutil.rmtree(draft, ignore_errors=True)
        return cls(folder, settings)

    @classmethod
    def open(cls, folder: Path) -> Self:
        path = folder / SETTINGS_FILE
        if not path.is_file():
            raise ValueError(f"{folder} is not a run folder: it has no {SETTINGS_FILE}")
        try:
            fields = json.loads(path.read_bytes())
            check_version(path, fields.pop("version"), FORMAT_VERSION)
            return cls(folder, Settings.from_json(fields))
        except (AttributeError, KeyError, TypeError, UnicodeError, json.JSONDecodeError) as error:
            raise ValueError(f"{path} is damaged ({error})") from None

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Keep a second trainer out. The system frees the lock if we are killed."""
        try:
            lock = filelock.FileLock(self.folder / ".lock").acquire(blocking=False)
        except filelock.Timeout:
            raise ValueError(f"another process is training {self.folder}") from None
        with lock:
            yield

    @property
    def model_path(self) -> Path:
        return self.folder / MODEL_FILE

    @property
    def checkpoints(self) -> list[Path]:
        """Oldest first."""
        return list(self.checkpoints_in(self.folder).values())

    @staticmethod
    def checkpoints_in(folder: Path) -> dict[int, Path]:
        """By their games, oldest first."""
        paths = sorted(folder.glob(f"checkpoints/games-{'[0-9]' * 12}*.safetensors"))
        return {int(re.findall(r"\d+", path.name)[0]): path for path in paths}

    def start(self) -> Model | None:
        """The net that this run continues."""
        path = self.folder / START_FILE
        return Model.load(path) if path.exists() else None

    def metrics(self) -> list[Metrics]:
        path = self.folder / "metrics.jsonl"
        lines = path.read_bytes().splitlines() if path.exists() else []
        try:
            return [json.loads(line) for line in lines if line.strip()]
        except ValueError as error:
            raise ValueError(f"{path} is damaged ({error})") from None

    def add_checkpoint(self, model: Model, metrics: Metrics) -> None:
        """Keep a model for good. Rows past it are from before a kill, and are replaced."""
        (self.folder / "checkpoints").mkdir(exist_ok=True)
        model.save(self.folder / "checkpoints" / f"games-{model.games:012}.safetensors")
        rows = [row for row in self.metrics() if row["games"] < metrics["games"]] + [metrics]
        lines = "".join(json.dumps(row) + "\n" for row in rows)
        write_whole(self.folder / "metrics.jsonl", lines.encode())

    def save(self, progress: Progress, model: Model, state: Arrays) -> None:
        model.save(self.model_path)
        header = {"progress": asdict(progress)}
        write_arrays(self.folder / STATE_FILE, "training state", FORMAT_VERSION, header, state)

    def load(self) -> tuple[Progress, Arrays]:
        """Where the run stands, and its trainer's state: empty before the first save."""
        if not (self.folder / STATE_FILE).exists():
            return Progress(), {}
        header, state = read_arrays(self.folder / STATE_FILE, "training state", FORMAT_VERSION)
        return Progress(**header["progress"]), state
