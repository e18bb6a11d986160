import os
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import naive
import numpy as np
import pytest
import torch
from hypothesis import assume, given
from support import (
    ROOT,
    command,
    positions,
    random_model,
    same_weights,
    wait_for,
)

from board.features import PER_SIDE, encode_with_features
from board.layouts import backgame, late_contact, primes, scattered
from tdgammon import Engine, Position
from tdgammon.arena.duel import duel
from tdgammon.arena.players import RandomPlayer
from tdgammon.engine.judge import Judge
from tdgammon.learn import deep, fit
from tdgammon.learn.lockstep import CpuSearcher, Games, Ply, samples
from tdgammon.learn.run import Run
from tdgammon.learn.settings import from_preset
from tdgammon.learn.soap import Soap
from tdgammon.learn.training import train
from tdgammon.network.model import Model

TINY = ("--preset", "deep", "--hidden", "32,16,16")


def features(position):
    return encode_with_features(position.board[None], fixed_colours=False)[0, 198:]


@given(positions())
def test_features_treat_both_sides_alike(position):
    ours, theirs = features(position), features(Position(position.opponent, position.mover))
    np.testing.assert_array_equal(ours[:PER_SIDE], theirs[PER_SIDE : 2 * PER_SIDE])
    assert np.abs(ours).max() < 8


@given(positions())
def test_shots_count_the_rolls_that_hit(position):
    assume(position.mover[25] or any(position.mover[7:]))

    def hits(dice):
        for order in (dice, dice[::-1]):
            states = {(position.mover, position.opponent)}
            for die in order * (2 if dice[0] == dice[1] else 1):
                states = {after for state in states for after in naive.steps(*state, die)}
                if any(other[25] > position.opponent[25] for _, other in states):
                    return True
        return False

    assert 24 * features(position)[9] == pytest.approx(sum(map(hits, naive.ROLLS)))


@pytest.mark.parametrize("layout", [scattered, backgame, primes, late_contact])
def test_random_layouts_are_games_in_play(layout):
    generator = np.random.default_rng(0)
    positions = {Position.from_board(layout(generator)) for _ in range(300)}
    assert sum(not position.is_over for position in positions) == 300


def test_lambda_returns_flip_at_each_ply_and_stop_where_play_was_not_greedy():
    def ply(tag, wins, greedy):
        boards = np.full((2, 2, 32), [[[tag]], [[tag + 1]]], np.int8)
        backups = np.array([[win, 0, 0, 0, 0] for win in wins], np.float32)
        return Ply(boards, backups, backups, np.zeros(2, bool), np.array(greedy), 0)

    plies = [ply(0, [0.6, 0.6], [True, False]), ply(2, [0.2, 0.2], [True, True])]
    found = samples([*plies, ply(4, [1, 1], [True, True])], 0.5, np.random.default_rng(0))
    by_tag = found.returns[..., 0].ravel()[found.boards[..., 0, 0].ravel().argsort()]
    np.testing.assert_allclose(by_tag, [0.75, 0.6, 0.1, 0.1, 1, 1], rtol=1e-6)


def test_soap_fits_correlated_inputs_that_stall_adam():
    torch.manual_seed(0)
    inputs = torch.randn(256, 1) + 0.03 * torch.randn(256, 20)
    targets = inputs @ torch.randn(20, 3)
    ours, theirs = torch.nn.Linear(20, 3), torch.nn.Linear(20, 3)
    soap, adam = Soap([ours]), torch.optim.Adam(theirs.parameters())
    for step in range(400):
        losses = [(layer(inputs) - targets).square().mean() for layer in (ours, theirs)]
        rate = adam.param_groups[0]["lr"] = 0.05 * (1 - step / 400)
        gradient = torch.column_stack(torch.autograd.grad(losses[0], ours.parameters()))
        soap.step([gradient], torch.tensor(rate))
        soap.turn_if_due(step + 1)
        adam.zero_grad()
        losses[1].backward()
        adam.step()
    assert losses[0] < losses[1] / 10


@pytest.mark.parametrize("bf16", [True, False])
def test_lockstep_self_play_learns(tmp_path, monkeypatch, bf16):
    if bf16 and not fit._has_bf16():
        pytest.skip("this processor has no bf16")
    monkeypatch.setattr(fit, "_has_bf16", lambda: bf16)
    run = Run.create(tmp_path, from_preset("deep", (32, 16, 16), games=5000, workers=1))
    train(run)
    assert duel(Engine(run.model_path, 0), RandomPlayer(), 200).points_per_game > 2
    assert "pruning_loss" in run.metrics()[-1]


