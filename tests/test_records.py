import csv
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, needs_gnubg, random_match

from board.match import Cube, Game, Match, Roll, Rules, State
from board.records import read_match, write_match
from board.records.mat import read_mat, write_mat
from board.records.sgf import read_sgf, write_sgf
from tdgammon import Position
from tdgammon.arena.gnubg import run_script

SAMPLES = ROOT.parent / "shared" / "matches"
MAT = """\
; [Site "Example"]

 3 point match

 Game 1
 Zoë : 0                        Søren Ek : 0
  1)                             31: 8/5 6/5
  2) 62: 24/18 13/11             61: 13/7* 8/7
  3) 65:                          Doubles => 2
  4)  Drops                       Wins 1 point

 Game 2
 Zoë : 0                        Søren Ek : 1
  1) 42: 8/4 6/4                 66: 24/18(2) 13/7(2)
  2)  Doubles => 2                Takes
  3) 21: ????
                                  Wins 2 points and the match
"""
VARIANTS = {
    "plain": lambda text: text.encode(),
    "crlf and bom": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "tabs": lambda text: re.sub(" {2,}", "\t", text).encode(),
    "upper case": lambda text: text.upper().encode(),
    "lower case": lambda text: text.lower().encode(),
    "blank rows": lambda text: text.replace("\n", "\n\n").encode(),
    "title": lambda text: f"Club final (2027): game 1 of 3\n\n{text}".encode(),
}


def summary(match):
    state, rolls = match.state, sum(game.rolls for game in match.games)
    return state.rules.length, len(match.games), state.final_score, rolls


def course(match):
    return [
        (s.position, s.score, s.cube, s.owner, s.is_crawford, s.dice, s.result)
        for game in match.games
        for s in game.states
    ]


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("text", [MAT, write_sgf(read_mat(MAT))], ids=["mat", "sgf"])
def test_a_match_reads_the_same_however_it_is_saved(tmp_path, text, variant):
    (path := tmp_path / "match").write_bytes(VARIANTS[variant](text))
    match = read_match(path)
    assert summary(match) == (3, 2, (0, 3), 7)
    assert [name.title() for name in match.names] == ["Zoë", "Søren Ek"]
    assert course(match) == course(read_mat(MAT))


@pytest.mark.skipif(not SAMPLES.exists(), reason="the collection of real matches is not here")
@pytest.mark.parametrize("variant", VARIANTS)
def test_real_files(tmp_path, variant):
    for row in csv.DictReader((SAMPLES / "EXPECTED.tsv").read_text().splitlines(), delimiter="\t"):
        text = (SAMPLES / row["file"]).read_text("utf-8-sig")
        (path := tmp_path / "match").write_bytes(VARIANTS[variant](text))
        score = tuple(map(int, row["final_score"].split("-")))
        expected = int(row["match_length"]), int(row["games"]), score, int(row["rolls"])
        assert summary(read_match(path)) == expected, row["file"]


@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from([Rules(3), Rules(7), Rules(jacoby=True, beavers=True)]))
def test_matches_round_trip(seed, rules):
    match = random_match(seed, rules)
    for read in (read_mat(write_mat(match)), read_sgf(write_sgf(match))):
        assert (read.names, course(read)) == (match.names, course(match))


def test_a_set_up_position_round_trips_in_sgf():
    game = Game([State(Position.from_points({25: 1, 6: 2}, {3: 2}, turn=1), cube=2, owner=1)])
    game.do(Cube.DOUBLE)
    game.do(Cube.TAKE)
    game.do(Roll((6, 5)))
    match = Match(("a", "b"), [game])
    assert course(read_sgf(write_sgf(match))) == course(match)


@needs_gnubg
@pytest.mark.parametrize("suffix", [".mat", ".sgf"])
@pytest.mark.parametrize("rules", [Rules(5), Rules(beavers=True)], ids=["match", "money"])
def test_gnubg_imports_ours(tmp_path, suffix, rules):
    match, ours, theirs = (
        random_match(3, rules),
        tmp_path / f"ours{suffix}",
        tmp_path / "theirs.sgf",
    )
    ours.write_bytes(write_match(match, ours))
    load = "import mat" if suffix == ".mat" else "load match"
    run_script(f"gnubg.command('{load} \"{ours}\"')\ngnubg.command('save match \"{theirs}\"')")
    assert course(read_match(theirs)) == course(match)


