import socket
import threading
from functools import cache

import naive
import numpy as np
import pytest
from support import DECISIONS, boards_of, needs_gnubg, sample_positions

from board.fibs import read_board, write_board
from board.match import Cube, Rules, State
from board.position import Play
from board.records import read_match
from tdgammon import Engine, Position
from tdgammon.arena import external
from tdgammon.arena.decisions import Decisions
from tdgammon.arena.duel import duel
from tdgammon.arena.gnubg import Gnubg, run_script
from tdgammon.arena.players import Pubeval
from tdgammon.engine import LEVELS
from tdgammon.engine.cube import CubefulJudge, scales
from tdgammon.engine.engine import CubeHint
from tdgammon.engine.rollout import Line, roll_out, stratified_dice
from tdgammon.engine.stakes import match_equities

PUBLISHED = {  # Kazaross's XG2 table, in per cent
    (1, 2): 67.736,
    (1, 3): 75.076,
    (1, 4): 81.436,
    (2, 3): 59.947,
    (2, 4): 66.870,
    (3, 4): 57.150,
    (3, 5): 64.795,
    (4, 7): 69.924,
    (5, 7): 62.638,
    (7, 11): 70.021,
}


@cache
def engine(plies=0):
    return Engine(plies=plies)


def believing(chances):
    """A judge with these chances for every position."""

    def predict(boards, wanted, out):
        out[wanted] = chances

    return CubefulJudge(predict, None, engine().judge.bearoff)


def test_the_match_equity_table():
    chances = (1 + match_equities()) / 2
    for (a, b), expected in PUBLISHED.items():
        assert chances[0, a, b] == pytest.approx(expected / 100, abs=0.01)
    assert chances[1, 2:6, 1] == pytest.approx([0.48803, 0.32264, 0.31002, 0.19012], abs=0.01)
    np.testing.assert_allclose(chances[0] + chances[0].T, 1)
    assert (np.diff(chances[0, 1:, 1:]) > 0).all()


def test_a_cube_decision_that_gnubg_worked():
    judge = believing([0.72823, 0.44002, 0.03186, 0.08099, 0.00505])
    position = Position.from_id("mM+JAUis3ZABMA")
    boards = boards_of([State(position), State(position, Rules(7), (2, 4))])
    money, match = map(CubeHint.of, judge.evaluate(boards))
    assert (money.no_double, money.double_take) == pytest.approx((1.029, 1.5), abs=1e-3)
    assert money.action == "too good, pass"
    middle, half = scales(boards)[:, 1]
    chances = (1 + middle + half * np.array([match.no_double, match.double_take, 1])) / 2
    assert chances == pytest.approx([0.4316, 0.5038, 0.4285], abs=0.01)


@needs_gnubg
@pytest.mark.parametrize(
    "stakes",
    [
        {},
        {"rules": Rules(jacoby=True)},
        {"cube": 2, "owner": 0},
        {"cube": 4, "owner": 1},
        {"rules": Rules(7), "score": (0, 5)},
        {"rules": Rules(7), "score": (3, 1), "cube": 2, "owner": 0},
        {"rules": Rules(9), "score": (5, 1), "cube": 2, "owner": 1},
        {"rules": Rules(7), "score": (5, 6), "is_crawford": True},
        {"rules": Rules(7), "score": (6, 3), "cube": 2, "owner": 0},
    ],
    ids=str,
)
def test_on_gnubg_s_chances_our_cubeful_values_are_gnubg_s(stakes):
    rules, compared = stakes.get("rules", Rules()), 0
    with Gnubg(0, rules) as gnubg:
        for position in sample_positions(80):
            state = State(Position(position.mover, position.opponent), **stakes)
            question = f"evaluation fibsboard {write_board(state.board)} plies 0 cubeful"
            *chances, theirs = map(float, gnubg.ask(question).split())
            if max(position.mover[20:]) and max(position.opponent[20:]):  # no database knows it
                judge, boards = believing(chances), boards_of([state])
                middle, half = scales(boards)[:, 0]
                ours = middle - half * judge.equity(judge.for_mover(boards, judge.evaluate(boards)))
                ours, tolerance = ((1 + ours) / 2, 0.012) if rules.length else (ours / half, 1e-4)
                assert ours[0] == pytest.approx(theirs, abs=tolerance)
                compared += 1
    assert compared > 15