@pytest.mark.parametrize(
    ("preset", "games", "workers"), [("deep", 300, 1), ("deep", 300, 2), ("polish", 20, 1)]
)
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, preset, games, workers):
    settings = from_preset(preset, (32, 16, 16), games=games, workers=workers)
    whole, broken = (Run.create(tmp_path / name, settings) for name in ("whole", "broken"))
    train(whole)
    assert not train(broken, watch=lambda progress: progress.games < games / 6).is_finished
    train(broken)
    assert same_weights(whole.folder, broken.folder)


@pytest.mark.parametrize("stop", [3, 5])
def test_a_run_turns_to_expected_updates_whether_or_not_it_stops(tmp_path, monkeypatch, stop):
    monkeypatch.setattr(deep, "SAMPLED_STEPS", 16)  # four rounds
    settings, rounds = from_preset("deep", (32, 16, 16), games=240, workers=1), count(1)
    whole, broken = (Run.create(tmp_path / name, settings) for name in ("whole", "broken"))
    train(whole)
    assert not train(broken, watch=lambda _: next(rounds) < stop).is_finished
    assert ("memory.boards" in broken.load()[1]) == (stop > 4)
    train(broken)
    assert same_weights(whole.folder, broken.folder)


def test_a_net_continues_into_a_larger_one(cli):
    cli("train", *TINY, "--games", 50, "--workers", 1, "--out", "small")
    flags = "--preset deep --hidden 48,32,16,16 --games 50 --workers 1 --from small --json"
    model = Model.load(cli("train", *flags.split()).json["model"])
    assert (model.architecture.hidden, model.games) == ((48, 32, 16, 16), 100)


def test_a_continued_net_keeps_its_kind_of_relu(cli, tmp_path):
    random_model((16, 16), "relu", inputs="features-1").save(tmp_path / "plain.safetensors")
    flags = "--preset deep --games 20 --workers 1 --from plain.safetensors --json"
    model = Model.load(cli("train", *flags.split()).json["model"])
    assert model.architecture.activation == model.pruner.architecture.activation == "relu"


@pytest.mark.parametrize("workers", [1, 2])
def test_distilling_copies_any_net_however_wrong(tmp_path, workers):
    teacher = random_model((8,), scale=0.3)
    settings = from_preset("distil", (32, 16), games=600 * workers, workers=workers, alpha=0.01)
    run = Run.create(tmp_path, settings.continuing(teacher.architecture), teacher)
    train(run)
    boards = Games.start(1, np.arange(64)).boards
    copied, original = (Judge.of(m).evaluate(boards) for m in (Model.load(tmp_path), teacher))
    assert np.abs(copied - original).mean() < 0.02


def test_distilling_needs_a_net_to_copy(cli):
    assert cli("train", "--preset", "distil").fails_with("--from")


def test_divergence_stops_the_run(cli):
    assert cli("train", *TINY, "--games", 999, "--workers", 1, "--alpha", 1e4).fails_with(
        "diverged"
    )


@pytest.mark.skipif(sys.platform != "linux", reason="finds the follower through /proc")
def test_a_lost_rank_leaves_a_clear_error_and_a_resumable_run(cli, tmp_path):
    arguments = command("train", *TINY, "--games", 2500, "--workers", 2, "--out", "run")
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as leader:
        wait_for(tmp_path / "run" / "state.safetensors", leader)
        follower, *_ = Path(f"/proc/{leader.pid}/task/{leader.pid}/children").read_text().split()
        os.kill(int(follower), signal.SIGKILL)
        errors = leader.communicate(timeout=60)[1]
    assert leader.returncode == 1
    assert "a worker was lost" in errors
    assert "Traceback" not in errors
    assert cli("train", "--resume", "run", "--json").json["games"] == 2500


@pytest.mark.skipif(sys.platform != "linux", reason="names the loopback interface")
def test_torchrun_trains_as_our_own_workers_do(cli, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    launch = (
        "-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port 29517"
    )
    flags = [*TINY, "--games", "100"]
    arguments = [sys.executable, *launch.split(), ROOT / "train.py", *flags, "--out", "launched"]
    subprocess.run(arguments, check=True, timeout=200)
    cli("train", *flags, "--workers", 2, "--out", "spawned")
    assert same_weights("launched", "spawned")


def test_expected_backups_are_the_mean_of_the_sampled_ones():
    searcher, boards = CpuSearcher(Judge.of(random_model((8,)))), Position.start().board[None]
    dice = np.array([(a, b) for a in range(1, 7) for b in range(1, 7)])
    found = searcher.choose(boards.repeat(36, axis=0), dice)
    mean = found.values[found.best].mean(axis=0)
    np.testing.assert_allclose(searcher.expect(boards)[0], mean, atol=1e-6)
