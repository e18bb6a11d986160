from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import dice, positions

from tdgammon import Position

START = Position.start()


@given(positions(), dice)
def test_every_play_reads_back_as_written_and_step_by_step(position, roll):
    for play in position.plays(roll)[:12]:
        assert position.parse_play(roll, str(play)) == play
        by_steps = " ".join(f"{source}/{target}" for source, target, _ in reversed(play.steps))
        assert position.parse_play(roll, by_steps) == play


@given(st.text() | st.text("0123456789/*() -,barof", max_size=12))
def test_any_text_is_a_legal_play_or_a_value_error(text):
    with suppress(ValueError):
        assert START.parse_play((3, 1), text) in START.plays((3, 1))


@pytest.mark.parametrize(
    "text", ["8/5 6/5", "6/5 8/5", "8-5 6-5", "8/5,6/5", "8 5 6 5", " 8 / 5; 6->5\r\n"]
)
def test_usual_spellings(text):
    assert str(START.parse_play((1, 3), text)) == "8/5 6/5"


@pytest.mark.parametrize(
    ("mover", "opponent", "roll", "text", "written"),
    [
        ({25: 1}, {1: 1}, (3, 2), "B/22 22/20", "bar/20"),
        ({25: 1}, {1: 1}, (3, 2), "25/20", "bar/20"),
        ({6: 3}, {1: 1}, (6, 6), "6/Off 6/o 6/0", "6/off(3)"),
        ({13: 1}, {18: 1}, (6, 2), "13/7/5", "13/7*/5"),
        ({13: 1}, {18: 1}, (6, 2), "13/5", "13/5"),
        ({13: 1}, {18: 1, 14: 2}, (6, 2), "13/5", "13/7*/5"),
        ({6: 2, 13: 2}, {24: 1}, (5, 5), "6/1(2)* 13/8 (2)", "13/8(2) 6/1*(2)"),
    ],
)
def test_bar_off_and_hits(mover, opponent, roll, text, written):
    assert str(Position.from_points(mover, opponent).parse_play(roll, text)) == written


@pytest.mark.parametrize(
    ("position", "roll", "text", "why"),
    [
        (START, (3, 1), "7/4 6/5", "no checker on the 7 point"),
        (START, (5, 1), "24/19 6/5", "19 point is blocked"),
        (START, (3, 1), "8/5", "must play both"),
        (START, (3, 1), "5/8 5/6", "does not go forwards"),
        (START, (3, 1), "13/7 8/7", "does not fit the dice"),
        (START, (6, 1), "6/off 6/5", "home before bearing off"),
        (START, (3, 3), "8/5(2)", "4 times"),
        (START, (3, 1), "", "must move"),
        (START, (3, 1), "8/5* 6/5", "no blot"),
        (START, (3, 1), "eight/five", "cannot read"),
        (START, (3, 1), "8/5 " * 99, "at most 200"),
        (Position.from_points({25: 1, 8: 2}, {6: 2}), (3, 1), "8/5 8/7", "enter first"),
        (Position.from_points({24: 1}, {12: 2}), (6, 5), "24/19", "the larger"),
        (Position.from_points({13: 1}, {18: 1, 14: 1}), (6, 2), "13/5", "more than one way"),
        (Position.from_points({6: 2, 2: 2}, {1: 1}), (5, 4), "2/off 6/2", "highest point"),
    ],
)
def test_an_illegal_play_is_told_why(position, roll, text, why):
    with pytest.raises(ValueError, match=why):
        position.parse_play(roll, text)
