"""Options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from tdgammon.engine import LEVELS, MAX_PLIES

MODEL_HELP = "A model file, a run folder, or a shipped net: deep (the default) or classic."
LEVEL_HELP = f"How well the net plays: {', '.join(LEVELS)}."

ModelOption = Annotated[str | None, Option("--model", help=MODEL_HELP, show_default=False)]
Plies = Annotated[
    int, Option(min=0, max=MAX_PLIES, help="Search depth, counted as gnubg counts it.")
]
AsJson = Annotated[bool, Option("--json", help="Print the result as one JSON value.")]
Question = Annotated[
    list[str],
    Argument(
        metavar="ID [DICE]", help="An XGID, a GNU Position ID or Position:Match; then 31, say."
    ),
]
Top = Annotated[int, Option(min=1, help="How many of the best plays.")]
MatchLength = Annotated[int | None, Option("--match", min=1, help="Play matches to this score.")]
Jacoby = Annotated[bool, Option("--jacoby", help="For money, gammons need a turned cube.")]
