"""Games in the terminal. The user is White."""

from contextlib import suppress
from itertools import count

from board.dice import Dice, roll, starter
from board.layout import WHITE, points_if_beaten
from board.notation import write_play
from board.position import Play, Position
from tdgammon.cli.show import console, show_board, show_hints
from tdgammon.engine.engine import Engine

HELP = """\
You are O. You move from 24 towards 1, and bear off at the bottom right.
Type a play, such as 8/5 6/5, bar/22, 13/7*/5 or 6/off(2), or one of these:
  list     number the legal plays; then type a number
  hint     the engine's best plays
  undo     take back your last play
  resign   give up the game
  help     show this again
  quit     leave"""
RESULTS = {1: "1 point", 2: "a gammon: 2 points", 3: "a backgammon: 3 points"}


def play_games(engine: Engine, seed: int) -> None:
    with suppress(ImportError):
        import readline  # noqa: F401  (line editing, where the system has it)
    console.print(HELP)
    yours = engines = 0
    with suppress(EOFError):
        for number in count():
            points = Game(engine, seed, number).play()
            yours, engines = yours + max(points, 0), engines + max(-points, 0)
            winner = "You win" if points > 0 else "The engine wins"
            console.print(f"\n{winner} {RESULTS[abs(points)]}.", style="bold")
            console.print(f"Score: you {yours}, the engine {engines}.")
            if not _confirm("Another game?"):
                break
    console.print(f"\nThanks for playing. The dice were those of --seed {seed}.")


class Game:
    def __init__(self, engine: Engine, seed: int, number: int) -> None:
        self.engine, self.seed, self.number = engine, seed, number
        self.history = [Position.start(starter(roll(seed, number, 0)))]
        self.choices: list[int] = []  # the plies at which the user chose a play

    @property
    def position(self) -> Position:
        return self.history[-1]

    @property
    def dice(self) -> Dice:
        """They go by the ply, so a play taken back meets the same rolls again."""
        dice = roll(self.seed, self.number, len(self.history) - 1)
        return max(dice), min(dice)

    @property
    def rolled(self) -> str:
        return "".join(map(str, self.dice))

    def play(self) -> int:
        """Play to the end, and return the user's points."""
        yours, engines = roll(self.seed, self.number, 0)
        console.print(f"\nOpening roll: you {yours}, the engine {engines}.")
        while not self.position.is_over:
            if self.position.turn != WHITE:
                self._engine_turn()
            elif self._user_turn() == "resign":
                return -points_if_beaten(self.position.board)
        show_board(self.position)
        return self.position.points_lost * (-1 if self.position.turn == WHITE else 1)

    def _engine_turn(self) -> None:
        play = self.engine.hint(self.position, self.dice)[0].play
        # The board is numbered from the user's side, so the engine's play is too.
        said = f"plays {write_play(play.steps, mirrored=True)}" if play.steps else "cannot move"
        console.print(f"X rolls {self.rolled} and {said}.", style="red")
        self.history.append(play.result)

    def _user_turn(self) -> str | None:
        plays = self.position.plays(self.dice)
        console.print()
        show_board(self.position)
        if not plays[0].steps:
            console.print(f"You roll {self.rolled} and cannot move.", style="cyan")
            self.history.append(plays[0].result)
            return None
        only = f" (Enter plays {plays[0]})" if len(plays) == 1 else ""
        while True:
            match input(f"You roll {self.rolled}{only}> ").strip().lower():
                case "quit" | "q" | "exit":
                    raise EOFError
                case "help" | "?":
                    console.print(HELP)
                case "hint" | "h":
                    show_hints(self.engine.hint(self.position, self.dice)[:5])
                case "list" | "l":
                    console.print("\n".join(f"{n:3}  {play}" for n, play in enumerate(plays, 1)))
                case "undo" | "u" if self.choices:
                    del self.history[self.choices.pop() + 1 :]
                    return None
                case "undo" | "u":
                    console.print("There is no play to take back.")
                case "resign":
                    if _confirm(f"Resign {RESULTS[points_if_beaten(self.position.board)]}?"):
                        return "resign"
                case text:
                    if play := self._read(text, plays):
                        console.print(f"You play {play}.", style="cyan")
                        self.choices.append(len(self.history) - 1)
                        self.history.append(play.result)
                        return None

    def _read(self, text: str, plays: list[Play]) -> Play | None:
        """The play that the user typed or picked, or None once they are told why not."""
        numbered = {str(number): play for number, play in enumerate(plays, 1)}
        if not text and len(plays) == 1:
            return plays[0]
        if text in numbered:
            return numbered[text]
        if text.isdigit() or not text:
            console.print(f"Type a play, or its number in the list, from 1 to {len(plays)}.")
            return None
        try:
            return self.position.parse_play(self.dice, text)
        except ValueError as error:
            console.print(f"Not played: {error}.", style="yellow")
            return None


def _confirm(question: str) -> bool:
    return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
