"""Cubeless backgammon for Gymnasium: `gymnasium.make("tdgammon.env:Backgammon-v0")`.

An action moves one checker by one die, so that it means the same in every position.
"""

from contextlib import ExitStack
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from board.dice import MAX_SEED, roll, starter
from board.encoding import UNITS, encode_boards
from board.layout import (
    BAR,
    BLACK,
    CHECKERS,
    COLOUR,
    MOVER,
    OFF,
    Floats,
    points_lost,
    turned,
)
from board.position import Position
from board.steps import Unplayed, legal_steps, take_step, unplayed, without
from board.text import draw
lazy from tdgammon.arena.entrants import Entrant, seated

ACTIONS = 6 * BAR  # 6 * (source - 1) + (die - 1), where the bar is source 25
FORFEIT = -3.0  # as bad as any loss, so that an illegal action never pays

type Info = dict[str, Any]


class Backgammon(gymnasium.Env[Floats, np.int64]):
    """The agent is White against `opponent`, or plays both sides if that is None."""

    metadata = {"render_modes": ["ansi", "human"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self, opponent: Entrant | None = "random", plies: int = 0, render_mode: str | None = None
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"the render mode is ansi or human, not {render_mode!r}")
        self.render_mode, self._stack = render_mode, ExitStack()
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self.observation_space = gymnasium.spaces.Box(0, CHECKERS / 2, (UNITS + 6,), np.float32)
        self._opponent = (
            None if opponent is None else self._stack.enter_context(seated(opponent, plies))
        )
        self._steps: list[tuple[int, int]] = []
        self._left: Unplayed = ()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        self._seed, self._ply = int(self.np_random.integers(MAX_SEED)), 0
        self._board = Position.start(starter(roll(self._seed, 0, 0))).board
        self._next_decision()
        return self._observe()

    def step(self, action: np.int64 | int) -> tuple[Floats, float, bool, bool, Info]:
        """The reward is the result of the game, for the player who took the action."""
        if not self._steps:
            raise gymnasium.error.ResetNeeded("no game is being played: call reset()")
        source, die = int(action) // 6 + 1, int(action) % 6 + 1
        if (source, die) not in self._steps:
            reward = FORFEIT
        else:
            take_step(self._board, source, max(source - die, OFF))
            self._left = without(self._left, die)
            self._steps = legal_steps(self._board, self._left)
            if self._board[MOVER, OFF] == CHECKERS:
                reward = points_lost(turned(self._board))
            elif self._steps:
                reward = 0
            else:
                self._board = turned(self._board)
                reward = self._next_decision()
        if reward:
            self._steps, self._left = [], ()
        observation, info = self._observe()
        return observation, float(reward), bool(reward), False, info

    def action_masks(self) -> NDArray[np.int8]:
        mask = np.zeros(ACTIONS, np.int8)
        for source, die in self._steps:
            mask[6 * source + die - 7] = 1
        return mask

    @property
    def position(self) -> Position:
        """With the steps taken so far in this turn."""
        return Position.from_board(self._board)

    def render(self) -> Any:
        player = "X" if self.position.turn == BLACK else "O"
        task = f"{player} to play {' '.join(map(str, self._left))}" if self._left else "Game over"
        text = f"{draw(self.position)}\n{task}"
        if self.render_mode == "human":
            print(text)
        return text if self.render_mode == "ansi" else None

    def close(self) -> None:
        self._stack.close()

    def _next_decision(self) -> int:
        """Roll on until the agent can move. Return its result if the opponent wins first."""
        while True:
            dice = roll(self._seed, 0, self._ply)
            self._ply += 1
            if self._opponent and self._board[MOVER, COLOUR] == BLACK:
                self._board = self._opponent.choose(self._board[np.newaxis], np.array([dice]))[0]
                if lost := points_lost(self._board):
                    return -lost
                continue
            self._left = unplayed(dice)
            self._steps = legal_steps(self._board, self._left)
            if self._steps:
                return 0
            self._board = turned(self._board)

    def _observe(self) -> tuple[Floats, Info]:
        observation = encode_boards(self._board[np.newaxis], False, UNITS + 6)[0]
        for die in self._left:
            observation[UNITS + die - 1] += 1
        if self.render_mode == "human":
            self.render()
        turn = int(self._board[MOVER, COLOUR])
        return observation, {"action_mask": self.action_masks(), "turn": turn}


gymnasium.register("Backgammon-v0", f"{__name__}:Backgammon")
