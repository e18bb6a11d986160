"""The folder of saved matches. The file is the match: memory only spares parsing it again."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from board.match import Rules
from tdgammon.engine.sitting import Sitting, Terms

_REMEMBERED = 256


class Shelf:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self._parsed: dict[str, tuple[bytes, Sitting]] = {}

    def add(self, rules: Rules, terms: Terms) -> Sitting:
        sitting = Sitting.begin(self.folder / f"{secrets.token_hex(8)}.mat", rules, terms)
        sitting.save()
        return sitting

    @contextmanager
    def hold(self, key: str) -> Iterator[Sitting]:
        """One thread or server at a time. A change is saved within the block, or it must raise."""
        path = self.folder / f"{key}.mat"
        if not (re.fullmatch(r"[0-9a-f]{16}", key) and path.is_file()):
            raise FileNotFoundError("there is no such match")
        with FileLock(self.folder / f".{key}.lock", poll_interval=0.005):
            content, sitting = self._parsed.pop(key, (b"", None))
            if sitting is None or content != path.read_bytes():
                sitting = Sitting.open(path)
            yield sitting
            if len(self._parsed) >= _REMEMBERED:
                self._parsed.clear()
            self._parsed[key] = path.read_bytes(), sitting

    def latest(self, count: int) -> Iterator[Sitting]:
        """A damaged file is passed over here, and named when it is opened."""
        paths = sorted(self.folder.glob("*.mat"), key=lambda path: -path.stat().st_mtime)
        for path in paths[:count]:
            with suppress(FileNotFoundError, ValueError), self.hold(path.stem) as sitting:
                yield sitting
