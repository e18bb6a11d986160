from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import random_match

from board.fibs import read_board, write_board
from board.match import Cube, Result, Roll, Rules, State
from board.state_ids import read_state, write_gnu_id, write_xgid
from tdgammon import Position

RULES = [Rules(3), Rules(7), Rules(), Rules(jacoby=True), Rules(beavers=True)]
LAST_ROLL = Position.from_points({1: 1}, {13: 15})


def after(state, *actions):
    for action in actions:
        state = state.after(action)
    return state


def test_a_take_hands_over_the_cube_and_a_pass_ends_the_game():
    taken = after(State(), Cube.DOUBLE, Cube.TAKE)
    assert (taken.cube, taken.owner, taken.turn, taken.may_double) == (2, 1, 0, False)
    assert after(State(), Cube.DOUBLE, Cube.PASS).final_score == (1, 0)
    beavered = after(State(rules=Rules(beavers=True)), Cube.DOUBLE, Cube.BEAVER)
    assert (beavered.cube, beavered.owner) == (4, 1)


@pytest.mark.parametrize(
    ("jacoby", "cube", "points"),
    [(False, (), 2), (True, (), 1), (True, (Cube.DOUBLE, Cube.TAKE), 4)],
)
def test_jacoby_s_gammons_need_a_turned_cube(jacoby, cube, points):
    state = after(State(LAST_ROLL, Rules(jacoby=jacoby)), *cube, Roll((2, 1)))
    assert state.after(LAST_ROLL.plays((2, 1))[0]).result == (0, points)


def test_the_crawford_game_comes_once():
    crawford = State(rules=Rules(5), score=(3, 0)).after(Result(0, 1)).next_game()
    assert crawford.is_crawford
    assert not crawford.may_double
    later = crawford.after(Result(1, 2)).next_game(1)
    assert (later.score, later.is_crawford, later.may_double) == ((4, 2), False, True)
    assert later.after(Result(0, 3)).final_score == (5, 2)


@pytest.mark.parametrize(
    ("actions", "why"),
    [
        ([Cube.TAKE], "nobody has doubled"),
        ([Cube.DOUBLE, Cube.BEAVER], "not allowed"),
        ([Cube.DOUBLE, Roll((1, 2))], "answered first"),
        ([Cube.DOUBLE, Cube.TAKE, Cube.DOUBLE], "opponent owns"),
        ([Roll((1, 2)), Cube.DOUBLE], "already rolled"),
        ([Result(0, 4)], "cannot pay"),
        ([Result(0, 1), Roll((1, 2))], "already over"),
    ],
)
def test_actions_out_of_place(actions, why):
    with pytest.raises(ValueError, match=why):
        after(State(), *actions)


@pytest.mark.parametrize(
    ("xgid", "gnu_id"),
    [
        ("-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10", "4HPwATDgc/ABMA:cIkFAAAAAAAE"),
        ("aa---BD-B---dE---c-e---aAA:1:1:1:52:2:4:0:7:10", "wufgAVCwZ/ABUA:UYnqAEAAEAAE"),
        ("aa---BD-B---dE---c-e---aAA:1:-1:-1:52:2:4:0:7:10", "sGfwAVDC5+ABUA:AYHqAEAAEAAE"),
    ],
)
def test_ids_that_gnubg_wrote(xgid, gnu_id):
    state = read_state(xgid)
    assert (write_xgid(state), write_gnu_id(state)) == (f"XGID={xgid}", gnu_id)
    position_id, match_id = gnu_id.split(":")
    for pasted in (
        f' "XGID={xgid}"\n',
        f"xgid = {xgid.replace(':', ' : ')}",
        f"“{gnu_id}”",
        f"GNUbg ID: {match_id}:{position_id}",
        f"Position ID: {position_id}  Match ID: {match_id}",
    ):
        assert read_state(pasted) == state


@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from(RULES))
def test_states_round_trip(seed, rules):
    for state in (s for game in random_match(seed, rules).games for s in game.states[:-1]):
        assert read_state(write_xgid(state)) == state
        assert read_state(write_gnu_id(state)) == replace(
            state, rules=replace(rules, beavers=False)
        )
        asked = read_board(write_board(state.board, *state.dice or (0, 0), state.doubled))
        stakes = [27, 28, 29]
        assert (asked.board[:, stakes] == state.board[:, stakes]).all()
        assert (asked.position.id, asked.dice) == (state.position.id, state.dice)


@given(
    st.text()
    | st.from_regex(r"[-ABab]{26}:\d:-?\d:-?1:[0-7D]{1,2}:\d:\d:\d:\d{1,3}:10", fullmatch=True)
    | st.from_regex(r"4HPwATDgc/ABMA:[A-Za-z0-9+/]{5}AAAAAAA", fullmatch=True)
)
def test_any_text_is_a_position_or_a_value_error(text):
    with suppress(ValueError):
        assert isinstance(read_state(text), State | Position)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("XGID=-b----E-C---eE---c-e----B-:0:0", "not an XGID"),
        ("-b----O-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10", "more than 15"),
        ("-b----E-C---eE---c-e----B-:0:0:1:31:7:0:0:7:10", "no game at 7-0"),
        ("-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:99:10", "1 to 64"),
        ("-b----E-C---eE---c-e----B-:0:0:1:31:0:0:1:7:10", "Crawford"),
        ("4HPwATDgc/ABMA:cIkF", "not a Match ID"),
    ],
)
def test_impossible_ids(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_state(text)
