"""Choosing plays: evaluation, search and luck."""

MAX_PLIES = 3
DEFAULT_PLIES = 2

# Each level's search depth, and the standard deviation of its error in judging a play.
LEVELS = {
    "beginner": (0, 0.25),
    "casual": (0, 0.12),
    "intermediate": (0, 0.06),
    "advanced": (0, 0.03),
    "expert": (0, 0.0),
    "master": (DEFAULT_PLIES, 0.0),
}
