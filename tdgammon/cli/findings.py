"""`tdgammon findings`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Option
lazy from tqdm import tqdm

from tdgammon.cli.options import AsJson
lazy from tdgammon.chapter.findings import VARIANTS, draw, measure, train_variants
lazy from tdgammon.cli.show import announce_compiling, console, new_table


def findings(
    games: Annotated[int, Option(help="Of self-play, for each of the ten nets.")] = 200_000,
    rated: Annotated[int, Option(min=2, max=10**8, help="Games for each rating.")] = 10_000,
    seed: Annotated[int, Option(help="For the dice and the first weights.")] = 0,
    out: Annotated[Path, Option(help="For the runs and the page.")] = Path("runs/findings"),
    as_json: AsJson = False,
) -> None:
    """Rerun Tesauro's findings: strength against hidden units, λ, games and search depth.

    It takes minutes. If it is stopped, the same command carries on.
    """
    announce_compiling()
    bar: tqdm[Any] = tqdm(
        total=len(VARIANTS) * games, unit=" games", unit_scale=True, leave=False, delay=1
    )
    with bar:
        runs = train_variants(out, games, seed, lambda played: bar.update(played - bar.n))
    print("Rating the nets against pubeval.", file=sys.stderr)
    found = measure(runs, rated, seed)
    draw(found, games, page := out / "findings.png")
    if as_json:
        rows = {f.name: [{"at": x} | asdict(s) for x, s in f.scores.items()] for f in found}
        print(json.dumps(rows))
    else:
        for finding in found:
            table = new_table(finding.label, "Points a game", "Games rated")
            for x, score in finding.scores.items():
                table.add_row(f"{x:,}", str(score), f"{score.games:,}")
            console.print(table, "")
    print(f"Page: {page}", file=sys.stderr)
