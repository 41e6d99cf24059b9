"""A chain of biquads as matrix products over runs of samples, which is several times as fast as sample by sample."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

RUN_SAMPLES = 32
GROUP_RUNS = 8
NEGLIGIBLE = 1e-15  # anything smaller is set to zero, before it decays into denormal numbers, which are slow


def flushed(values: NDArray[np.floating]) -> NDArray[np.float32]:
    return np.where(np.abs(values) < NEGLIGIBLE, 0, values).astype(np.float32)


def run_matrix(biquads: Sequence[Sequence[float]]) -> NDArray[np.float64]:
    """The linear map from a run's samples and the state before it, to its output and the state after it."""
    columns = np.eye(RUN_SAMPLES + 2 * len(biquads))
    for stage, biquad in enumerate(biquads):
        b0, b1, b2, _, a1, a2 = np.divide(biquad, biquad[3])
        first, second = columns[RUN_SAMPLES + 2 * stage :][:2]
        for sample in columns[:RUN_SAMPLES]:  # the transposed direct form II, in place
            output = b0 * sample + first
            first[:], second[:] = b1 * sample - a1 * output + second, b2 * sample - a2 * output
            sample[:] = output
    return columns.T


class RecursiveFilter:
    """Each biquad is (b0, b1, b2, a0, a1, a2). The state carries over from one call to the next."""

    def __init__(self, biquads: Sequence[Sequence[float]], channels: int) -> None:
        from_samples, from_state = np.split(run_matrix(biquads), [RUN_SAMPLES])
        self._direct, self._into_state = map(flushed, np.hsplit(from_samples, [RUN_SAMPLES]))
        self._ringing, decay = flushed(from_state[:, :RUN_SAMPLES]), from_state[:, RUN_SAMPLES:]
        powers = [np.linalg.matrix_power(decay, runs) for runs in range(GROUP_RUNS + 1)]
        self._within_group = sum(np.kron(np.eye(GROUP_RUNS, k=lag), powers[lag]) for lag in range(GROUP_RUNS))
        self._into_group, self._group_decay = np.hstack(powers[1:]), powers[-1]
        self._state: NDArray[np.floating] = np.zeros((channels, 1, len(decay)))

    def apply(self, runs: NDArray[np.float32]) -> NDArray[np.float32]:
        """(channels, runs, RUN_SAMPLES) to (channels, samples)."""
        states = self._accumulate(np.concatenate([self._state, runs @ self._into_state], axis=1))
        self._state = states[:, -1:]
        output = runs @ self._direct
        output += flushed(states[:, :-1]) @ self._ringing
        return output.reshape(len(runs), -1)

    def _accumulate(self, added: NDArray[np.floating]) -> NDArray[np.floating]:
        """From what each run adds to the state, to the state: a decaying prefix sum, in groups and then over them."""
        channels, count, size = added.shape
        padded = np.concatenate([added, np.zeros((channels, -count % GROUP_RUNS, size))], axis=1)
        groups: NDArray[np.floating] = padded.reshape(channels, -1, GROUP_RUNS * size) @ self._within_group
        ends, decay, span = groups[..., -size:].copy(), self._group_decay, 1
        while span < ends.shape[1] and np.abs(decay).max() > NEGLIGIBLE:
            ends[:, span:] += ends[:, :-span] @ decay
            decay, span = decay @ decay, 2 * span
        groups[:, 1:] += ends[:, :-1] @ self._into_group
        return groups.reshape(channels, -1, size)[:, :count]
