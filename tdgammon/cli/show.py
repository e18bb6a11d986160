"""What several commands show. Results go to standard output, and all else to standard error."""

import shlex
import shutil
import sys
import threading
from collections.abc import Sequence
from dataclasses import replace

from numba.core import event
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text
from tqdm import tqdm

from board.dice import Dice
from board.match import State
from board.position import Position
from board.text import BLACK_CHECKER, WHITE_CHECKER, describe_stakes, draw
from tdgammon.engine.engine import CubeHint, Hint, Probabilities

CHANCES = "Win", "W g", "W bg", "L g", "L bg"

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
tqdm.set_lock(threading.RLock())  # its own is a semaphore, which SIGTERM would leak


class _CompileNotice(event.Listener):
    shown = False

    def on_start(self, event: event.Event) -> None:
        if not self.shown:
            self.shown = True
            tqdm.write("Compiling kernels. This happens once, and takes a moment.", sys.stderr)

    def on_end(self, event: event.Event) -> None:
        pass


def announce_compiling() -> None:
    event.register("numba:compile", _CompileNotice())


def program() -> str:
    """How to call us again. After `make`, the virtual environment is not on the PATH."""
    return "tdgammon" if shutil.which("tdgammon") else f"{shlex.quote(sys.executable)} -m tdgammon"


def new_table(*headings: str) -> Table:
    table = Table(
        *headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )
    for column in table.columns:
        column.justify = "right"
    return table


def show_board(position: Position) -> None:
    text = Text(draw(position))
    text.highlight_regex(r"[|+.-]|bar", "dim")
    text.highlight_regex(WHITE_CHECKER, "bold cyan")
    text.highlight_regex(BLACK_CHECKER, "bold red")
    console.print(text)


def show_state(state: State) -> None:
    """From the side of the player who must decide, who is O."""
    sides = state.position.sides
    show_board(Position(sides[state.decider], sides[1 - state.decider]))
    console.print(f"{describe_stakes(state)}.")


def show_question(position: Position | State, dice: Dice | None) -> None:
    if isinstance(position, State):
        show_state(replace(position, doubled=False))
    else:
        show_board(position)
    task = f"to play {dice[0]}{dice[1]}" if dice else "on roll"
    cubeless = ", without a cube" * isinstance(position, Position)
    console.print(f"\nO {task}{cubeless}. Chances are in per cent.\n")


def per_cent(probabilities: Probabilities) -> list[str]:
    return [f"{100 * chance:.1f}" for chance in probabilities]


def show_hints(hints: Sequence[Hint]) -> None:
    table = new_table("Play", "Equity", "Loss", *CHANCES, "Ply")
    table.columns[0].justify = "left"
    for hint in hints:
        loss = "" if hint is hints[0] else f"{hints[0].equity - hint.equity:.3f}"
        chances = per_cent(hint.probabilities)
        table.add_row(str(hint.play), f"{hint.equity:+.3f}", loss, *chances, str(hint.plies))
    console.print(table)


def show_cube(cube: CubeHint) -> None:
    table = new_table("No double", "Double, take", "Double, pass", *CHANCES)
    equities = (f"{value:+.3f}" for value in (cube.no_double, cube.double_take, cube.double_pass))
    table.add_row(*equities, *per_cent(cube.probabilities))
    console.print(table)
    console.print(f"\nAction: {cube.action}.", style="bold")
