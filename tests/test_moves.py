import naive
import pytest
from hypothesis import given, settings
from support import decisions, dice, positions

from tdgammon import Position


def plays(mover, opponent, roll):
    return sorted(map(str, Position.from_points(mover, opponent).plays(roll)))


@settings(max_examples=1500)
@given(positions(), dice)
def test_plays_are_the_naive_results_once_each(position, roll):
    results = [play.result for play in position.plays(roll)]
    assert len(results) == len(set(results))
    assert set(results) == naive.results(position, roll)


def test_plays_are_those_of_an_outside_engine():
    for position, roll, losses in decisions():
        assert sorted(play.result.id for play in position.plays(roll)) == sorted(losses)


def test_the_start_has_447_plays_over_all_rolls():
    rolls = [(high, low) for high in range(1, 7) for low in range(1, high + 1)]
    assert sum(len(Position.start().plays(roll)) for roll in rolls) == 447


def test_no_cap_drops_a_play():
    position = Position.from_points(dict.fromkeys([24, 22, *range(20, 7, -1)], 1), {24: 2})
    assert {play.result for play in position.plays((1, 1))} == naive.results(position, (1, 1))
    assert len(position.plays((1, 1))) > 1500


def test_the_bar_comes_first():
    assert plays({25: 2, 13: 2}, {6: 2}, (6, 1)) == ["bar/24"]


def test_a_closed_board_leaves_one_empty_play():
    position = Position.from_points({25: 1, 13: 2}, dict.fromkeys(range(1, 7), 2))
    (play,) = position.plays((6, 6))
    assert (play.steps, play.result.opponent) == ((), position.mover)


def test_both_dice_must_be_played_if_possible():
    # After 10/6 no 6 could be played, and after 24/20 only 10/4.
    assert plays({24: 1, 10: 1}, {7: 2, 11: 2}, (6, 4)) == ["24/20 10/4"]


def test_of_one_die_the_larger_is_played():
    assert plays({24: 1}, {12: 2}, (6, 5)) == ["24/18"]


def test_a_large_die_bears_off_only_from_the_highest_point():
    assert plays({5: 1, 2: 2}, {1: 1}, (6, 6)) == ["5/off 2/off(2)"]
    assert plays({6: 1, 2: 2}, {24: 2}, (5, 5)) == ["Cannot Move"]


def test_bearing_off_may_hit_on_the_way():
    assert plays({4: 1, 1: 2}, {22: 1}, (6, 1)) == ["4/3*/off", "4/off 1/off"]


@pytest.mark.parametrize(
    ("loser", "points"),
    [({6: 14}, 1), ({25: 1}, 1), ({18: 15}, 2), ({19: 1, 6: 14}, 3), ({25: 1, 6: 14}, 3)],
)
def test_gammons_and_backgammons(loser, points):
    (play,) = Position.from_points({1: 1}, loser).plays((2, 1))
    assert play.result.is_over
    assert play.result.points_lost == points


@pytest.mark.parametrize("roll", [(0, 1), (7, 1), (1,), (1, 2, 3), (1.5, 2), "31"])
def test_bad_dice_are_refused(roll):
    with pytest.raises(ValueError, match="dice"):
        Position.start().plays(roll)
