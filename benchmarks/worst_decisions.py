"""The net's worst 0-ply decisions in its own games, as its own deeper search judges them."""

import numpy as np
import typer

from board.dice import roll_all
from board.games import are_over, new_games
from board.layout import BAR, HOME, MOVER, OFF, OPPONENT, Boards, Ints
from board.layouts import scattered
from board.position import Position
from tdgammon import Engine
from tdgammon.engine.playout import Mask
from tdgammon.engine.search import value_results


def decisions(engine: Engine, games: int, seed: int) -> tuple[Boards, Ints, Boards]:
    """Boards, dice and results. A fifth of the games start from a random layout."""
    numbers, generator = np.arange(games), np.random.default_rng(seed)
    plies: list[tuple[Boards, Ints, Boards]] = []
    boards = new_games(seed, numbers)
    boards[: games // 5] = [scattered(generator) for _ in range(games // 5)]
    while len(numbers):
        dice = roll_all(seed, numbers, np.full(len(numbers), len(plies)))
        plies.append((boards, dice, after := engine.choose(boards, dice)))
        boards, numbers = after[~are_over(after)], numbers[~are_over(after)]
    found, rolls, results = (np.concatenate(column) for column in zip(*plies, strict=True))
    return found, rolls, results


def kinds(boards: Boards) -> dict[str, Mask]:
    own, other = boards[:, MOVER, 1:BAR], boards[:, OPPONENT, 1:BAR]
    runs = np.lib.stride_tricks.sliding_window_view(other > 1, 5, axis=1).all(axis=2)
    return {
        "all": np.ones(len(boards), np.bool),
        "backgame": (own[:, -HOME:] > 1).sum(axis=1) > 1,
        "against a 5-prime": runs.any(axis=1) & own[:, -HOME:].any(axis=1),
        "a late anchor": own[:, -HOME:].any(axis=1) & (boards[:, OPPONENT, OFF] >= 5),
        "a stack of 7": own.max(axis=1) >= 7,
    }


def main(model: str = "deep", games: int = 300, seed: int = 0, top: int = 5) -> None:
    engine, deeper = Engine(model, 0), Engine(model, 2)
    boards, dice, played = decisions(engine, games, seed)
    best, losses = deeper.choose(boards, dice), np.zeros(len(boards))
    rows = np.flatnonzero((best != played).any(axis=(1, 2)))
    better, chosen = (
        deeper.judge.equity(value_results(deeper.judge, results[rows], 2, deeper.filters))
        for results in (best, played)
    )
    losses[rows] = np.maximum(better - chosen, 0)
    for name, mask in kinds(boards).items():
        found = losses[mask]
        print(
            f"{name:18}{len(found):7,} rolls, mean loss {found.mean():.4f}, most {found.max():.3f}"
        )
    for row in np.argsort(-losses)[:top]:
        position, (die1, die2) = Position.from_board(boards[row]), dice[row]
        print(f"{losses[row]:.3f}  tdgammon hint {position.id} {die1}{die2}")


if __name__ == "__main__":
    typer.run(main)
