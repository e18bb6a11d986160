"""Running experiments by name, and saving their figures."""

import inspect
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from tdgammon.chapter.experiments import EXPERIMENTS
from tdgammon.chapter.lab import Check, Lab
from tdgammon.plots import save_figure


def parameters(name: str) -> dict[str, float]:
    """An experiment's parameters and their defaults."""
    if name not in EXPERIMENTS:
        raise ValueError(f"there is no experiment {name!r}: choose from {', '.join(EXPERIMENTS)}")
    _, *rest = inspect.signature(EXPERIMENTS[name]).parameters.values()
    return {parameter.name: parameter.default for parameter in rest}


def run(name: str, lab: Lab, folder: Path, changes: Mapping[str, float] = {}) -> list[Check]:
    if unknown := changes.keys() - parameters(name).keys():
        raise ValueError(f"{name} has no parameter {min(unknown).replace('lam', 'lambda')}")
    folder.mkdir(parents=True, exist_ok=True)
    EXPERIMENTS[name](lab, **changes)
    save_figure(lab.figure, folder / f"{name}.png")
    return [replace(check, name=f"{name}: {check.name}") for check in lab.checks]


def run_all(seed: int, full: bool, runs: int | None, folder: Path) -> Iterator[list[Check]]:
    """Every experiment, in order, on up to four cores."""
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(min(os.process_cpu_count() or 1, 4)) as pool:
        try:
            yield from pool.map(partial(_run_afresh, seed, full, runs, folder), EXPERIMENTS)
        except BaseException:
            pool.kill_workers()
            raise


def _run_afresh(seed: int, full: bool, runs: int | None, folder: Path, name: str) -> list[Check]:
    return run(name, Lab(seed, full, runs), folder)