@pytest.mark.parametrize("plies", [1, 2, 3])
def test_the_cube_on_the_last_roll(plies):
    cube = engine(plies).cube(Position.from_points({5: 1, 2: 1}, {1: 1}))
    assert (cube.no_double, cube.double_take) == pytest.approx((2 / 36, 4 / 36), abs=1e-6)
    assert cube.action == "double, take"
    assert engine(plies).cube(Position.from_points({3: 1, 1: 1}, {1: 1})).action == "double, pass"


def test_the_search_sees_a_redouble():
    """After a miss the opponent has a last roll of their own, and can double with it."""
    position = Position.from_points({5: 1, 2: 1}, {4: 1, 1: 1})
    cube = engine(3).cube(position)
    assert cube.double_take == pytest.approx(2 * (19 - 17) / 36, abs=1e-6)  # they cash


def test_a_hopeless_double_is_beavered():
    behind = State(Position.from_points({13: 15}, {6: 15}), Rules(beavers=True))
    assert engine().act(behind.after(Cube.DOUBLE)) == Cube.BEAVER


def test_checker_play_respects_the_score():
    """At 2-away, 1-away the trailer's single win leads to a coin toss, and a gammon wins."""
    aims = {(1, 2): lambda p: p.win + p.win_gammon, (2, 1): lambda p: p.win - p.lose_gammon}
    differences = 0
    for position in sample_positions(20):
        white, plays = Position(position.mover, position.opponent), set()
        for score, aim in aims.items():
            hints = engine().hint(State(white, Rules(3), score, is_crawford=True), (4, 1))
            aimed = [aim(hint.probabilities) for hint in hints]
            assert aimed[0] == pytest.approx(max(aimed), abs=1e-5)
            plays.add(hints[0].play)
        differences += len(plays) > 1
    assert differences > 20


def test_levels_get_stronger():
    decisions = Decisions.load(DECISIONS)
    rates = [decisions.rate(Engine.at_level(level)).error_rate for level in list(LEVELS)[:-1]]
    assert rates == sorted(set(rates), reverse=True)


@pytest.mark.parametrize("rules", [Rules(), Rules(jacoby=True), Rules(3)], ids=str)
def test_cubeful_luck_is_unbiased(rules):
    classic = Engine("classic", 0)
    raw = duel(classic, Pubeval(), 2000, rules=rules, seed=1)
    fair = duel(classic, Pubeval(), 200, rules=rules, luck_judge=classic.judge)
    assert abs(fair.points_per_game - raw.points_per_game) < fair.margin + raw.margin
    assert fair.margin < 2 * raw.margin
    assert raw.interval[0] > (0.2 if rules.length else 0.7)  # pubeval takes every double


@needs_gnubg
def test_gnubg_holds_its_own_in_matches(cli):
    result = cli("evaluate", "--against", "gnubg", "--match", 5, "--games", 60, "--json").json
    assert abs(result["points_per_game"]) < 0.08


@cache
def exact_win(position):
    """Two-sided: each play is chosen knowing the opponent's position."""
    if position.is_over:
        return 0
    return np.mean([max(1 - exact_win(r) for r in naive.results(position, d)) for d in naive.ROLLS])


@pytest.mark.parametrize(
    ("mover", "opponent"), [({6: 2, 2: 1}, {5: 1, 3: 2}), ({6: 1, 4: 3}, {2: 4})]
)
def test_a_rollout_agrees_with_the_exact_bearoff(mover, opponent):
    position = Position.from_points(mover, opponent)
    *_, (estimate,) = roll_out(engine(), position.board, [Line("", position.board)], 360)
    assert estimate.probabilities.win == pytest.approx(exact_win(position), abs=1e-3)
    assert estimate.equity == pytest.approx(2 * exact_win(position) - 1, abs=2e-3)


