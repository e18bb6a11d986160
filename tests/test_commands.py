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


@pytest.mark.parametrize(
    "words",
    [
        ["-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10"],
        ["XGID=", "-b----E-C---eE---c-e----B-:0:0:1:00:0:0:0:0:", "10", "3-1"],
        ["4HPwATDgc/ABMA", "cIkFAAAAAAAE"],
    ],
)
def test_hint_takes_ids_as_the_shell_splits_them(cli, words):
    assert cli("hint", *words, "--plies", 0, "--json").json["plays"][0]["play"] == "8/5 6/5"


def test_hint_without_dice_gives_the_cube_action(cli):
    assert cli("hint", START, "--json").json["cube"]["action"] == "no double, take"
    assert "pass" in cli("hint", "mM+JAUis3ZABMA").out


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
        ((START, "--plys", "1"), "no option --plys"),
        (("XGID=-b----E-C---eE---c-e----B-:1:-1:1:00:0:0:0:0:10",), "opponent owns the cube"),
        ((START, "31", "--model", "."), "No such file"),
    ],
)
def test_bad_hints(cli, arguments, cause):
    assert cli("hint", *arguments).fails_with(cause)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["train.py", "--help"], {"numpy", "numba", "torch"}),
        (["evaluate.py", "--games", "2"], {"torch", "matplotlib"}),
        (["-m", "tdgammon", "hint", START, "31"], {"torch", "matplotlib"}),
        (["train.py", "--games", "2", "--out", "OUT"], {"torch"}),
        (["-m", "tdgammon", "chapter", "maze", "--out", "OUT"], {"torch"}),
    ],
)
def test_commands_import_only_what_they_need(arguments, unwanted, tmp_path):
    arguments = [
        sys.executable,
        "-X",
        "importtime",
        *(a.replace("OUT", str(tmp_path)) for a in arguments),
    ]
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
