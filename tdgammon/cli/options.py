"""Options that several commands share."""

from typing import Annotated

from typer import Option

from tdgammon.engine import MAX_PLIES

MODEL_HELP = "A model file, a run folder, or a shipped net: deep (the default) or classic."

ModelOption = Annotated[str | None, Option("--model", help=MODEL_HELP, show_default=False)]
Plies = Annotated[
    int, Option(min=0, max=MAX_PLIES, help="Search depth, counted as gnubg counts it.")
]
AsJson = Annotated[bool, Option("--json", help="Print the result as one JSON value.")]
