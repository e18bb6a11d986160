"""TD-Gammon: a network that learns backgammon by self-play with TD(λ)."""

lazy from board.match import Rules, State
lazy from board.position import Position, encode
lazy from board.state_ids import read_state
lazy from tdgammon.engine.engine import Engine

__all__ = ["Engine", "Position", "Rules", "State", "encode", "read_state"]
