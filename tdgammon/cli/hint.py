"""`tdgammon hint`."""

import json
from typing import Annotated

from typer import Argument, Option

from tdgammon.cli.options import AsJson, ModelOption, Plies
from tdgammon.engine import DEFAULT_PLIES
lazy from board.dice import parse_dice
lazy from board.position import Position
lazy from tdgammon.cli.show import announce_compiling, console, show_board, show_hints
lazy from tdgammon.engine.engine import Engine


def hint(
    position_id: Annotated[str, Argument(metavar="ID", help="A GNU Position ID.")],
    dice: Annotated[list[str], Argument(metavar="DICE", help="The roll, such as 31.")],
    model: ModelOption = None,
    plies: Plies = DEFAULT_PLIES,
    top: Annotated[int, Option(min=1, help="How many plays to show. JSON has them all.")] = 8,
    as_json: AsJson = False,
) -> None:
    """Rank the plays of a roll, by cubeless equity."""
    position, roll = Position.from_id(position_id), parse_dice(" ".join(dice))
    announce_compiling()
    hints = Engine(model, plies).hint(position, roll)
    if as_json:
        plays = [
            {
                "play": str(hint.play),
                "result": hint.play.result.id,
                "equity": hint.equity,
                "probabilities": hint.probabilities,
                "plies": hint.plies,
            }
            for hint in hints
        ]
        print(json.dumps({"id": position.id, "dice": roll, "plays": plays}))
    else:
        show_board(position)
        console.print(f"\nO to play {roll[0]}{roll[1]}. Chances are in per cent.\n")
        show_hints(hints[:top])
