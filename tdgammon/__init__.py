"""TD-Gammon: a network that learns backgammon by self-play with TD(λ)."""

lazy from board.batch import Batch
lazy from board.match import Rules, State
lazy from board.position import Position, encode
lazy from board.state_ids import read_state
lazy from tdgammon.arena.entrants import rate
lazy from tdgammon.engine.engine import Engine
lazy from tdgammon.learn.own_module import train_module

__all__ = [
    "Batch",
    "Engine",
    "Position",
    "Rules",
    "State",
    "encode",
    "rate",
    "read_state",
    "train_module",
]
