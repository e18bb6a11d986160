from pathlib import Path

import pytest

from board.records import read_match
from board.records.mat import write_mat

QUICK = ("play", "--level", "expert", "--seed", 1)


def test_a_whole_match_is_played_and_saved(cli):
    outcome = cli(*QUICK, "--match", 1, typed="1\n" * 500)
    assert "The engine wins" in outcome.out
    assert "and the match" in outcome.out
    (saved,) = Path("data/matches").iterdir()
    assert read_match(saved).state.final_score == (0, 1)
    assert cli("play", "--resume").fails_with("is over")


def test_hint_list_undo_and_resign(cli):
    typed = "undo\nhint\nlist\n99\n7/4\nid\n1\nundo\n1\nresign\nn\nresign\ny\nn\n"
    out = cli(*QUICK, "--no-cube", typed=typed).out
    for said in ("no play to take back", "Equity", "  2  ", "from 1 to", "no checker", "XGID="):
        assert said in out
    *_, first, again = (line for line in out.splitlines() if line.startswith("X rolls"))
    assert first == again
    assert out.count("Resign for 1 point?") == 2
    assert "Score: you 0, the engine 1" in out


def test_a_resumed_match_goes_on_as_an_unbroken_one(cli):
    cli(*QUICK, "--match", 5, "--file", "whole.mat", typed="1\n" * 12)
    cli(*QUICK, "--match", 5, "--file", "broken.mat", typed="1\n" * 5)
    cli("play", "--resume", "--file", "broken.mat", typed="1\n" * 7)
    whole, broken = (write_mat(read_match(Path(name))) for name in ("whole.mat", "broken.mat"))
    assert whole == broken
    assert cli(*QUICK, "--file", "whole.mat").fails_with("already exists")


def test_manual_dice_the_tutor_and_the_cube(cli):
    typed = "33\n71\n31\n6/2\nn\n8/5 6/5\n21\ndouble\ny\nquit\n"
    out = cli(*QUICK, "--manual-dice", "--tutor", "--file", "a.mat", typed=typed).out
    for said in ("never a double", "Not rolled", "Better: 8/5 6/5", "Better: no double", "X takes"):
        assert said in out
    assert read_match(Path("a.mat")).state.cube == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--level god", "no level"),
        ("--match 65", "1 to 64"),
        ("--match 5 --jacoby", "for money"),
        ("--match 5 --no-cube", "single games"),
        ("--resume", "no match to resume"),
        ("--resume --match 3", "keeps its rules"),
        ("--file a.txt", "must end in .mat"),
    ],
)
def test_senseless_flags(cli, flags, cause):
    assert cli("play", *flags.split()).fails_with(cause)
