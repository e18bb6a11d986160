"""`tdgammon chapter`."""

import json
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option
lazy from tqdm import tqdm

from tdgammon.cli.options import AsJson
lazy from board.dice import check_seed
lazy from tdgammon.chapter import tour
lazy from tdgammon.chapter.experiments import EXPERIMENTS
lazy from tdgammon.chapter.lab import Check, Lab
lazy from tdgammon.cli.show import announce_compiling, console, new_table


def chapter(
    name: Annotated[str | None, Argument(help="An experiment. Without one, list them.")] = None,
    everything: Annotated[bool, Option("--all", help="Run every experiment.")] = False,
    full: Annotated[bool, Option("--full", help="More runs, and narrower bounds.")] = False,
    runs: Annotated[int | None, Option(min=1, max=100_000, help="Runs to average.")] = None,
    seed: int = 0,
    out: Annotated[Path, Option(help="The folder for the figures.")] = Path("figures"),
    episodes: Annotated[int | None, Option(max=10**7, help="Episodes in a run.")] = None,
    steps: Annotated[int | None, Option(max=10**8, help="Steps in a run or trial.")] = None,
    eta: Annotated[float | None, Option(help="The step size η.")] = None,
    epsilon: Annotated[float | None, Option(help="The chance ε of a random action.")] = None,
    gamma: Annotated[float | None, Option(help="The discount γ.")] = None,
    lam: Annotated[float | None, Option("--lambda", help="The trace decay λ.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run the textbook chapter's experiments, from a maze to TD-Gammon."""
    flags = {"episodes": episodes, "steps": steps, "eta": eta, "epsilon": epsilon}
    flags |= {"gamma": gamma, "lam": lam}
    changes = {flag: value for flag, value in flags.items() if value is not None}
    if name and everything:
        raise ValueError("give an experiment's name or --all, not both")
    if changes and not name:
        raise ValueError("parameters belong to one experiment: give its name")
    if not name and not everything:
        _list(as_json)
        return

    check_seed(seed)
    announce_compiling()
    if name:
        progress = partial(tqdm, unit=" runs", leave=False, delay=1)
        checks = tour.run(name.lower(), Lab(seed, full, runs, progress), out, changes)
    else:
        results = tqdm(tour.run_all(seed, full, runs, out), total=len(EXPERIMENTS), leave=False)
        checks = [check for result in results for check in result]
    if as_json:
        print(json.dumps([asdict(check) for check in checks]))
    else:
        _show(checks)
    print(f"Figures: {out / f'{name.lower()}.png' if name else out}", file=sys.stderr)
    if changes:
        print("The expected values are those for the usual parameters.", file=sys.stderr)
    elif not all(check.holds for check in checks):
        raise Exit(1)


def _list(as_json: bool) -> None:
    rows = [
        {"name": name, "about": experiment.__doc__, "parameters": tour.parameters(name)}
        for name, experiment in EXPERIMENTS.items()
    ]
    if as_json:
        print(json.dumps(rows))
        return
    for name, experiment in EXPERIMENTS.items():
        flags = (f"--{p.replace('lam', 'lambda')} {v}" for p, v in tour.parameters(name).items())
        console.print(f"{name:14}", style="bold", end="")
        console.print(experiment.__doc__)
        if line := " ".join(flags):
            console.print(f"{'':14}{line}", style="dim")


def _show(checks: list[Check]) -> None:
    table = new_table("Check", "Measured", "Expected", "Bounds", "Holds")
    table.columns[0].justify = "left"
    for check in checks:
        measured, expected = f"{check.measured:.7g}", f"{check.expected:.7g}"
        table.add_row(
            check.name, measured, expected, _bounds(check), "yes" if check.holds else "NO"
        )
    console.print(table)
    console.print(f"\n{sum(check.holds for check in checks)} of {len(checks)} hold.")


def _bounds(check: Check) -> str:
    if check.low is None:
        return f"≤ {check.high:.4g}"
    if check.high is None:
        return f"≥ {check.low:.4g}"
    margin = (check.high - check.low) / 2
    return f"± {margin:.0e}" if 0 < margin < 1e-4 else f"{check.low:.4g} to {check.high:.4g}"