def test_a_rollout_corrects_a_net_that_knows_nothing_of_the_bearoff():
    position = Position.from_points({6: 2, 2: 1}, {5: 1, 3: 2})
    bare = Engine("classic", 0, bearoff=False)
    *_, (estimate,) = roll_out(bare, position.board, [Line("", position.board)], 2592)
    assert abs(estimate.equity - (2 * exact_win(position) - 1)) < estimate.margin + 0.005 < 0.03


def test_the_first_two_rolls_are_stratified():
    first, second = (stratified_dice(5, np.arange(1296), ply) for ply in (0, 1))
    assert len(np.unique(np.hstack([first, second]), axis=0)) == 1296
    assert len(np.unique(first[36:72], axis=0)) == len(np.unique(second[36:72], axis=0)) == 36


def test_the_rollout_command(cli):
    last_roll = "XGID=--A--A------------------a-:0:0:1:00:0:0:0:0:10"
    cube = cli("rollout", last_roll, "--trials", 36, "--json").json["cube"]
    assert (cube["no_double"], cube["double_take"]) == pytest.approx((2 / 36, 4 / 36), abs=0.01)
    plays, again = (
        cli("rollout", "4HPwATDgc/ABMA", 31, "--trials", 36, "--json").json for _ in "12"
    )
    assert plays == again
    assert plays["results"][0]["name"] == "8/5 6/5"
    assert 0.05 < plays["results"][0]["equity"] < 0.3
    assert cli("rollout", last_roll, "--trials", 1).fails_with("trials must")


def test_ctrl_c_gives_the_rollout_so_far(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("tqdm.tqdm.update", interrupt)
    assert cli("rollout", "4HPwATDgc/ABMA", "--json").json["trials"] == 36


@pytest.fixture
def server():
    complaints = []
    with external.listen(engine(), 0, complaints.append) as server:
        threading.Thread(target=server.serve_forever).start()
        yield server.server_address, complaints
        server.shutdown()


def test_the_external_player_drops_a_bad_question_and_goes_on(server):
    address, complaints = server
    for question, reply in (
        (b"junk", b""),
        (write_board(State().board, 3, 1).encode(), b"8/5 6/5\n"),
    ):
        with socket.create_connection(address, 30) as connection:
            connection.sendall(question + b"\n\0")
            assert connection.makefile("rb").readline() == reply
    assert address[0] == "127.0.0.1"
    assert len(complaints) == 1


@needs_gnubg
def test_gnubg_applies_every_play_in_twenty_matches(server, monkeypatch, tmp_path):
    sent, answer = [], external.answer

    def record(engine, question):
        state, reply = read_board(question), answer(engine, question)
        if state.dice and reply:
            sent.append(
                (
                    state.board[:, 27:30].tolist(),
                    state.position.parse_play(state.dice, reply).result.id,
                )
            )
        return reply

    monkeypatch.setattr(external, "answer", record)
    run_script(
        f"""
for line in ("set confirm new off", "set display off", "set seed 1", "set player 1 gnubg",
        "set player 1 chequerplay evaluation plies 0",
        "set player 1 cubedecision evaluation plies 0",
        "set player 0 external 127.0.0.1:{server[0][1]}"):
    gnubg.command(line)
for number in range(20):
    gnubg.command("new match 3")
    gnubg.command('save match "{tmp_path}/%02d.sgf"' % number)
""",
        seconds=400,
    )
    matches = [read_match(path) for path in sorted(tmp_path.glob("*.sgf"))]
    history = [pair for match in matches for game in match.games for pair in game.history()]
    applied = [
        (state.board[:, 27:30].tolist(), action.result.id)
        for state, action in history
        if state.turn == 0 and isinstance(action, Play) and action.steps
    ]
    assert [match.state.is_match_over for match in matches] == [True] * 20
    assert applied == sent
    assert not server[1]
