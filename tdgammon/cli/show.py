"""What several commands show. Results go to standard output, and all else to standard error."""

import sys
from collections.abc import Sequence

from numba.core import event
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text
from tqdm import tqdm

from board.position import Position
from board.text import BLACK_CHECKER, WHITE_CHECKER, draw
from tdgammon.engine.engine import Hint

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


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


def show_hints(hints: Sequence[Hint]) -> None:
    table = new_table("#", "Play", "Equity", "Loss", "Win", "W g", "W bg", "L g", "L bg", "Ply")
    table.columns[1].justify = "left"
    for rank, hint in enumerate(hints, 1):
        loss = f"{hints[0].equity - hint.equity:.3f}" if rank > 1 else ""
        chances = (f"{100 * chance:.1f}" for chance in hint.probabilities)
        table.add_row(
            str(rank), str(hint.play), f"{hint.equity:+.3f}", loss, *chances, str(hint.plies)
        )
    console.print(table)
