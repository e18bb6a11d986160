import random
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env
from support import needs_gnubg, random_model
from torch import nn

from board.batch import MAX_GAMES
from board.layout import START
from board.moves import all_results
from tdgammon import Batch, Engine, Position, encode, rate, train_module
from tdgammon.env import Backgammon
from tdgammon.network.module import Network


def as_white(position):
    return encode(Position(position.mover, position.opponent))


def test_a_batch_plays_as_single_positions_do():
    batch, rng, finished = Batch(6, seed=1), np.random.default_rng(0), 0
    for _ in range(200):
        positions = [batch.position(game) for game in range(6)]
        plays = [p.plays(tuple(dice)) for p, dice in zip(positions, batch.dice, strict=True)]
        results = [play.result for legal in plays for play in legal]
        inputs, wins = batch.afterstates()
        np.testing.assert_array_equal(batch.states(), list(map(as_white, positions)))
        np.testing.assert_array_equal(inputs, list(map(as_white, results)))
        assert wins.tolist() == [result.points_lost for result in results]
        scores = rng.integers(3, size=len(wins))
        chosen = batch.best(scores)
        assert chosen.tolist() == [row.argmax() for row in np.split(scores, batch.starts[1:-1])]
        for game, points in enumerate(batch.step(chosen)):
            result = plays[game][chosen[game]].result
            assert points == result.points_lost
            assert batch.position(game) == (Position.start(batch.turns[game]) if points else result)
            assert not points or len(set(batch.dice[game])) == 2
            finished += points > 0
    assert finished > 6
    assert torch.from_numpy(inputs).data_ptr() == inputs.ctypes.data


def test_more_plays_than_the_first_buffer_holds():
    position = Position.from_points(dict.fromkeys(range(9, 24), 1), {1: 15})
    results, starts = all_results(np.array([position.board, START] * 9), np.ones((18, 2), int))
    assert np.diff(starts).tolist() == [len(position.plays((1, 1))), 42] * 9
    assert (results[: starts[2]] == results[starts[-3] :]).all()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Batch(MAX_GAMES + 1), "1 to"),
        (lambda: Batch(2).step([0]), "each of the 2"),
        (lambda: Batch(2).step([0.0, 0.0]), "whole number"),
        (lambda: Batch(2).step([0, -1]), "game 1 has no play"),
        (lambda: Batch(2).step([999, 0]), "game 0 has no play"),
        (lambda: Batch(2).best([1]), "scores"),
        (lambda: rate(nn.Linear(198, 3), games=2), "1 or 5 chances"),
        (lambda: train_module(nn.Linear(198, 5), 9), "sigmoid"),
        (lambda: rate(lambda *_: "8/5", games=2), "not one of the plays"),
        (lambda: Backgammon("nobody"), "no opponent"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "opponent", [None, "random", "classic", pytest.param("gnubg", marks=needs_gnubg)]
)
def test_the_environment_passes_gymnasium_s_checks(opponent):
    with gymnasium.make("tdgammon.env:Backgammon-v0", opponent=opponent) as env:
        check_env(env.unwrapped)


def test_the_masks_lead_to_exactly_the_legal_plays():
    env, rng = Backgammon(None), random.Random(0)

    def replay(actions):
        outcome = env.reset(seed=5)[0], 0, False, False, {}
        for action in actions:
            outcome = env.step(action)
        return outcome

    def turns(actions, steps):
        if not steps:
            yield actions
        else:
            replay(actions)
            for action in np.flatnonzero(env.action_masks()):
                yield from turns([*actions, action], steps - 1)

    history = []
    for _ in range(3):
        left = replay(history)[0][198:].astype(int)
        position, dice = env.position, tuple(np.repeat(np.arange(1, 7), left)[:2].tolist())
        ways = list(turns(history, len(position.plays(dice)[0].steps)))
        reached = {(replay(way), env.position)[1] for way in ways}
        assert reached == {play.result for play in position.plays(dice)}
        history = rng.choice(ways)


@pytest.mark.parametrize("opponent", [None, "pubeval"])
def test_the_reward_is_the_result(opponent):
    env, rewards = Backgammon(opponent), set()
    env.action_space.seed(0)
    for seed in range(20):
        info, over = env.reset(seed=seed)[1], False
        while not over:
            assert opponent is None or info["turn"] == 0
            actor = info["turn"]
            _, reward, over, _, info = env.step(env.action_space.sample(info["action_mask"]))
        own, other = env.position.sides[actor], env.position.sides[1 - actor]
        winner, loser = (own, other) if reward > 0 else (other, own)
        assert (winner[0], abs(reward)) == (15, 1 if loser[0] else 3 if any(loser[19:]) else 2)
        rewards.add(reward)
    assert rewards == {1, 2, 3} if opponent is None else min(rewards) == -3
    env.reset()
    assert env.step(6 * 24)[1:3] == (-3, True)  # from an empty bar
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_a_module_and_a_function_play_as_the_engine_does():
    model = random_model((12,))
    engine = Engine(model, 0, filters=False)

    def chooser(position, dice, plays):
        (result,) = engine.best_results([position], [dice])
        return next(play for play in plays if play.result == result)

    scores = [rate(who, "pubeval", 6, luck=False) for who in (engine, Network.from_model(model))]
    assert scores == [rate(chooser, "pubeval", 6, luck=False)] * 2


def test_a_module_with_one_output_learns():
    torch.manual_seed(0)
    net = nn.Sequential(nn.Linear(198, 32), nn.ReLU(), nn.Linear(32, 1), nn.Sigmoid())
    train_module(net, 800)
    assert net.training
    assert rate(net, "random", 100, luck=False).win_rate > 0.85


def test_a_round_robin_of_a_run_logged_for_tensorboard(cli):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    flags = "--games 3000 --hidden 0 --workers 1 --tensorboard --out run --json"
    score = cli("train", *flags.split()).json["pubeval"]
    *_, last = EventAccumulator("run/tensorboard").Reload().Scalars("pubeval/points_per_game")
    assert (last.step, last.value) == (3000, pytest.approx(score["points_per_game"]))

    entrants = "tournament", "random", "run", "classic", "--checkpoints", 2, "--games", 100
    first, *middle, last = standings = cli(*entrants, "--json").json
    assert (first["name"], last["name"], len(middle)) == ("classic", "random", 2)
    assert "run at 3,000" in first["against"]
    assert sum(row["overall"]["points_per_game"] for row in standings) == pytest.approx(0)
    assert first["overall"]["games"] == 300
    assert "v 4" in cli(*entrants).out
    assert cli("tournament", "classic").fails_with("2 to 64")


def test_the_findings_are_drawn_and_carried_on(cli):
    flags = "findings", "--games", 300, "--rated", 20, "--out", "out"
    found = cli(*flags, "--json").json
    assert [row["at"] for row in found["hidden"]] == [0, 10, 20, 40, 80]
    assert found["hidden"][3] | {"at": 0.7} in found["lambda"]
    assert found["games"][-1]["points_per_game"] == found["plies"][0]["points_per_game"]
    assert Path("out/findings.png").read_bytes().startswith(b"\x89PNG")
    assert cli(*flags, "--seed", 1).fails_with("other settings")