@settings(max_examples=150)
@given(st.data(), st.sampled_from([(read_mat, MAT), (read_sgf, write_sgf(read_mat(MAT)))]))
def test_any_damage_gives_a_match_or_a_value_error(data, sample):
    read, text = sample
    start = data.draw(st.integers(0, len(text)))
    cut, new = (
        data.draw(st.integers(0, 30)),
        data.draw(st.text("0123456789:/*()[];\n WBaz", max_size=4)),
    )
    with suppress(ValueError):
        assert read(text[:start] + new + text[start + cut :]).games


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("24/18 13/11", "23/17 13/11", "game 1, line 8: 23/17: you have no checker"),
        ("42: 8/4", "47: 8/4", "game 2, line 14: dice are"),
        ("  3) 65:   ", "  3) junk  ", "game 1, line 9: cannot read 'junk'"),
        ("  2) 62: 24/18 13/11 ", "  2)                 ", "game 1, line 8: this is out of turn"),
        (" 3 point match", "", "does not give its length"),
        ('Site "Example"', 'Variation "Nackgammon"', "only backgammon"),
        (MAT, "Dear Zoë", "not a match file"),
        (MAT, "(;FF[4]GM[1];B[aa])", "not backgammon"),
        (MAT, "(;FF[4]GM[6]\n;B[31qt", "game 1, line 2: the SGF is cut short"),
        (MAT, "(;FF[4]GM[6]" + "(" * 100_000, "cut short"),
        (MAT, " " * 9_000_000, "too large"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_file_is_named_and_the_others_go_on(cli, old, new, problem):
    Path("bad.mat").write_text(MAT.replace(old, new))
    Path("good.mat").write_text(MAT)
    outcome = cli("analyse", "bad.mat", "good.mat", "--plies", 0, "--json")
    bad, good = outcome._replace(code=0).json
    assert problem in bad["problem"]
    assert (outcome.code, good["score"]) == (1, [0, 3])
    assert "bad.mat" in outcome.err


def test_convert(cli):
    Path("a.mat").write_text(MAT)
    assert cli("convert", "a.mat", "b.sgf").code == 0
    assert course(read_match(Path("b.sgf"))) == course(read_mat(MAT))
    assert cli("convert", "a.mat", "b.sgf").fails_with("already exists")
    assert cli("convert", "a.mat", "b.doc").fails_with("must end in")


def test_analysis_finds_the_errors(cli):
    Path("a.mat").write_text(MAT.replace("31: 8/5 6/5", "31: 6/2"))
    (result,) = cli("analyse", "a.mat", "--json").json
    assert (result["length"], result["games"], result["rolls"]) == (3, 2, 7)
    errors = {(e["player"], e["played"], e["best"]): e for e in result["errors"]}
    assert errors["Søren Ek", "6/2", "8/5 6/5"]["severity"] == "very bad"
    assert ("Zoë", "double", "no double, take") in errors
    losses = [error["loss"] for error in result["errors"]]
    assert losses == sorted(losses, reverse=True)
    for player in result["players"]:
        assert player["error_rate"] == 1000 * player["total_error"] / player["decisions"] > 0
    assert result["players"][0]["luck"] < 0 < result["players"][1]["luck"]
    assert cli("hint", errors["Søren Ek", "6/2", "8/5 6/5"]["xgid"], "--json").json["dice"] == [
        3,
        1,
    ]


def test_an_illegal_play_that_stood_is_reported(cli):
    Path("a.mat").write_text(MAT.replace("42: 8/4 6/4", "42: 8/4 6/5"))
    (illegal,) = cli("analyse", "a.mat", "--plies", 0, "--json").json[0]["illegal_plays"]
    assert (illegal["game"], illegal["move"], illegal["played"]) == (2, 1, "8/4 6/5")


def test_names_stay_text(cli):
    Path("a.mat").write_text(MAT.replace("Zoë", "<script>[b]\x1b"))
    Path("b.mat").write_text(MAT)
    out = cli("analyse", "a.mat", "b.mat", "--plies", 0, "--html", "page.html").out
    page = Path("page.html").read_text()
    assert "<script>[b]" in out
    assert "\x1b" not in out
    assert "Totals" in out
    assert "&lt;script&gt;[b]" in page
    assert "<script" not in page
    assert cli("analyse", "a.mat", "--html", "a.mat").fails_with("ends in .html")
