"""Games in the terminal. The user is White."""

import shlex
from contextlib import suppress

from board.dice import Dice, parse_dice
from board.layout import WHITE
from board.match import Action, Cube, Roll, State
from board.notation import write_play
from board.position import Play, Position
from board.state_ids import write_xgid
from tdgammon.analysis.review import objection
from tdgammon.cli.show import console, program, show_board, show_cube, show_hints, show_state
from tdgammon.engine.engine import Engine
from tdgammon.engine.sitting import Sitting

HELP = """\
You are O. You move from 24 towards 1, and bear off at the bottom right.
Type a play, such as 8/5 6/5, bar/22, 13/7*/5 or 6/off(2), or one of these:
  list     number the choices; then type a number
  hint     what the engine would do
  undo     take back your last play
  id       the position as an XGID
  resign   give up the game
  help     show this again
  quit     leave; the match is saved"""


class Terminal:
    def __init__(self, sitting: Sitting, opponent: Engine, adviser: Engine, tutor: bool) -> None:
        self.sitting, self.opponent, self.adviser, self.tutor = sitting, opponent, adviser, tutor
        self.terms = sitting.terms
        self.shown: Position | None = None  # the board that is on the screen

    @property
    def state(self) -> State:
        return self.sitting.match.state

    def play(self) -> None:
        with suppress(ImportError):
            import readline  # noqa: F401  (line editing, where the system has it)
        console.print(HELP)
        with suppress(EOFError, KeyboardInterrupt):
            self._play_game()
            while not self.state.is_match_over and _confirm("Next game?", default=True):
                self._play_game()
        if self.sitting.game.actions:
            file = shlex.quote(str(self.sitting.path))
            console.print(f"\nReview it: {program()} analyse {file}")
            if not self.state.is_match_over:
                console.print(f"Carry on:  {program()} play --resume --file {file}")

    def _play_game(self) -> None:
        if self.sitting.between_games:
            while len(set(opening := self._dice("Opening roll, your die first"))) == 1:
                console.print("The opening roll is never a double.")
            console.print(f"\nOpening roll: you {opening[0]}, the engine {opening[1]}.")
            self.sitting.start_game(opening)
            self.sitting.save()
            self.shown = None
        while not (result := self.state.result):
            action = self._user_action() if self.state.decider == WHITE else self._engine_action()
            if action is not None:
                self.sitting.game.do(action)
                self.sitting.save()
        if self.state.position.is_over:
            show_board(self.state.position)
        winner, (yours, engines) = (
            ("You win", "The engine wins")[result.winner],
            self.state.final_score,
        )
        points = f"{result.points} point{'s' * (result.points > 1)}"
        console.print(
            f"\n{winner} {points}{' and the match' * self.state.is_match_over}.", style="bold"
        )
        console.print(f"Score: you {yours}, the engine {engines}.")

    def _dice(self, prompt: str) -> Dice:
        while self.terms.dice == "manual":
            if (text := input(f"{prompt}> ")).strip().lower() in ("quit", "q"):
                raise EOFError
            try:
                return parse_dice(text)
            except ValueError as error:
                console.print(f"Not rolled: {error}.", style="yellow")
        return self.sitting.next_dice()

    def _engine_action(self) -> Action:
        state = self.state
        action = self.opponent.act(state, cubeless=not self.terms.cube)
        if isinstance(action, Play):
            # The board is numbered from the user's side, so the engine's play is too.
            said = (
                f"plays {write_play(action.steps, mirrored=True)}"
                if action.steps
                else "cannot move"
            )
            console.print(f"X rolls {_rolled(state)} and {said}.", style="red")
        elif isinstance(action, Cube):
            console.print(f"X {action.value}{'es' if action == Cube.PASS else 's'}.", style="red")
        return Roll(self._dice("X rolls")) if action is None else action

    def _user_action(self) -> Action | None:
        """None after an undo."""
        state = self.state
        if not self.sitting.awaits_person:
            return Roll(self._dice("You roll"))
        if self.shown != state.position:
            self.shown = state.position
            console.print()
            show_state(state) if self.terms.cube else show_board(state.position)
        choices, prompt = _choices(state)
        if state.dice and not state.position.plays(state.dice)[0].steps:
            console.print(f"You roll {_rolled(state)} and cannot move.", style="cyan")
            return choices[0][1]
        while True:
            match input(f"{prompt}> ").strip().lower():
                case "quit" | "q" | "exit":
                    raise EOFError
                case "help" | "?":
                    console.print(HELP)
                case "hint" | "h" if state.dice:
                    position = state if self.terms.cube else state.position
                    show_hints(self.adviser.hint(position, state.dice)[:5])
                case "hint" | "h":
                    show_cube(self.adviser.cube(state))
                case "list" | "l":
                    console.print("\n".join(f"{n:3}  {c}" for n, (c, _) in enumerate(choices, 1)))
                case "id":
                    console.print(write_xgid(state))
                case "undo" | "u":
                    if self._undo():
                        return None
                case "resign":
                    _, points = resignation = self.adviser.resignation(state)
                    if _confirm(f"Resign for {points} point{'s' * (points > 1)}?"):
                        return resignation
                case text:
                    action = self._read(text, choices)
                    if action is not None and self._stands(action):
                        if isinstance(action, Play):
                            console.print(f"You play {action}.", style="cyan")
                        return Roll(self._dice("You roll")) if isinstance(action, Roll) else action

    def _read(self, text: str, choices: list[tuple[str, Action]]) -> Action | None:
        """What the user typed or picked, or None once they are told why not."""
        state, text = self.state, {"drop": "pass"}.get(text, text)
        if not text and (len(choices) == 1 or choices[0][0] == "roll"):
            return choices[0][1]
        for number, (name, action) in enumerate(choices, 1):
            if text in (str(number), name) or (not state.dice and text == name[0]):
                return action
        try:
            if text == Cube.DOUBLE.value and self.terms.cube:
                state.after(Cube.DOUBLE)
            if state.dice and text and not text.isdigit():
                return state.position.parse_play(state.dice, text)
            console.print(f"Type your choice, or its number in the list, from 1 to {len(choices)}.")
        except ValueError as error:
            console.print(f"Not played: {error}.", style="yellow")
        return None

    def _stands(self, action: Action) -> bool:
        verdict = self.tutor and objection(self.adviser, self.state, action, self.terms.cube)
        if not verdict:
            return True
        advice = f"Tutor: that is {verdict.severity}, and loses {verdict.loss:.3f}."
        console.print(f"{advice} Better: {verdict.best}.", style="yellow")
        return _confirm("Do it anyway?")

    def _undo(self) -> bool:
        for index, (state, action) in reversed(list(enumerate(self.sitting.game.history()))):
            if state.turn == WHITE and isinstance(action, Play) and action.steps:
                self.sitting.game.rewind(index)
                self.sitting.save()
                self.shown = None
                return True
        console.print("There is no play to take back.")
        return False


def _choices(state: State) -> tuple[list[tuple[str, Action]], str]:
    """The user's choices by name, and the prompt for them."""
    if state.dice:
        plays = state.position.plays(state.dice)
        only = f" (Enter plays {plays[0]})" if len(plays) == 1 else ""
        return [(str(play), play) for play in plays], f"You roll {_rolled(state)}{only}"
    if state.doubled:
        answers = [Cube.TAKE, Cube.PASS] + [Cube.BEAVER] * state.rules.beavers
        names = [answer.value for answer in answers]
        return list(zip(names, answers, strict=True)), f"To {2 * state.cube}: {' or '.join(names)}"
    return [("roll", Roll((1, 1))), ("double", Cube.DOUBLE)], "Enter to roll, or double"


def _rolled(state: State) -> str:
    return "".join(map(str, sorted(state.dice or (), reverse=True)))


def _confirm(question: str, default: bool = False) -> bool:
    answer = input(f"{question} {'[Y/n]' if default else '[y/N]'} ").strip().lower()
    return answer in ("y", "yes") or (default and not answer)
