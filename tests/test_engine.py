from functools import cache

import naive
import numpy as np
import pytest
from hypothesis import given
from support import boards_of, decisions, needs_gnubg, positions, random_model

from board.dice import CHANCES, OPENING_CHANCES, ROLLS
from tdgammon import Engine, Position, State
from tdgammon.arena.gnubg import run_script
from tdgammon.engine import bearoff
from tdgammon.engine.search import luck


@cache
def engine(plies=0, **options):
    return Engine(plies=plies, **options)


@pytest.mark.parametrize(
    ("position", "plies"),
    [
        (Position.start(), 1),
        (Position.from_points({13: 1, 2: 1}, {18: 1, 3: 2}), 2),
        (Position.from_points({7: 1}, {22: 1}), 3),
    ],
)
def test_without_filters_the_search_is_expectimax(position, plies):
    judge = engine().judge
    evaluate = cache(lambda position: judge.evaluate(position.board[None])[0].astype(float))
    for hint in engine(plies, filters=False).hint(position, (2, 1)):
        expected = naive.flip(naive.expectimax(evaluate, hint.play.result, plies))
        assert hint.equity == pytest.approx(naive.equity(expected), abs=1e-5)
        assert hint.probabilities == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("plies", [0, 1, 2])
def test_hints_are_sorted_and_led_by_a_play_at_full_depth(plies):
    for position, roll, losses in decisions(100):
        hints = engine(plies).hint(position, roll)
        assert {hint.play.result.id for hint in hints} == set(losses)
        assert [hint.equity for hint in hints] == sorted((h.equity for h in hints), reverse=True)
        assert hints[0].plies == plies


def test_a_batch_is_played_as_its_positions_are_one_by_one():
    many, rolls, _ = zip(*decisions(100), strict=True)
    singly = [engine(1).best_results([p], [roll])[0] for p, roll in zip(many, rolls, strict=True)]
    assert engine(1).best_results(many, rolls) == singly
    assert engine(1).best_results([], []) == []


@cache
def careless(plies):
    return Engine(random_model((8,), scale=1), plies, bearoff=False)


@given(positions())
def test_even_a_random_net_gives_consistent_chances(position):
    for plies in (0, 1):
        (p,) = careless(plies).evaluate([position])
        assert 0 <= p.win_backgammon <= p.win_gammon <= p.win <= 1
        assert 0 <= p.lose_backgammon <= p.lose_gammon <= 1 - p.win + 1e-6
        assert not (position.opponent[0] and p.win_gammon)
        assert not (position.mover[0] and p.lose_gammon)


def test_impossible_outcomes_in_a_race_are_exactly_zero():
    race, won, saved = careless(0).evaluate(
        [
            Position.from_points({6: 15}, {18: 15}),
            Position.from_points({1: 2}, {13: 14}),
            Position.from_points({4: 14}, {20: 1, 1: 14}),
        ]
    )
    assert race.win_backgammon == race.lose_backgammon == 0 < race.win_gammon
    assert won == (1, 0, 0, 0, 0)
    assert saved.win_backgammon == 0 < saved.win_gammon


@pytest.mark.parametrize("stacks", [{6: 1}, {6: 2, 3: 1}, {5: 1, 4: 1, 1: 3}])
def test_the_bearoff_database_against_plain_recursion(stacks):
    position = Position.from_points(stacks, {1: 1})
    chances = bearoff.database()[bearoff.ALL_OFF, bearoff.index(position.board, 0)]
    assert chances @ np.arange(32) == pytest.approx(naive.mean_rolls(position.mover), abs=1e-5)


def test_a_last_roll_is_exact():
    (p,) = engine().evaluate([Position.from_points({5: 1, 2: 1}, {1: 1})])
    assert p == pytest.approx((19 / 36, 0, 0, 0, 0))


@needs_gnubg
def test_bearoffs_with_gammons_agree_with_gnubg():
    generator = np.random.default_rng(0)

    def home(checkers):
        return dict(enumerate(generator.multinomial(checkers, [1 / 6] * 6).tolist(), 1))

    sizes = [(2, 15), (4, 15), (15, 3), (15, 15), (12, 13), (9, 10)] * 12
    many = [Position.from_points(home(mine), home(theirs)) for mine, theirs in sizes]
    script = f"""
gnubg.command("set player 0 human")
gnubg.command("new session")
context = dict(cubeful=0, plies=0, deterministic=1, prune=0, noise=0.0)
for text in {[position.id for position in many]}:
    report(gnubg.evaluate(gnubg.positionfromid(text), gnubg.cubeinfo(), context)[:5])
"""
    theirs = np.array(run_script(script))
    np.testing.assert_allclose(engine().evaluate(many), theirs, atol=2e-4)
    assert theirs[:, 1].max() > 0.1
    assert theirs[:, 3].max() > 0


@pytest.mark.parametrize(("opening", "chances"), [(False, CHANCES), (True, OPENING_CHANCES)])
def test_luck_averages_zero(opening, chances):
    boards = boards_of([Position.start()] * 21)
    lucks = luck(engine().judge, boards, ROLLS[:, ::-1].copy(), opening)[:, -1]
    assert lucks @ chances == pytest.approx(0, abs=1e-6)
    assert lucks[ROLLS.tolist().index([3, 1])] > 0.05


def test_senseless_depths_are_refused():
    with pytest.raises(ValueError, match="plies"):
        Engine(plies=4)


OPENINGS = {
    (3, 1): ["8/5 6/5"],
    (4, 2): ["8/4 6/4"],
    (5, 3): ["8/3 6/3"],
    (6, 1): ["13/7 8/7"],
    (6, 4): ["8/2 6/2", "24/18 13/9", "24/14"],
    (2, 1): ["24/23 13/11", "13/11 6/5"],
    (4, 1): ["24/23 13/9"],
    (5, 1): ["24/23 13/8"],
    (5, 2): ["24/22 13/8", "13/11 13/8"],
    (3, 2): ["24/21 13/11", "13/11 13/10", "24/22 13/10"],
    (4, 3): ["24/21 13/9", "13/10 13/9", "24/20 13/10"],
    (5, 4): ["24/20 13/8"],
    (6, 2): ["24/18 13/11"],
    (6, 3): ["24/18 13/10"],
    (6, 5): ["24/13"],
}  # gnubg's choices at 2-ply, with its runners-up within 0.015


@pytest.mark.parametrize("dice", OPENINGS, ids=str)
def test_the_opening_plays(dice):
    assert str(engine(2).hint(State(), dice)[0].play) in OPENINGS[dice]
