import io
import json
import os
import sys
from typing import NamedTuple

import platformdirs
import pytest
from hypothesis import HealthCheck, settings

# Kernels check no bounds in use, so they do under test. This must precede Numba's import.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
if worker := os.environ.get("PYTEST_XDIST_WORKER"):  # Numba's cache has no lock for two writers
    os.environ["NUMBA_CACHE_DIR"] = str(platformdirs.user_cache_path("tdgammon") / worker)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=300,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    def fails_with(self, cause):
        return self.code != 0 and cause in " ".join(self.err.split()) and not self.out


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run `tdgammon` in this process, in an empty folder. A traceback fails the test."""
    from tdgammon.cli.main import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setattr("platformdirs.user_data_dir", lambda _: tmp_path / "data")

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["tdgammon", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code
        return Outcome(1, out, err + code) if isinstance(code, str) else Outcome(code, out, err)

    return run


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """A server that also offers a run called `tiny`."""
    from server import serving
    from support import random_model

    run = tmp_path_factory.mktemp("runs") / "tiny"
    (run / "checkpoints").mkdir(parents=True)
    for name in ("model", "checkpoints/games-000000001000"):
        random_model((8,)).save(run / f"{name}.safetensors")
    with serving(tmp_path_factory.mktemp("matches"), "--model", run) as client:
        yield client
