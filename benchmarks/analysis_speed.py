"""`tdgammon analyse` beside GNU Backgammon's 2-ply analysis of a .mat, start-up included."""

import json
import time
from pathlib import Path

import typer
from measure import tdgammon

from tdgammon.arena.gnubg import run_script

SCRIPT = """
for line in ('import mat "%s"', "set analysis chequerplay evaluation plies 2",
        "set analysis cubedecision evaluation plies 2", "analyse match"):
    gnubg.command(line)
for number, game in enumerate(gnubg.match(analysis=1, statistics=0)["games"], 1):
    move = 0
    for turn in game["game"]:
        move += turn["action"] == "move"
        found = turn.get("analysis", {})
        if found.get("moves"):
            loss = found["moves"][0]["score"] - found["moves"][found["imove"]]["score"]
            report([number, move, "play", loss])
        if "very bad" in (found.get("cube-skill"), turn["action"] != "move" and found.get("skill")):
            report([number, move, "cube", 1])
"""


def main(files: list[Path]) -> None:
    for path in files:
        start = time.perf_counter()
        theirs = run_script(SCRIPT % path.resolve(), seconds=1800)
        their_seconds, ours = time.perf_counter() - start, tdgammon("analyse", path, "--json")
        flagged = {(e["game"], e["move"], e["kind"]) for e in json.loads(ours.output)[0]["errors"]}
        blunders = {(game, move, kind) for game, move, kind, loss in theirs if loss > 0.12}
        print(
            f"{path.name}: {ours.seconds:.1f} s, gnubg {their_seconds:.1f} s"
            f" ({their_seconds / ours.seconds:.1f} times as long);"
            f" we flag {len(blunders & flagged)} of its {len(blunders)} errors above 0.12"
        )


if __name__ == "__main__":
    typer.run(main)
