"""`tdgammon rollout`."""

import json
from contextlib import closing, suppress
from dataclasses import asdict
from typing import Annotated, Any

from typer import Exit, Option
lazy from tqdm import tqdm

from tdgammon.cli.options import AsJson, ModelOption, Plies, Question, Top
lazy from tdgammon.cli.question import read_question
lazy from tdgammon.cli.show import (
    CHANCES,
    announce_compiling,
    console,
    new_table,
    per_cent,
    show_question,
)
lazy from tdgammon.engine.engine import CubeHint, Engine
lazy from tdgammon.engine.rollout import Estimate, play_lines, position_lines, roll_out


def rollout(
    words: Question,
    trials: Annotated[int, Option(help="Games for each play or cube action.")] = 1296,
    top: Top = 3,
    model: ModelOption = None,
    plies: Plies = 0,
    seed: Annotated[int, Option(help="For the dice.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Roll out a roll's best plays or, without dice, the position and its cube.

    A bare Position ID is rolled out without a cube. Ctrl-C gives the result so far.
    """
    position, dice = read_question(words)
    announce_compiling()
    engine = Engine(model, plies)
    lines = (
        play_lines(Engine(engine.model), position, dice, top) if dice else position_lines(position)
    )
    estimates: list[Estimate] = []
    bar: tqdm[Any] = tqdm(total=trials, unit=" trials", leave=False, delay=1)
    results = roll_out(engine, position.board, lines, trials, seed)
    with bar, closing(results), suppress(KeyboardInterrupt):
        for estimates in results:
            bar.set_postfix_str(f"{estimates[0].equity:+.3f} ± {estimates[0].margin:.3f}", False)
            bar.update(estimates[0].trials - bar.n)
    if not estimates:
        raise Exit(130)

    result: dict[str, Any] = {"trials": estimates[0].trials}
    if dice:
        estimates.sort(key=lambda estimate: -estimate.equity)
    elif len(estimates) == 2:
        cube = CubeHint(estimates[0].equity, estimates[1].equity, estimates[0].probabilities)
        result["cube"] = cube.as_json()
    if as_json:
        print(json.dumps(result | {"results": [asdict(estimate) for estimate in estimates]}))
        return
    show_question(position, dice)
    table = new_table("", "Equity", "95%", *CHANCES)
    table.columns[0].justify = "left"
    for e in estimates:
        table.add_row(e.name, f"{e.equity:+.3f}", f"± {e.margin:.3f}", *per_cent(e.probabilities))
    console.print(table)
    console.print(f"\n{result['trials']:,} trials at {plies}-ply, adjusted for luck.")
    if "cube" in result:
        console.print(f"Action: {result['cube']['action']}.", style="bold")
