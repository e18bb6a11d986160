"""Lockstep self-play for a user's own torch module."""

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy

from board.dice import check_seed
from tdgammon.engine.module_judge import judging, outputs_of
from tdgammon.learn.lockstep import CpuSearcher, Games, samples

GAMES, PLIES_A_ROUND, BATCHES_A_ROUND = 128, 8, 8


def train_module(
    module: nn.Module,
    games: int,
    optimiser: torch.optim.Optimizer | None = None,
    *,
    lam: float = 0.7,
    seed: int = 0,
) -> None:
    """Fit `module` to its own λ-returns for about `games` games, by default with Adam."""
    check_seed(seed)
    if not 0 <= lam <= 1:
        raise ValueError(f"lambda must be from 0 to 1, not {lam}")
    optimiser = optimiser or torch.optim.Adam(module.parameters(), lr=0.003)
    generator, table, played = np.random.default_rng(seed), Games.start(seed, np.arange(GAMES)), 0
    while played < games:
        with judging(module) as judge:
            plies = [
                table.advance(CpuSearcher(judge), seed, GAMES, generator)
                for _ in range(PLIES_A_ROUND)
            ]
        played += sum(ply.ended for ply in plies)
        for batch in samples(plies, lam, generator).batches(BATCHES_A_ROUND):
            outputs = outputs_of(module, np.concatenate(batch.boards))
            returns = torch.from_numpy(np.concatenate(batch.returns)).to(outputs).clamp(0, 1)
            optimiser.zero_grad()
            torch.autograd.backward(binary_cross_entropy(outputs, returns[:, : outputs.shape[1]]))
            optimiser.step()
