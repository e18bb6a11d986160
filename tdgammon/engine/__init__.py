"""Choosing plays: evaluation, search and luck."""

MAX_PLIES = 3
DEFAULT_PLIES = 2
