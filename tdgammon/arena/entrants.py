"""Whatever a user may name as a player, and rating one against another."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

lazy from torch import nn

from board.match import Rules
from tdgammon.arena.duel import Score, duel, luck_pays
from tdgammon.arena.gnubg import Gnubg
from tdgammon.arena.players import Chooser, FunctionPlayer, JudgePlayer, Pubeval, RandomPlayer
from tdgammon.engine.engine import Engine
from tdgammon.engine.playout import Player
from tdgammon.network.model import Model
from tdgammon.weights import SHIPPED
lazy from tdgammon.engine.module_judge import judging

type Entrant = str | Path | Model | Player | nn.Module | Chooser

SIMPLE: dict[str, Callable[[], Player]] = {"random": RandomPlayer, "pubeval": Pubeval}


@contextmanager
def seated(
    who: Entrant, plies: int = 0, rules: Rules | None = None, bearoff: bool = True
) -> Iterator[Player]:
    """`plies` is the depth of a net, a module or gnubg. An `Engine` keeps its own."""
    name = who.lower() if isinstance(who, str) else None
    if name == "gnubg":
        with Gnubg(plies, rules) as gnubg:
            yield gnubg
    elif name in SIMPLE:
        if plies:
            raise ValueError(f"{who} does not search, so its plies must be 0")
        yield SIMPLE[name]()
    elif isinstance(who, str | Path | Model):
        if isinstance(who, str) and who not in SHIPPED and not Path(who).exists():
            choices = ", ".join([*SIMPLE, "gnubg", *SHIPPED])
            raise ValueError(f"there is no opponent {who}: choose {choices}, or a model file")
        yield Engine(who, plies, bearoff=bearoff)
    elif hasattr(who, "forward") and isinstance(who, nn.Module):  # others need not load torch
        with judging(who) as judge:
            yield JudgePlayer(judge, plies)
    else:
        yield FunctionPlayer(who) if callable(who) else who


def rate(
    player: Entrant,
    against: Entrant = "pubeval",
    games: int | None = None,
    *,
    precision: float = 0.01,
    plies: int = 0,
    opponent_plies: int = 0,
    rules: Rules | None = None,
    luck: bool | None = None,
    seed: int = 0,
    report: Callable[[Score], None] = lambda _: None,
) -> Score:
    """A duel, from `player`'s side. By default, luck is taken out where that saves time."""
    with seated(player, plies, rules) as first, seated(against, opponent_plies, rules) as second:
        # Luck is best weighed by the strongest net at hand, whoever is playing.
        judge = Engine().judge if (luck_pays(first, second) if luck is None else luck) else None
        return duel(
            first,
            second,
            games,
            precision=precision,
            seed=seed,
            rules=rules,
            luck_judge=judge,
            report=report,
        )
