import hashlib
import random
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from server import any_decision, serving
from support import START, random_match

from board.fair_dice import fair_roll
from board.match import Rules
from board.records import read_match
from board.records.mat import write_mat
from tdgammon.web import guard

JUNK = [
    b"",
    b"{",
    b"[" * 100_000,
    b"\xff\xfe",
    b'{"revision": NaN, "kind": "roll"}',
    b'{"revision": 1, "kind": "\\ud800"}',
    {"revision": -1, "kind": "roll"},
    {"revision": "1", "kind": "play"},
]
OUT_OF_TURN = [
    {"kind": "beaver"},
    {"kind": "play", "steps": [[1, 24]]},
    {"kind": "play", "steps": [[26, 0]]},
    {"kind": "play", "steps": [[6, 5]] * 5},
    {"kind": "roll", "dice": [6, 6]},
]


def play_on(api, match, rng, decisions=10_000):
    for _ in range(decisions):
        if not match["is_over"]:
            match = api.decide(match, **any_decision(match, rng))
    return match


def test_twenty_games_at_once_amid_bad_requests(api):
    def play(seed):
        rng, match = random.Random(seed), api.begin(seed, length=1)
        path = f"matches/{match['key']}"
        while not match["is_over"]:
            wrong = rng.choice([*JUNK, *({"revision": match["revision"]} | d for d in OUT_OF_TURN)])
            status, answer = api.send(path, wrong)
            assert (status // 100, bool(answer["problem"])) == (4, True)
            match = api.decide(match, **any_decision(match, rng))
        assert api(path) == match
        return match

    with ThreadPoolExecutor(20) as pool:
        for match in pool.map(play, range(20)):
            saved = read_match(api.folder / f"{match['key']}.mat")
            assert list(saved.state.final_score) == match["score"]


def test_a_double_click_counts_once(api):
    match = api.begin()
    decision = {"revision": match["revision"]} | any_decision(match, random.Random(0))
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: api.send(f"matches/{match['key']}", decision), range(4)))
    assert sorted(status for status, _ in answers) == [200, 409, 409, 409]
    assert (200, api(f"matches/{match['key']}")) in answers


def test_another_server_takes_the_matches_up_where_they_stand(api):
    rng, waiting = random.Random(0), api("matches", {"jacoby": True, "beavers": True})
    matches = [play_on(api, api.begin(length=5), rng, count) for count in (0, 1, 2, 9, 40)]
    resigned = api.decide(api.begin(cube=False), "resign")
    guest = api.begin(opponent="tiny, 1,000 games")
    with serving(api.folder) as other:
        for match in (waiting, resigned, guest, *matches):
            assert other(f"matches/{match['key']}") == match
        later = play_on(other, matches[0], rng, 3)
        decision = {"revision": guest["revision"], "kind": "resign"}
        assert "--model" in other.send(f"matches/{guest['key']}", decision)[1]["problem"]
    assert api(f"matches/{later['key']}") == later


def test_the_dice_can_be_checked_afterwards_and_not_foreseen(api, cli):
    first = api("matches", {"length": 1, "level": "expert"})
    assert (first["seed"], first["state"]["dice"]) == (None, None)
    seed = read_match(api.folder / f"{first['key']}.mat").tags["seed"]
    match, file = play_on(api, first, random.Random(0), 3), Path("match.mat")
    file.write_bytes(api(f"matches/{match['key']}/file"))
    review = api.result(api(f"matches/{match['key']}/review", {}))
    assert seed not in f"{match}{file.read_text()}{review}{api('lobby')}"
    assert cli("verify", file).fails_with("once the match is over")

    match = play_on(api, match, random.Random(0))
    assert hashlib.sha256(match["seed"].encode()).hexdigest() == first["hash"]
    file.write_bytes(api(f"matches/{match['key']}/file"))
    rolls = read_match(file).games[0].rolls
    assert f"All {rolls} rolls" in cli("verify", file, "--hash", first["hash"].upper()).out
    assert cli("verify", file, "--hash", "0" * 64).fails_with("not the one that was shown")
    forged = random_match(0, Rules(3))
    forged.tags = read_match(file).tags
    file.write_text(write_mat(forged))
    assert cli("verify", file).fails_with("game 1")


