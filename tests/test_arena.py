import json
from collections import Counter
from pathlib import Path

import naive
import numpy as np
import pytest
from scipy.stats import chisquare
from support import DECISIONS, ROOT, boards_of, decisions, needs_gnubg, random_model

from tdgammon import Engine, Position
from tdgammon.arena.decisions import Decisions
from tdgammon.arena.duel import Score, duel
from tdgammon.arena.gnubg import Gnubg
from tdgammon.arena.players import Pubeval, RandomPlayer


def test_pubeval_plays_by_its_published_features():
    weights = json.loads((ROOT / "tdgammon/arena/pubeval.json").read_text())
    positions, rolls, _ = zip(*decisions(8), strict=True)
    chosen = Pubeval().choose(boards_of(positions), np.array(rolls))
    for position, roll, result in zip(positions, rolls, chosen, strict=True):
        best = max(naive.pubeval(weights, position, play.result) for play in position.plays(roll))
        score = naive.pubeval(weights, position, Position.from_board(result))
        assert score == pytest.approx(best, abs=1e-4)


def test_random_plays_are_uniform():
    chosen = RandomPlayer().choose(boards_of([Position.start()] * 3200), np.array([(3, 1)] * 3200))
    counts = Counter(board.tobytes() for board in chosen)
    assert len(counts) == 16
    assert chisquare(list(counts.values())).pvalue > 0.001


def test_a_score_counts_cumulatively():
    score = Score.of(np.array([[n, n, 0] for n in (1, 2, 3, -1, -3, 1)], float))
    assert (score.wins, score.gammons, score.backgammons) == (4, 2, 1)
    assert (score.gammons_lost, score.backgammons_lost) == (1, 1)
    assert score.points_per_game == 0.5


def test_a_short_duel_of_quick_players_is_shared_out():
    reports = []
    duel(Pubeval(), Pubeval(), 4000, report=reports.append)
    assert len(reports) >= 8
    assert reports[-1].games == 4000


def test_a_player_ties_itself_on_paired_dice():
    score = duel(Pubeval(), Pubeval(), 200)
    assert (score.points_per_game, score.win_rate) == (0, 0.5)
    assert score.gammons == score.gammons_lost > 0


@pytest.fixture(scope="module")
def classic():
    return Engine("classic", plies=0)


@pytest.fixture(scope="module")
def truth(classic):
    return duel(classic, Pubeval(), 60_000, seed=1000)


def test_luck_narrows_the_interval_without_bias(classic, truth):
    raw, fair = (duel(classic, Pubeval(), 3000, luck_judge=j) for j in (None, classic.judge))
    assert fair.raw_points_per_game == raw.points_per_game
    assert fair.margin < raw.margin / 2
    assert abs(fair.points_per_game - truth.points_per_game) < 1.5 * (fair.margin + truth.margin)


@pytest.mark.parametrize("adjusted", [False, True])
def test_the_interval_covers(classic, truth, adjusted):
    judge = classic.judge if adjusted else None
    scores = [duel(classic, Pubeval(), 40, seed=seed, luck_judge=judge) for seed in range(150)]
    covered = np.mean([s.interval[0] < truth.points_per_game < s.interval[1] for s in scores])
    assert 0.89 <= covered < 1


def test_a_duel_stops_at_its_precision_and_repeats(classic):
    first, second = (duel(classic, RandomPlayer(), precision=0.03, seed=5) for _ in range(2))
    assert first == second
    assert 0.015 < first.margin <= 0.03


@needs_gnubg
def test_gnubg_has_its_known_error_rate():
    with Gnubg() as gnubg:
        assert Decisions.load(DECISIONS).rate(gnubg).error_rate == pytest.approx(4.0, abs=0.15)


@needs_gnubg
def test_gnubg_beats_the_classic_net(cli):
    result = cli("evaluate", "classic", "--against", "gnubg", "--games", 200, "--json").json
    assert result["luck_adjusted"]
    assert -0.5 < result["interval"][0] < result["interval"][1] < 0


def test_a_missing_gnubg_is_named(cli, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    assert cli("evaluate", "--against", "gnubg").fails_with("not installed")


@pytest.mark.parametrize("games", [1, 2, 101])
def test_evaluate_plays_the_games_asked_for(cli, games):
    random_model((8,)).save(Path("weak"))
    result = cli("evaluate", "classic", "--against", "weak", "--games", games, "--json").json
    assert result["games"] == games
    assert result["win_rate"] > 0.9
    assert result["interval"][0] <= result["points_per_game"] <= result["interval"][1]


def test_a_run_folder_gets_a_table_and_a_plot(cli):
    cli("train", "--games", 600, "--hidden", 8, "--workers", 1, "--out", "run")
    result = cli("evaluate", "run", "--games", 50, "--json").json
    assert result["checkpoints"][-1]["trained_games"] == 600
    assert len(result["checkpoints"]) == len(list(Path("run/checkpoints").iterdir())) > 1
    assert "600" in cli("evaluate", "run", "--decisions", DECISIONS).out
    assert Path("run/evaluation.png").exists()
    assert Path("run/error-rate.png").exists()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda text: f"Mes décisions\n\n{text}".encode("utf-16"),
        lambda text: text.replace('"id"', '"ID"').replace('"31"', "[3, 1]").encode(),
    ],
)
def test_the_error_rate_is_the_mean_loss_however_the_file_is_saved(cli, save):
    plays = Position.start().plays((3, 1))
    losses = [{p.result.id: x if str(p) == "8/5 6/5" else 1 for p in plays} for x in (0, 0.05)]
    rows = [json.dumps({"id": Position.start().id, "dice": "31", "loss": loss}) for loss in losses]
    Path("two.jsonl").write_bytes(save("\n".join(rows)))
    assert cli("evaluate", "--decisions", "two.jsonl", "--json").json["error_rate"] == 25


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no decisions"),
        ('{"id": "4HPw', "line 1: it is not valid JSON"),
        ('\n{"id": "4HPwATDgc/ABMA"}', "line 2: expected"),
        ('{"id": "4HPwATDgc/ABMA", "dice": "77", "loss": {}}', "dice are"),
        ('{"id": "4HPwATDgc/ABMA", "dice": "31", "loss": {"a": NaN}}', "must be a number"),
        ('{"id": "4HPwATDgc/ABMA", "dice": "31", "loss": {}}', "no loss for"),
    ],
)
def test_a_damaged_decisions_file_is_named(cli, text, cause):
    Path("bad.jsonl").write_text(text)
    assert cli("evaluate", "--decisions", "bad.jsonl").fails_with(cause)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--games 0", "games must"),
        ("--precision 0", "precision must"),
        ("--games 9 --precision 0.1", "not both"),
        ("--against nobody", "no opponent"),
        ("--opponent-plies 1", "does not search"),
        ("--plies 9", "--plies"),
        ("--decisions nothing", "No such file"),
        ("nothing", "no model"),
    ],
)
def test_senseless_flags(cli, flags, cause):
    assert cli("evaluate", *flags.split()).fails_with(cause)
