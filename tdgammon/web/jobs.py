"""Long work, done beside play, that reports its progress and can be cancelled."""

import secrets
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

RUNNING, MAX_UNFINISHED, KEPT = 2, 8, 32


class Job:
    def __init__(self) -> None:
        self.key = secrets.token_hex(8)
        self.progress, self.is_cancelled = 0.0, False
        self.result: Any = None  # so far

    def report(self, progress: float) -> None:
        """The work calls this often, and is stopped here."""
        self.progress = progress
        if self.is_cancelled:
            raise CancelledError


class Jobs:
    def __init__(self) -> None:
        self._pool, self._lock = ThreadPoolExecutor(RUNNING), threading.Lock()
        self._jobs: dict[str, tuple[Job, Future[None]]] = {}

    def start(self, work: Callable[[Job], None]) -> str:
        def run() -> None:
            with suppress(CancelledError):
                job.report(0)
                work(job)

        with self._lock:
            finished = [key for key, (_, future) in self._jobs.items() if future.done()]
            if len(self._jobs) - len(finished) >= MAX_UNFINISHED:
                raise BlockingIOError(f"{MAX_UNFINISHED} reviews or rollouts are under way: wait")
            for key in finished[:-KEPT]:
                del self._jobs[key]
            job = Job()
            self._jobs[job.key] = job, self._pool.submit(run)
        return job.key

    def status(self, key: str) -> dict[str, Any]:
        job, future = self._find(key)
        if done := future.done():
            future.result()  # raises what the work raised
        return {"done": done, "progress": job.progress, "result": job.result}

    def cancel(self, key: str) -> None:
        self._find(key)[0].is_cancelled = True

    def close(self) -> None:
        for job, _ in list(self._jobs.values()):
            job.is_cancelled = True
        self._pool.shutdown()

    def _find(self, key: str) -> tuple[Job, Future[None]]:
        if not (found := self._jobs.get(key)):
            raise FileNotFoundError("that result is no longer kept: start it again")
        return found
