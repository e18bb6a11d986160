import os
import subprocess
import sys

import pytest
from support import ROOT, START, run_process

from tdgammon import Position


def test_hint_as_json(cli):
    plays = cli("hint", START, "31", "--json").json["plays"]
    assert (plays[0]["play"], plays[0]["result"]) == ("8/5 6/5", "sGfwATDgc/ABMA")
    assert len(plays) == 16
    assert len(plays[0]["probabilities"]) == 5


def test_hint_as_text(cli):
    assert "8/5 6/5" in cli("hint", START, "1", "3", "--top", 1).out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("junk", "31"), "not a Position ID"),
        (("//////////////", "31"), "impossible"),
        ((Position.from_points({6: 1}, {}).id, "31"), "game is over"),
        ((START, "71"), "dice are"),
        ((START, "3"), "dice are"),
        ((START, "31", "--model", "."), "No such file"),
    ],
)
def test_bad_hints(cli, arguments, cause):
    assert cli("hint", *arguments).fails_with(cause)


def test_a_whole_game_in_the_terminal(cli):
    outcome = cli("play", "--plies", 0, "--seed", 1, typed="1\n" * 300)
    assert outcome.code == 0
    assert "The engine wins" in outcome.out
    assert "Score: you 0, the engine" in outcome.out


def test_hint_list_undo_and_resign(cli):
    typed = "undo\nhint\nlist\n99\n7/4\n1\nundo\n1\nresign\nn\nresign\ny\n"
    out = cli("play", "--plies", 0, "--seed", 1, typed=typed).out
    for said in ("no play to take back", "Equity", "  2  ", "from 1 to", "no checker on the 7"):
        assert said in out
    *_, first, again = (line for line in out.splitlines() if line.startswith("X rolls"))
    assert first == again
    assert out.count("Resign a backgammon") == 2
    assert "Score: you 0, the engine 3" in out


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["train.py", "--help"], {"numpy", "numba", "torch"}),
        (["evaluate.py", "--games", "2"], {"torch", "matplotlib"}),
        (["-m", "tdgammon", "hint", START, "31"], {"torch", "matplotlib"}),
    ],
)
def test_commands_import_only_what_they_need(arguments, unwanted):
    arguments = [sys.executable, "-X", "importtime", *arguments]
    log = subprocess.run(arguments, capture_output=True, text=True, check=True, cwd=ROOT).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted


def test_kernels_compile_once_and_say_so(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    cold, warm = (run_process("hint", START, "31", env=environment) for _ in range(2))
    assert "Compiling" in cold.stderr
    assert (warm.returncode, warm.stdout, warm.stderr) == (0, cold.stdout, "")


def test_kernels_run_with_nowhere_to_cache(tmp_path):
    (tmp_path / "file").touch()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache")}
    program = "from tdgammon import Position; print(len(Position.start().plays((3, 1))))"
    assert subprocess.check_output([sys.executable, "-c", program], env=environment) == b"16\n"
