"""`tdgammon analyse`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option
lazy from tqdm import tqdm

from tdgammon.cli.options import AsJson, ModelOption, Plies
from tdgammon.engine import DEFAULT_PLIES
lazy from board.match import Match
lazy from board.records import read_match
lazy from board.state_ids import write_xgid
lazy from tdgammon.analysis import report
lazy from tdgammon.analysis.review import Performance, Review, review, totals
lazy from tdgammon.cli.show import announce_compiling, console, new_table, show_state
lazy from tdgammon.engine.engine import Engine
lazy from tdgammon.files import write_whole


def analyse(
    files: Annotated[list[Path], Argument(help="Matches as .mat, .txt or SGF.")],
    model: ModelOption = None,
    plies: Plies = DEFAULT_PLIES,
    top: Annotated[
        int, Option(min=0, help="How many errors to show. JSON and HTML have all.")
    ] = 10,
    html: Annotated[Path | None, Option(help="Also write the analysis as this page.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find the errors and the luck in match files."""
    if html and (html.suffix.lower() not in (".html", ".htm") or not html.parent.is_dir()):
        raise ValueError(f"--html needs a name that ends in .html, in a folder that exists: {html}")
    announce_compiling()
    engine = Engine(model, plies)
    matches, problems = _read_all(files)
    rolls = sum(match.rolls for match in matches.values())
    with tqdm(total=rolls, unit=" rolls", leave=False, delay=2) as bar:
        reviews = {path: review(engine, match, bar.update) for path, match in matches.items()}

    if as_json:
        results = {path: report.as_json(found) for path, found in reviews.items()}
        results |= {path: {"problem": problem} for path, problem in problems.items()}
        print(json.dumps([{"file": str(path), **results[path]} for path in files]))
    else:
        for path, found in reviews.items():
            _show_review(path, found, top)
        if len(reviews) > 1:
            console.print(f"Totals over {len(reviews)} files\n", style="bold")
            _show_players(totals(reviews.values()))
    if html:
        write_whole(html, report.as_html(reviews, problems, plies).encode(errors="replace"))
        print(f"Page: {html}", file=sys.stderr)
    for path, problem in problems.items():
        print(f"Error: {path}: {problem}", file=sys.stderr)
    if problems:
        raise Exit(1)


def _read_all(files: Sequence[Path]) -> tuple[dict[Path, Match], dict[Path, str]]:
    matches, problems = {}, {}
    for path in files:
        try:
            matches[path] = read_match(path)
        except OSError as error:
            problems[path] = str(error.strerror)
        except ValueError as error:
            problems[path] = str(error)
    return matches, problems


def _show_review(path: Path, found: Review, top: int) -> None:
    match = found.match
    (left, right), (won, lost) = match.names, match.state.final_score
    kind = f"{match.state.rules.length}-point match" if match.state.rules.length else "money play"
    console.print(f"{path}: {left} {won}-{lost} {right}, {kind}\n", style="bold")
    _show_players(found.performances)
    errors = found.errors
    for moment, verdict in found.illegal_plays + errors[:top]:
        state = moment.state
        what = f"{verdict.severity}, {verdict.loss:.3f}" if verdict.severity else "an illegal play"
        heading = (
            f"Game {moment.game}, move {moment.move}, {match.names[state.decider]} (O): {what}"
        )
        console.print(heading, style="bold")
        show_state(state)
        chose = f"Rolled {state.dice[0]}{state.dice[1]}, played" if state.dice else "Chose"
        console.print(f"{chose} {verdict.chosen}. Better: {verdict.best}.\n{write_xgid(state)}\n")
    if len(errors) > top:
        console.print(f"And {len(errors) - top} smaller errors: see --top, or --html.\n")


def _show_players(players: Sequence[Performance]) -> None:
    table = new_table("Player", "Error rate", "PR", "Luck", "Decisions")
    table.columns[0].justify = "left"
    for p in players:
        table.add_row(
            p.name, f"{p.error_rate:.1f}", f"{p.pr:.1f}", f"{p.luck:+.2f}", str(p.decisions)
        )
    console.print(table)
    console.print()
