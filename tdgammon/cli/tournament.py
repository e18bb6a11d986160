"""`tdgammon tournament`."""

import json
import math
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
lazy from tqdm import tqdm

from tdgammon.cli.options import AsJson, Plies
lazy from tdgammon.arena.entrants import SIMPLE, seated
lazy from tdgammon.arena.tournament import round_robin
lazy from tdgammon.cli.show import announce_compiling, console, new_table
lazy from tdgammon.learn.run import Run

_CROSS_TABLE = 8  # more entrants than this would not fit across a terminal


def tournament(
    entrants: Annotated[
        list[str], Argument(help="Run folders, models, shipped nets, pubeval, random or gnubg.")
    ],
    games: Annotated[int, Option(help="For each pairing.")] = 2000,
    checkpoints: Annotated[
        int, Option(min=1, help="How many enter from each run, evenly spread up to its last.")
    ] = 5,
    plies: Plies = 0,
    seed: Annotated[int, Option(help="For the dice.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Play a cubeless round robin among checkpoints and other players."""
    announce_compiling()
    with ExitStack() as stack:
        players = {
            name: stack.enter_context(seated(who, 0 if name.lower() in SIMPLE else plies))
            for entrant in entrants
            for name, who in _entries(entrant, checkpoints).items()
        }
        pairings = math.comb(len(players), 2)
        bar: tqdm[Any] = tqdm(total=pairings, unit=" pairings", leave=False, delay=1)
        with bar:
            standings = round_robin(players, games, seed, bar.update)
    if as_json:
        print(json.dumps([asdict(standing) for standing in standings]))
        return
    rivals = standings if len(standings) <= _CROSS_TABLE else []
    table = new_table("", "Entrant", "Overall", *(f"v {n + 1}" for n in range(len(rivals))))
    table.columns[1].justify, table.columns[1].overflow = "left", "fold"
    for place, row in enumerate(standings, 1):
        results = (row.overall, *(row.against.get(rival.name) for rival in rivals))
        cells = (str(result or "").replace(" ± ", "\n±") for result in results)
        table.add_row(str(place), row.name, *cells)
    console.print(f"Points a game at {plies}-ply, with 95% intervals; {games:,} games a pairing\n")
    console.print(table)


def _entries(entrant: str, count: int) -> dict[str, str | Path]:
    if not Path(entrant).is_dir():
        return {entrant: entrant}
    if not (found := list(Run.checkpoints_in(Path(entrant)).items())):
        raise ValueError(f"{entrant} is not a run folder with checkpoints")
    count = min(count, len(found))
    chosen = (found[len(found) * (n + 1) // count - 1] for n in range(count))
    return {f"{entrant} at {games:,}": path for games, path in chosen}
