import json
import pickle

import numba
import numpy as np
import pytest
import safetensors.numpy
import torch
from support import boards_of, random_model, sample_positions

from tdgammon.network.forward import pack, predict
from tdgammon.network.lanes import LANES, load, sigmoid, store
from tdgammon.network.model import Architecture, Model
from tdgammon.network.module import Network
from tdgammon.network.outputs import flip

BOARDS = boards_of(sample_positions())


@pytest.mark.parametrize(
    ("model", "tolerance"),
    [
        (random_model((80,)), 1e-5),
        (random_model((7,), view="white"), 1e-5),
        (random_model((50,), "relu"), 1e-5),
        (random_model((50,), "squared"), 1e-5),
        # Deeper nets are played with 16-bit weights.
        (random_model((80, 40), view="white"), 1e-3),
        (random_model((100, 30, 20), "relu", inputs="features-1"), 2e-3),
        (random_model((60, 30, 20), "squared", inputs="features-1", scale=0.15), 2e-3),
    ],
    ids=lambda value: str(getattr(value, "architecture", "")),
)
def test_the_kernel_computes_what_the_module_does(model, tolerance):
    played = np.empty((len(BOARDS), 5), np.float32)
    predict(pack(model), BOARDS, np.arange(len(BOARDS)), played)
    played[1::2] = flip(played[1::2])  # Black is on roll in these
    defined = Network.from_model(model).for_white(BOARDS).detach()
    np.testing.assert_allclose(played, defined, atol=tolerance)


def test_the_sigmoid_is_within_a_millionth():
    def apply(values):
        for start in range(0, len(values), LANES):
            store(values, start, sigmoid(load(values, start)))

    x = np.concatenate([np.linspace(-40, 40, 99_996), [-3e38, -1e4, 1e4, 3e38]], dtype=np.float32)
    y = x.copy()
    numba.njit(apply)(y)
    np.testing.assert_allclose(y, torch.tensor(x).double().sigmoid(), atol=1e-6, rtol=0)


@pytest.mark.parametrize("hidden", [(50, 25), (30, 40, 20, 25)])
@pytest.mark.parametrize("units", ["relu", "squared"])
def test_a_larger_net_inherits_the_function(hidden, units):
    model = random_model((30, 20), units, inputs="features-1")
    old, new = (
        Network.from_model(model),
        Network(Architecture(hidden, units, inputs="features-1")),
    )
    model.weights["layers.0.bias"][3] = old.linears[0].bias.data[3] = -99
    new.inherit(model, BOARDS)
    assert new.hidden(new.encode(BOARDS))[0].any(dim=0).all()  # no unit is dead now
    torch.testing.assert_close(new.for_white(BOARDS), old.for_white(BOARDS))
    with pytest.raises(ValueError, match="cannot grow"):
        Network(Architecture((20, 20), units, inputs="features-1")).inherit(model)


def test_a_model_round_trips_with_its_pruner(tmp_path):
    deep, pruner = random_model((20, 10), view="white"), random_model((5,), "relu")
    Model(deep.architecture, deep.weights, 123, pruner).save(tmp_path / "model.safetensors")
    loaded = Model.load(tmp_path)
    assert (loaded.architecture, loaded.games) == (deep.architecture, 123)
    np.testing.assert_equal(loaded.weights, deep.weights)
    np.testing.assert_equal(loaded.pruner.weights, pruner.weights)


def model_file(change=None, **header):
    model = random_model((4,))
    header = {"kind": "model", "version": 1, "architecture": {"hidden": [4]}, "games": 0} | header
    return safetensors.numpy.save(model.weights | (change or {}), {"tdgammon": json.dumps(header)})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "truncated"),
        (model_file()[:-9], "truncated"),
        (pickle.dumps({"weights": 1}), "not a model file"),
        (safetensors.numpy.save({"w": np.zeros(3)}), "not a tdgammon model"),
        (model_file({"layers.0.bias": np.full(4, np.nan, np.float32)}), "NaN"),
        (model_file({"layers.0.bias": np.zeros(5, np.float32)}), "do not fit"),
        (model_file({"layers.0.bias": np.zeros(4)}), "float32"),
        (model_file(version=2), "upgrade"),
        (model_file(architecture={}), "lacks 'hidden'"),
        (model_file(architecture={"hidden": [4], "inputs": "other"}), "'other'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_model_file_gets_one_clear_error(cli, tmp_path, content, cause):
    (tmp_path / "bad").write_bytes(content)
    assert cli("hint", "4HPwATDgc/ABMA", "31", "--model", "bad").fails_with(cause)
