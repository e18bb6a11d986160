"""What the page is told. Colour 0 is White, and each side numbers its own places."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from board.fair_dice import seed_hash
from board.layout import BLACK
from board.match import Cube, Game, Result, State
from board.notation import write_play
from board.position import Play
from board.records.mat import write_mat
from board.state_ids import write_gnu_id, write_xgid
from board.steps import step_graph
from tdgammon.analysis.report import as_json, describe
from tdgammon.analysis.review import Review, Verdict
from tdgammon.engine.engine import Engine
from tdgammon.engine.sitting import Sitting

type Json = dict[str, Any]

HINTS = 5


def state_view(state: State) -> Json:
    rules = state.rules
    return {
        "sides": state.position.sides,
        "turn": state.turn,
        "dice": state.dice,
        "cube": state.cube,
        "owner": state.owner,
        "doubled": state.doubled,
        "score": state.final_score,
        "length": rules.length,
        "crawford": state.is_crawford,
        "jacoby": rules.jacoby,
        "beavers": rules.beavers,
        "xgid": write_xgid(state),
        "gnu_id": write_gnu_id(state),
    }


def summary(sitting: Sitting) -> Json:
    state, terms = sitting.match.state, sitting.terms
    return {
        "key": sitting.path.stem,
        "level": terms.level,
        "opponent": terms.opponent,
        "uses_cube": terms.cube,
        "length": state.rules.length,
        "score": state.final_score,
        "is_over": sitting.is_over,
    }


def match_view(sitting: Sitting) -> Json:
    state, seed = sitting.match.state, sitting.terms.seed
    to_play = state.dice if sitting.awaits_person and not sitting.is_over else None
    return summary(sitting) | {
        "revision": sitting.revision,
        "game": len(sitting.match.games),
        "between_games": sitting.between_games,
        "state": state_view(state),
        "result": state.result and state.result._asdict(),
        "log": list(_log(sitting.game)),
        "steps": step_graph(state.board, to_play) if to_play else None,
        "hash": seed_hash(seed),
        "seed": str(seed) if sitting.is_over else None,
    }


def caution_view(caution: Verdict | Result, state: State) -> Json:
    if isinstance(caution, Result):
        return {"points": caution.points}
    return asdict(caution) | {"severity": caution.severity, "steps": _best_steps(caution, state)}


def hint_view(engine: Engine, state: State, cubeless: bool) -> Json:
    if state.dice:
        hints = engine.hint(state.position if cubeless else state, state.dice)[:HINTS]
        return {"plays": [hint.as_json() | {"steps": hint.play.steps} for hint in hints]}
    if state.may_double or state.doubled:
        return {"cube": engine.cube(state).as_json()}
    return {"probabilities": engine.evaluate([state.position])[0]}


def review_view(review: Review) -> Json:
    """The errors come in the order of play, each with its place on the chart."""
    first_rolls: dict[int, int] = {}
    for index, roll in enumerate(review.rolls):
        first_rolls.setdefault(roll.game, index)
    errors = [
        describe(review, moment, verdict)
        | {
            "roll": first_rolls.get(moment.game, 0) + max(moment.move - 1, 0),
            "side": moment.state.decider,
            "state": state_view(moment.state),
            "played_steps": moment.action.steps if isinstance(moment.action, Play) else [],
            "best_steps": _best_steps(verdict, moment.state),
        }
        for moment, verdict in review.verdicts
        if verdict.severity or verdict.kind == "illegal"
    ]
    view = as_json(review) | {"errors": errors, "standing": review.standing, "mat": None}
    with suppress(ValueError):  # a game from a set-up position has no .mat
        view["mat"] = write_mat(review.match)
    return view | {"first_rolls": list(first_rolls.values())}


def _best_steps(verdict: Verdict, state: State) -> Any:
    return state.position.parse_play(state.dice, verdict.best).steps if state.dice else []


def _log(game: Game) -> Iterator[Json]:
    """The board is numbered from White's side, so Black's plays are written that way too."""
    for state, action in game.history():
        entry: Json = {"side": state.decider, "dice": None, "steps": []}
        match action:
            case Play(steps):
                text = write_play(steps, mirrored=state.turn == BLACK)
                yield entry | {"dice": state.dice, "steps": steps, "text": text}
            case Cube.DOUBLE:
                yield entry | {"text": f"Double to {2 * state.cube}"}
            case Cube():
                yield entry | {"text": action.value.title()}
            case Result():
                yield entry | {"text": "Resign"}
