"""A person's decision in a match, and all that follows until their next one."""

from board.layout import WHITE
from board.match import Action, Cube, Result, Roll
from tdgammon.analysis.review import Verdict, objection
from tdgammon.engine.engine import Engine
from tdgammon.engine.sitting import Sitting
from tdgammon.web.forms import Decision


def decide(
    sitting: Sitting, decision: Decision, opponent: Engine, adviser: Engine
) -> Verdict | Result | None:
    """Carry a decision out and save the match, or return what the player should first hear."""
    if decision.kind == "start":
        if not sitting.between_games:
            raise ValueError("a game is still being played")
        sitting.start_game(sitting.next_dice())
    else:
        action, state = _action(sitting, decision, adviser), sitting.match.state
        state.after(action)  # raises, with the reason
        if decision.careful and isinstance(action, Result):
            return action
        if decision.careful and (fault := objection(adviser, state, action, sitting.terms.cube)):
            return fault
        sitting.game.do(action)
    carry_on(sitting, opponent)
    return None


def carry_on(sitting: Sitting, opponent: Engine) -> None:
    """Play the engine's turns, and roll for a person who cannot double."""
    while not (sitting.between_games or sitting.awaits_person):
        state = sitting.match.state
        action = None if state.decider == WHITE else opponent.act(state, not sitting.terms.cube)
        sitting.game.do(action or Roll(sitting.next_dice()))
    sitting.save()


def _action(sitting: Sitting, decision: Decision, adviser: Engine) -> Action:
    state = sitting.match.state
    if not sitting.awaits_person:
        raise ValueError("no game is being played")
    match decision.kind:
        case "roll":
            return Roll(sitting.next_dice())
        case "resign":
            return adviser.resignation(state)
        case "play":
            if not state.dice:
                raise ValueError("the dice are not rolled yet")
            moves = " ".join(f"{source}/{target}" for source, target in decision.steps)
            return state.position.parse_play(state.dice, moves)
    return Cube(decision.kind)
