"""Files that earlier releases wrote, one of each format version. They are never rewritten."""

import json
import shutil
from pathlib import Path

import pytest
from support import START

from board.records import read_match
from tdgammon import Engine, Position
from tdgammon.engine import sitting
from tdgammon.learn import run
from tdgammon.network import model

DATA = Path(__file__).with_name("data")
EXPECTED = json.loads((DATA / "expected.json").read_text())


def versions(module):
    return range(1, module.FORMAT_VERSION + 1)


@pytest.mark.parametrize("version", versions(model))
@pytest.mark.parametrize("units", ["", "-squared"])
def test_a_stored_model_judges_as_it_did(version, units):
    engine = Engine(DATA / f"model-{version}{units}.safetensors", 0)
    chances = engine.evaluate([Position.from_id(id) for id in (START, "mM+JAUis3ZABMA")])
    assert sum(chances, ()) == pytest.approx(EXPECTED[f"model-{version}{units}"], abs=1e-5)
    assert engine.model.pruner


@pytest.mark.parametrize("version", versions(run))
@pytest.mark.parametrize("preset", ["classic", "deep"])
def test_a_stored_run_is_resumed(cli, preset, version):
    shutil.unpack_archive(DATA / f"run-{version}-{preset}.tar.xz", "run", filter="data")
    stored = run.Run.open(Path("run"))
    before, (progress, _) = stored.metrics(), stored.load()
    assert 0 < progress.games < stored.settings.games
    assert cli("train", "--resume", "run", "--json").json["games"] == stored.settings.games
    assert stored.metrics()[: len(before)] == before


@pytest.mark.parametrize("version", versions(sitting))
def test_a_stored_match_goes_on_with_the_same_dice(cli, version):
    shutil.copy(DATA / f"match-{version}.mat", "a.mat")
    expected, before = EXPECTED[f"match-{version}"], read_match(Path("a.mat"))
    assert list(sitting.Sitting.open(Path("a.mat")).next_dice()) == expected["next dice"]
    assert before.state.position.id == expected["position"]
    cli("play", "--resume", "--file", "a.mat", typed="1\n1\n")
    old, new = (
        before.games[-1].actions,
        read_match(Path("a.mat")).games[len(before.games) - 1].actions,
    )
    assert (new[: len(old)], len(new) > len(old)) == (old, True)
