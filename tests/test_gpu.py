"""The GPU's search against the CPU's. Without a GPU, a loop stands in for its threads."""

import copy
from types import SimpleNamespace

import numba
import numpy as np
import pytest
import torch
from support import boards_of, random_model, same_weights, sample_positions

from board.features import encode_with_features
from board.games import are_over
from board.moves import list_plays
from tdgammon import Engine
from tdgammon.arena.duel import duel
from tdgammon.arena.players import RandomPlayer
from tdgammon.engine.judge import Judge
from tdgammon.engine.pruning import Filter
from tdgammon.learn.fit import Fitter
from tdgammon.learn.lockstep import CpuSearcher, Games, samples
from tdgammon.learn.run import Run
from tdgammon.learn.settings import from_preset
from tdgammon.learn.training import train
from tdgammon.network.module import Network
from tdgammon.network.outputs import equity

cuda = pytest.importorskip("numba_cuda_mlir.cuda")
from numba_cuda_mlir.numba_cuda.typing.typeof import typeof  # noqa: E402

from tdgammon.gpu import rows, search, threads  # noqa: E402

HAS_GPU = torch.cuda.is_available()
DEVICE = "cuda" if HAS_GPU else "cpu"
PRUNING = Filter(4, 0.1)
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="there is no GPU")


@pytest.fixture(scope="module")
def launches():
    """Without a GPU: each function that was launched, with its latest arguments."""
    launched, thread = {}, SimpleNamespace(local=SimpleNamespace(array=np.empty))

    def launch(function, count, *arguments):
        launched[function] = [a.numpy() if torch.is_tensor(a) else a for a in arguments]
        for row in range(count + 2):  # some threads are spare
            thread.grid = lambda _, row=row: row
            function(*launched[function])

    with pytest.MonkeyPatch.context() as patch:
        if not HAS_GPU:
            patch.setattr(search, "launch", launch)
            patch.setattr(rows, "cuda", thread)
            for name in ("make_play", "fill_known", "make_consistent", "flip_into", "select"):
                patch.setattr(rows, name, numba.njit(getattr(rows, name)))
        yield launched


@pytest.fixture(scope="module")
def searchers(launches):
    model = Engine().model
    nets = (Network.from_model(net).to(DEVICE) for net in (model, model.pruner))
    return search.GpuSearcher(*nets, PRUNING), CpuSearcher(Judge.of(model), PRUNING)


@pytest.fixture(scope="module")
def rolled():
    boards = boards_of(sample_positions())
    boards = boards[~are_over(boards)]
    boards = boards.repeat(20, axis=0) if HAS_GPU else boards[:: len(boards) // 60]
    return boards, np.random.default_rng(0).integers(1, 7, (len(boards), 2))


def test_plays_and_inputs_equal_the_cpu_s(launches, rolled):
    boards, dice = (torch.tensor(part, device=DEVICE) for part in rolled)
    for ours, theirs in zip(search._list_plays(boards, dice)[1:], list_plays(*rolled), strict=True):
        np.testing.assert_array_equal(ours.cpu(), theirs)
    inputs = encode_with_features(rolled[0], fixed_colours=False)
    np.testing.assert_allclose(search.encode(boards, 256).cpu(), inputs, atol=1e-5)


def test_choices_are_worth_what_the_cpu_s_are(searchers, rolled):
    ours, theirs = (searcher.choose(*rolled) for searcher in searchers)
    judged = searchers[1].judge.evaluate(ours.results)
    np.testing.assert_allclose(equity(ours.values), -equity(judged), atol=0.02)
    gaps = equity(ours.values[ours.best]) - equity(theirs.values[theirs.best])
    assert np.abs(gaps).mean() < 0.001


def test_expected_backups_are_the_cpu_s(searchers, rolled, monkeypatch):
    boards = rolled[0][::15]
    monkeypatch.setattr(search, "_EXPANDED", len(boards) // 2)
    ours, theirs = (searcher.expect(boards) for searcher in searchers)
    np.testing.assert_allclose(ours, theirs, atol=0.004)


def test_squared_units_give_the_module_s_chances(launches, rolled):
    model = random_model((30, 20), "squared", inputs="features-1", scale=0.15)
    network, boards = Network.from_model(model).to(DEVICE), torch.tensor(rolled[0], device=DEVICE)
    ours, defined = (
        search._predict(search._pack(network), boards),
        network(network.encode(rolled[0])),
    )
    torch.testing.assert_close(ours, defined, atol=0.005, rtol=0)


@pytest.mark.skipif(HAS_GPU, reason="they ran")
def test_the_threads_functions_compile_for_a_gpu(searchers, launches, rolled, monkeypatch):
    searchers[0].choose(rolled[0][:2], rolled[1][:2])
    monkeypatch.setattr(rows, "cuda", cuda)
    monkeypatch.setattr("numba_cuda_mlir.tools.get_gpu_compute_capability", lambda _: (9, 0))
    assert len(launches) == 7
    for function, arguments in launches.items():
        signature = tuple(map(typeof, arguments))
        assert ".entry" in cuda.compile_ptx(threads.translate(function, False), signature)[0]


@needs_gpu
def test_recorded_steps_learn_as_the_cpu_s_do(searchers, monkeypatch):
    monkeypatch.setattr("tdgammon.learn.fit._has_bf16", lambda: False)
    games, generator = Games.start(0, np.arange(512)), np.random.default_rng(0)
    plies = [games.advance(searchers[1], 0, 512, generator) for _ in range(40)]
    settings = from_preset("deep", (32, 16))
    nets = Network(settings.architecture), Network(Engine().model.pruner.architecture)
    fitters = [Fitter(*copy.deepcopy(nets), torch.device(name)) for name in ("cuda", "cpu")]
    for step, batch in enumerate(samples(plies, 0.5, generator).batches(8), 2):
        for fitter in fitters:
            fitter.fit(batch, 2 * step**2, 0.0005 * step, 1.0)  # no square, so the axes stay
    for index, first in enumerate(nets):
        ours, theirs, before = (
            net(net.encode(games.boards)).numpy(force=True)
            for net in (fitters[0].parts[index], fitters[1].parts[index], first)
        )
        assert np.abs(ours - theirs).mean() < np.abs(theirs - before).mean() / 20


@needs_gpu
def test_a_gpu_learns_and_resumes(tmp_path):
    settings = from_preset("deep", (32, 16, 16), games=40_000, device="cuda")
    whole, broken = (Run.create(tmp_path / name, settings) for name in ("whole", "broken"))
    train(whole)
    assert duel(Engine(whole.model_path, 0), RandomPlayer(), 200).points_per_game > 2
    assert not train(broken, watch=lambda progress: progress.games < 9000).is_finished
    train(broken)
    assert same_weights(whole.folder, broken.folder)


@pytest.mark.skipif(HAS_GPU, reason="there is a GPU")
def test_cuda_is_refused_without_a_gpu(cli):
    assert cli("train", "--preset", "deep", "--device", "cuda").fails_with("needs a GPU")
