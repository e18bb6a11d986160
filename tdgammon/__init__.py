"""TD-Gammon: a network that learns backgammon by self-play with TD(λ)."""

lazy from board.position import Position, encode
lazy from tdgammon.engine.engine import Engine

__all__ = ["Engine", "Position", "encode"]
