"""The `tdgammon` command, and how its errors reach the user."""

import gc
import sys
from collections.abc import Callable

import typer

from tdgammon.cli.analyse import analyse
from tdgammon.cli.chapter import chapter
from tdgammon.cli.convert import convert
from tdgammon.cli.evaluate import evaluate
from tdgammon.cli.external import external
from tdgammon.cli.findings import findings
from tdgammon.cli.hint import hint
from tdgammon.cli.play import play
from tdgammon.cli.rollout import rollout
from tdgammon.cli.serve import serve
from tdgammon.cli.tournament import tournament
from tdgammon.cli.train import train
from tdgammon.cli.verify import verify

COMMANDS: tuple[Callable[..., None], ...] = (
    train,
    evaluate,
    tournament,
    serve,
    play,
    hint,
    rollout,
    analyse,
    convert,
    verify,
    external,
    chapter,
    findings,
)


def main(only: Callable[..., None] | None = None) -> None:
    """Run `tdgammon`, or `only` one of its commands as a program of its own."""
    gc.set_threshold(100_000)  # or a tenth of start-up goes to scanning what the imports make
    app = typer.Typer(
        help="TD-Gammon: a network that learns backgammon by self-play.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for command in (only,) if only else COMMANDS:
        # An XGID may begin with a dash, and hold any letter.
        takes_ids = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
        app.command(context_settings=takes_ids if command in (hint, rollout) else None)(command)
    try:
        app()
    except OSError as error:
        sys.exit(
            f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}"
        )
    except (ValueError, FloatingPointError) as error:
        sys.exit(f"Error: {error}")
