import errno
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from support import command, same_weights, wait_for

from tdgammon import Engine
from tdgammon.arena.duel import duel
from tdgammon.arena.players import Pubeval
from tdgammon.learn.run import Run
from tdgammon.learn.settings import from_preset
from tdgammon.learn.training import train
from tdgammon.network.model import Model

SMALL = ("--games", 600, "--hidden", 16, "--workers", 2)


def trained(folder, preset="classic", **options):
    run = Run.create(folder, from_preset(preset, **options))
    train(run)
    return run


@pytest.mark.parametrize("workers", [1, 16])
def test_self_play_beats_pubeval(tmp_path, workers):
    run = trained(tmp_path, games=40_000, workers=workers, hidden=(32,))
    assert duel(Engine(run.model_path, 0, bearoff=False), Pubeval(), 4000).interval[0] > 0


@pytest.mark.parametrize(
    "options",
    [
        {"games": 1500, "workers": 3},
        {"games": 700, "preset": "tesauro"},
        {"games": 3, "workers": 1, "hidden": (6, 4)},
    ],
    ids=["classic", "tesauro", "autograd"],
)
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, options):
    options = {"preset": "classic"} | options
    whole = trained(tmp_path / "whole", **options)
    broken = Run.create(tmp_path / "broken", whole.settings)
    legs = 1
    while not train(Run.open(broken.folder), watch=lambda _: False).is_finished:
        legs += 1
    assert legs >= 3
    assert same_weights(whole.folder, broken.folder)
    assert not same_weights(whole.folder, trained(tmp_path / "other", **options, seed=1).folder)


def test_a_run_folder(cli):
    result = cli("train", *SMALL, "--json").json
    folder = Path(result["model"]).parent
    assert folder.parent == Path("runs")
    assert result["games"] == Model.load(result["model"]).games == 600
    assert result["games_per_second"] > 0
    assert json.loads((folder / "settings.json").read_text())["version"] == 1
    assert [row["games"] for row in Run.open(folder).metrics()] == [
        Model.load(path).games for path in Run.open(folder).checkpoints
    ]
    assert all((folder / name).read_bytes()[1:4] == b"PNG" for name in ("curve.png", "hidden.png"))

    assert cli("train", "--resume", folder, "--json").json == result
    assert "tdgammon play --model" in cli("train", "--resume", folder).out
    assert cli("train", "--out", folder).fails_with("never overwritten")
    assert cli("train", "--resume", folder, "--games", 9).fails_with("keeps its settings")
    assert cli("train", *SMALL, "--from", folder, "--out", "next", "--json").json["games"] == 600
    assert Model.load("next").games == 1200


def test_minutes_go_by_the_clock(tmp_path):
    progress, _ = trained(tmp_path, minutes=0.01).load()
    assert progress.is_finished
    assert progress.seconds >= 0.6


@pytest.mark.parametrize(
    ("stop", "once_there_is"),
    [(signal.SIGINT, "metrics.jsonl"), (signal.SIGKILL, "metrics.jsonl"), (signal.SIGKILL, ".")],
)
def test_a_stopped_process_resumes(cli, tmp_path, stop, once_there_is):
    flags = ("--games", 8000, "--hidden", 16, "--workers", 2)
    cli("train", *flags, "--out", "whole")
    arguments = command("train", *flags, "--out", "stopped")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        wait_for(tmp_path / "stopped" / once_there_is, process)
        process.send_signal(stop)
        assert ("--resume stopped" in process.communicate()[0]) == (stop == signal.SIGINT)
    assert process.returncode != 0
    assert cli("train", "--resume", "stopped", "--json").json["games"] == 8000
    assert same_weights("whole", "stopped")


def test_a_full_disk_leaves_the_last_checkpoint_whole(cli, monkeypatch):
    run = Run.create(Path("run"), from_preset("classic", games=900, workers=1))
    train(run, watch=lambda _: False)
    before = run.model_path.read_bytes()

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert cli("train", "--resume", "run").fails_with("No space left")
    assert run.model_path.read_bytes() == before
    assert not list(run.folder.rglob("*.part"))
    assert cli("train", "--resume", "run", "--json").json["games"] == 900


def test_two_trainers_cannot_share_a_run(cli):
    with Run.create(Path("run"), from_preset("classic")).claim():
        assert cli("train", "--resume", "run").fails_with("another process")


@pytest.mark.parametrize("alpha", [300, 1e30])
def test_divergence_stops_the_run(cli, alpha):
    assert cli("train", *SMALL, "--alpha", alpha).fails_with("diverged")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--games 0", "games must"),
        ("--games 5 --minutes 1", "not both"),
        ("--minutes nan", "minutes must"),
        ("--alpha -1", "alpha must"),
        ("--alpha inf", "alpha must"),
        ("--lambda 1.5", "lambda must"),
        ("--hidden 8,0", "hidden layers"),
        ("--preset deep --hidden 0", "needs a hidden layer"),
        ("--hidden 99999", "hidden layers"),
        ("--hidden many", "--hidden takes"),
        ("--workers 0", "workers must"),
        ("--seed -1", "seed"),
        ("--preset best", "no preset"),
        ("--device cuda", "CPU only"),
        ("--resume nowhere", "not a run folder"),
        ("--from nothing", "no model"),
        ("--from classic --hidden 8", "cannot grow"),
        ("--from classic --preset tesauro", "view"),
    ],
)
def test_senseless_flags_are_refused_before_a_folder_is_made(cli, flags, cause):
    assert cli("train", *flags.split()).fails_with(cause)
    assert not Path("runs").exists()
