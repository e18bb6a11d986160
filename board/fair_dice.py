"""Dice that a player can check: the hash of a secret seed is shown first, and the seed last."""

import hashlib
import secrets

from board.dice import Dice, dice_from, starter
from board.match import Match, Roll


def new_seed() -> int:
    return secrets.randbits(128)


def seed_hash(seed: int) -> str:
    return _sha256(str(seed))


def fair_roll(seed: int, game: int, ply: int) -> Dice:
    return dice_from(int(_sha256(f"{seed}:{game}:{ply}"), 16), ply)


def check_rolls(match: Match, seed: int, promised_hash: str) -> int:
    """Count the rolls. A ValueError names the first that the seed did not give."""
    if seed_hash(seed) != promised_hash.lower():
        raise ValueError(f"the seed's hash is {seed_hash(seed)}, not the one that was shown")
    for number, game in enumerate(match.games):
        rolls = (action.dice for action in game.actions if isinstance(action, Roll))
        for ply, dice in enumerate(rolls):
            due = fair_roll(seed, number, ply)
            if sorted(dice) != sorted(due):
                raise ValueError(
                    f"game {number + 1}, roll {ply + 1} was {dice[0]}{dice[1]},"
                    f" but the seed gives {due[0]}{due[1]}"
                )
            if ply == 0 and starter(due) != game.states[0].turn:
                raise ValueError(f"game {number + 1} was begun by the wrong player")
    return match.rolls


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
