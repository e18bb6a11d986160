"""`tdgammon evaluate`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
lazy from tqdm import tqdm

from tdgammon.cli.options import LEVEL_HELP, MODEL_HELP, AsJson, Jacoby, MatchLength, Plies
lazy from board.match import Rules
lazy from tdgammon.arena.decisions import Decisions, ErrorRate
lazy from tdgammon.arena.duel import Score
lazy from tdgammon.arena.entrants import rate, seated
lazy from tdgammon.arena.gnubg import Gnubg
lazy from tdgammon.cli.show import announce_compiling, console, new_table
lazy from tdgammon.engine.engine import Engine
lazy from tdgammon.engine.playout import Player
lazy from tdgammon.learn.run import Run
lazy from tdgammon.plots import plot_learning_curve


def evaluate(
    model: Annotated[str | None, Argument(help=MODEL_HELP, show_default=False)] = None,
    against: Annotated[
        str | None, Option(help="pubeval (the default), random, gnubg, or another model.")
    ] = None,
    games: Annotated[int | None, Option(help="Play this many games, or matches.")] = None,
    precision: Annotated[
        float | None,
        Option(help="Or play until the interval is this narrow: ±0.01, or ±0.03 for a run folder."),
    ] = None,
    plies: Plies = 0,
    opponent_plies: Plies = 0,
    cube: Annotated[bool, Option("--cube", help="Play for money, with the cube.")] = False,
    jacoby: Jacoby = False,
    length: MatchLength = None,
    level: Annotated[str | None, Option(help=LEVEL_HELP)] = None,
    seed: Annotated[int, Option(help="For the dice.")] = 0,
    luck: Annotated[
        bool | None, Option(help="Take out the luck of the dice. By default, where that is faster.")
    ] = None,
    bearoff: Annotated[bool, Option(help="Let nets use the bear-off database.")] = True,
    decisions: Annotated[
        Path | None, Option(help="Instead of playing, give the error rate on this file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Rate a net, or every checkpoint of a run, in games or matches."""
    if games is not None and precision is not None:
        raise ValueError("give either --games or --precision, not both")
    if level and (plies or not bearoff):
        raise ValueError("a --level sets its own depth and bear-off")
    rules = Rules(length or 0, jacoby=jacoby) if cube or jacoby or length else None
    if decisions and any(flag is not None for flag in (against, games, precision, luck, rules)):
        raise ValueError("--decisions plays no games: drop the options that describe them")
    announce_compiling()
    run = Run.open(Path(model)) if model and Path(model).is_dir() else None
    if run and not run.checkpoints:
        raise ValueError(f"{run.folder} has no checkpoint yet")
    engines = (
        Engine.at_level(level, source) if level else Engine(source, plies, bearoff=bearoff)
        for source in (run.checkpoints if run else [model])
    )
    strength = f"level {level}" if level else f"{plies}-ply"
    results: dict[int, Score | ErrorRate]
    if decisions:
        labelled = Decisions.load(decisions)
        results = {engine.model.games: labelled.rate(engine) for engine in engines}
        title = f"Error rate on {decisions.name}, at {strength}"
    else:
        against = against or "pubeval"
        precision = (0.03 if run else 0.01) if precision is None else precision
        terms = {"precision": precision, "seed": seed, "rules": rules, "luck": luck}
        with seated(against, opponent_plies, rules, bearoff) as opponent:
            results = {
                engine.model.games: _duel(engine, opponent, games, **terms) for engine in engines
            }
        depth = f" at {opponent_plies}-ply" if isinstance(opponent, Engine | Gnubg) else ""
        unit = f"Wins less losses a {length}-point match" if length else "Points a game"
        stakes = " with the cube" if rules and not length else ""
        title = f"{unit}{stakes} at {strength}, against {against}{depth}"

    *_, last = results.values()
    if as_json:
        rows = [{"trained_games": games, **asdict(result)} for games, result in results.items()]
        print(json.dumps(asdict(last) | ({"checkpoints": rows} if run else {})))
    elif run:
        _show_table(title, results)
    else:
        _show_one(title, last, "matches" if length else "games")
    if run:
        path = run.folder / ("error-rate.png" if decisions else "evaluation.png")
        plot_learning_curve([(n, *result.estimate) for n, result in results.items()], title, path)
        print(f"Plot: {path}", file=sys.stderr)


def _duel(
    engine: Engine,
    opponent: Player,
    games: int | None,
    **terms: Any,
) -> Score:
    bar: tqdm[Any] = tqdm(total=games, unit=" games", leave=False, delay=1)

    def report(score: Score) -> None:
        bar.set_postfix_str(str(score), refresh=False)
        bar.update(score.games - bar.n)

    with bar:
        return rate(engine, opponent, games, report=report, **terms)


def _show_one(title: str, result: Score | ErrorRate, contests: str) -> None:
    console.print(f"{title}: {result}", style="bold")
    if isinstance(result, ErrorRate):
        console.print(f"The best play in {result.best_play_rate:.1%} of {result.decisions:,}.")
        return
    adjusted = f", adjusted for luck (raw: {result.raw_points_per_game:+.3f})"
    console.print(
        f"A 95% interval, over {result.games:,} {contests}{adjusted * result.luck_adjusted}.\n"
    )
    if contests == "matches":
        chance = f"{(1 + result.points_per_game) / 2:.1%} ± {result.margin / 2:.1%}"
        console.print(f"Won {result.wins:,}. The chance of winning a match is {chance}.")
        return
    table = new_table("", "Games", "Gammons", "Backgammons")
    won = result.wins, result.gammons, result.backgammons
    lost = result.games - result.wins, result.gammons_lost, result.backgammons_lost
    for name, counts in (("Won", won), ("Lost", lost)):
        table.add_row(name, *(f"{count:,} ({count / result.games:.1%})" for count in counts))
    console.print(table)


def _show_table(title: str, results: dict[int, Score | ErrorRate]) -> None:
    console.print(f"{title}, with 95% intervals\n", style="bold")
    table = new_table("Games trained", "Result", "Sample")
    for trained, result in results.items():
        if isinstance(result, Score):
            sample = f"won {result.win_rate:5.1%} of {result.games:,}"
        else:
            sample = f"best in {result.best_play_rate:5.1%} of {result.decisions:,}"
        table.add_row(f"{trained:,}", str(result), sample)
    console.print(table)
