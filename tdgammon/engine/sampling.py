"""What duels and rollouts share: samples drawn on every core, and the interval of their mean."""

import math
import os
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
lazy from scipy.special import stdtrit

type Samples = NDArray[np.float64]


def in_parallel[T](draw: Callable[[T], Samples], batches: Iterable[T]) -> Generator[Samples]:
    """Yield all the samples so far, in order, and finally all of them."""
    threads = os.process_cpu_count() or 1
    pool = ThreadPoolExecutor(threads)
    drawn: list[Samples] = []
    shown = 0
    try:
        for batch in pool.map(draw, batches, buffersize=threads + 1):
            drawn.append(batch)
            if len(drawn) >= 1.01 * shown:  # ever more rarely, as each look reads every sample
                shown = len(drawn)
                yield np.concatenate(drawn)
        if shown < len(drawn):
            yield np.concatenate(drawn)
    finally:
        pool.shutdown(cancel_futures=True)


def margin_of(samples: Samples, group: int = 1) -> float:
    """Half the 95% Student interval of the mean. Samples may be correlated within a `group`."""
    sums = np.add.reduceat(samples - samples.mean(), np.arange(0, len(samples), group))
    if len(sums) < 2:
        return math.inf
    error = math.sqrt(sums @ sums * len(sums) / (len(sums) - 1)) / len(samples)
    return float(stdtrit(len(sums) - 1, 0.975) * error)
