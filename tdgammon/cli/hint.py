"""`tdgammon hint`."""

import json

from tdgammon.cli.options import AsJson, ModelOption, Plies, Question, Top
from tdgammon.engine import DEFAULT_PLIES
lazy from board.match import State
lazy from board.state_ids import write_gnu_id, write_xgid
lazy from tdgammon.cli.question import read_question
lazy from tdgammon.cli.show import announce_compiling, show_cube, show_hints, show_question
lazy from tdgammon.engine.engine import Engine


def hint(
    words: Question,
    model: ModelOption = None,
    plies: Plies = DEFAULT_PLIES,
    top: Top = 8,
    as_json: AsJson = False,
) -> None:
    """Rank the plays of a roll or, without dice, give the cube action.

    Plays from a bare Position ID are judged without a cube.
    """
    position, dice = read_question(words)
    announce_compiling()
    engine = Engine(model, plies)
    state = position if isinstance(position, State) else State(position)
    ids = {"xgid": write_xgid(state), "gnu_id": write_gnu_id(state)}
    if dice:
        hints = engine.hint(position, dice)
        if as_json:
            print(json.dumps(ids | {"dice": dice, "plays": [h.as_json() for h in hints]}))
        else:
            show_question(position, dice)
            show_hints(hints[:top])
    else:
        cube = engine.cube(state)
        if as_json:
            print(json.dumps(ids | {"cube": cube.as_json()}))
        else:
            show_question(state, dice)
            show_cube(cube)
