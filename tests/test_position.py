from collections import Counter
from contextlib import suppress

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare
from support import START, positions

from board.dice import parse_dice, roll, roll_all
from board.text import draw
from tdgammon import Position, encode


def test_known_ids():
    start = Position.from_id(START)
    assert start == Position.start()
    assert start.pips == (167, 167)
    assert start.parse_play((3, 1), "8/5 6/5").result.id == "sGfwATDgc/ABMA"


@given(positions())
def test_ids_round_trip(position):
    assert Position.from_id(position.id, position.turn) == position


@given(st.text() | st.from_regex(r"[A-Za-z0-9+/]{13}A", fullmatch=True))
def test_any_text_is_its_own_position_or_a_value_error(text):
    with suppress(ValueError):
        assert Position.from_id(text).id[:13] == text.strip()[:13]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("4HPwATDgc/ABM", "not a Position ID"),
        ("//////////////", "more than 15"),
        ("AAAAAAAAAAAAAA", "both players have borne off"),
    ],
)
def test_impossible_ids(text, cause):
    with pytest.raises(ValueError, match=cause):
        Position.from_id(text)


def test_impossible_layouts():
    closed = dict.fromkeys(range(1, 7), 2) | {25: 1}
    with pytest.raises(ValueError, match="closed board"):
        Position.from_points(closed, closed)
    with pytest.raises(ValueError, match="mover's 5 point"):
        Position.from_points({5: 1}, {20: 1})
    with pytest.raises(ValueError, match="15 checkers"):
        Position.from_points({5: 16}, {1: 1})


@given(positions())
def test_the_198_units(position):
    assert encode(position).dtype == np.float32
    np.testing.assert_allclose(encode(position), naive.encode(position), rtol=1e-6)


def test_the_start_has_27_units_on():
    assert Counter(encode(Position.start()).tolist()) == {0: 171, 1: 27}


@pytest.mark.parametrize(("ply", "outcomes"), [(0, 30), (1, 36)])
def test_dice_are_fair_and_the_opening_roll_is_no_double(ply, outcomes):
    counts = Counter(map(tuple, roll_all(7, np.arange(60_000), np.full(60_000, ply)).tolist()))
    assert len(counts) == outcomes
    assert chisquare(list(counts.values())).pvalue > 0.001
    assert ply or all(white != black for white, black in counts)


def test_successive_rolls_are_independent():
    rolls = [roll(0, 0, ply) for ply in range(1, 80_001)]
    counts = Counter(zip(rolls[::2], rolls[1::2], strict=True))
    assert len(counts) == 36**2
    assert chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize("text", ["31", "3-1", "3,1", " 3 1 "])
def test_dice_as_typed(text):
    assert parse_dice(text) == (3, 1)


def test_the_text_board_shows_the_bar_and_tall_stacks():
    lines = draw(Position.from_points({6: 14, 25: 1}, {1: 2})).splitlines()
    assert lines[2] == "| .  .  .  .  .  . |   | .  .  .  .  .  X |  X  2 pips, 13 off"
    assert lines[6] == "|                  | O |                  |"
    assert lines[8] == "|                  |   |14                |"