def test_fair_dice_are_as_the_docs_say():
    number = int(hashlib.sha256(b"7:2:3").hexdigest(), 16)
    assert fair_roll(7, 2, 3) == (number % 6 + 1, number // 6 % 6 + 1)
    assert len({fair_roll(7, game, 0) for game in range(500)}) == 30
    assert len({fair_roll(7, 0, ply) for ply in range(1, 500)}) == 36


def test_the_tutor_and_a_resignation_ask_first(api):
    match = api.begin()
    assert api.decide(match, "resign", careful=True) == {"caution": {"points": 1}}
    rng = random.Random(0)
    while "caution" not in (answer := api.decide(match, **any_decision(match, rng), careful=True)):
        match = answer
    assert answer["caution"]["loss"] >= 0.06
    assert api(f"matches/{match['key']}") == match
    ended = api.decide(api.decide(match, "resign"), "end")
    assert ended["seed"]
    again = {"revision": ended["revision"], "kind": "start"}
    assert api.send(f"matches/{match['key']}", again) == (400, {"problem": "the match is over"})


def test_a_game_without_the_cube_has_no_cube_decisions(api):
    match = play_on(api, api.begin(cube=False), random.Random(0), 12)
    double = {"revision": match["revision"], "kind": "double"}
    assert api.send(f"matches/{match['key']}", double)[0] == 400
    review = api.result(api(f"matches/{match['key']}/review", {}))
    assert {error["kind"] for error in review["errors"]} == {"play"}


def test_rollouts_report_and_stop_and_are_limited(api):
    order = {"id": START, "trials": 46656}
    jobs = [api("rollouts", order) for _ in range(8)]
    assert api.send("rollouts", order)[0] == 429
    while not api(f"jobs/{jobs[0]}")["progress"]:
        api.begin()  # play goes on
    for job in reversed(jobs):
        api(f"jobs/{job}", method="DELETE")
    first, *_, last = map(api.result, jobs)
    assert 0 < first[0]["trials"] < 46656
    assert last is None


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("matches", {"opponent": "/etc/hostname"}, 400, "no opponent"),
        ("matches", {"level": "god"}, 400, "no level"),
        ("matches", {"length": 65}, 422, "length"),
        ("matches", {"length": 3, "cube": False}, 400, "single games"),
        ("matches/..%2Fa", None, 404, "Not Found"),
        ("matches/0123456789abcdef", None, 404, "no such match"),
        ("jobs/none", None, 404, "no longer kept"),
        ("positions/read", {"id": "XGID=abc"}, 400, "not an XGID"),
        ("rollouts", {"id": START, "trials": 10**6}, 422, "trials"),
        ("reviews", b"Dear diary", 400, "not a match file"),
    ],
)
def test_bad_requests_are_told_why(api, path, body, status, cause):
    found, answer = api.send(path, body)
    assert (found, cause in answer["problem"]) == (status, True)


@settings(max_examples=60)
@given(
    st.sampled_from(["sides", "turn", "score", "length", "crawford", "cube", "owner", "dice"]),
    st.recursive(st.none() | st.booleans() | st.integers(-1, 70) | st.text(), st.lists),
)
def test_the_editor_s_fields_may_hold_anything(api, name, value):
    state = api("positions/read", {"id": START})
    fields = {k: state[k] for k in ("sides", "turn", "score", "crawford", "cube", "owner", "dice")}
    assert api.send("positions/write", fields | {name: value})[0] in (200, 422)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "example.test"}, 403),
        ({"Host": "localhost.example.test"}, 403),
        ({"Origin": "http://example.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Content-Length": str(2**20 + 1)}, 413),
    ],
)
def test_foreign_and_oversized_requests_are_refused(api, headers, status):
    assert api.send("lobby", **headers)[0] == status


def test_the_rate_is_limited(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(guard.time, "monotonic", lambda: clock[0])
    door, scope = guard.Guard(None, "127.0.0.1"), {"headers": [(b"host", b"localhost")]}
    assert not any(door._refuse(scope) for _ in range(guard.BURST))
    assert door._refuse(scope).status_code == 429
    clock[0] += 1
    assert sum(not door._refuse(scope) for _ in range(1000)) == guard.REQUESTS_A_SECOND


def test_serve_names_a_taken_port_or_a_bad_model(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert cli("serve", "--port", taken.getsockname()[1]).fails_with("already in use")
    assert cli("serve", "--model", "nowhere").fails_with("no model")
