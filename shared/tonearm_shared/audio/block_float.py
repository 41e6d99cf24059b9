"""Block floating point: 13 bits a sample, and one exponent for each 256 samples.

Its noise follows the music's level, about 68 dB below it. The decoder rounds to it, so that samples can be packed for
the network without loss, and a service gives the same answer in the gateway's process and in its own.
"""

import numpy as np
from numpy.typing import NDArray

BLOCK = 256
BITS = 13
LARGEST = 2 ** (BITS - 1) - 1
LEAST_PEAK = 2.0**-64
RECORD = np.dtype([("exponent", "i1"), ("low", "u1", BLOCK), ("planes", "u1", (BITS - 8, BLOCK // 8))])

Samples = NDArray[np.float32]


def _coded(samples: Samples) -> tuple[Samples, NDArray[np.int32]]:
    """The samples as whole numbers, (blocks, BLOCK), and for each block the power of two that scales them back."""
    blocks = (np.pad(samples, (0, rest)) if (rest := -len(samples) % BLOCK) else samples).reshape(-1, BLOCK)
    exponents = np.frexp(np.abs(blocks).max(axis=1, initial=LEAST_PEAK))[1] - (BITS - 1)
    codes = blocks * _powers(-exponents)
    return np.rint(codes, out=codes).clip(-LARGEST, LARGEST, out=codes), exponents


def _powers(exponents: NDArray[np.integer]) -> Samples:
    return np.asarray(np.ldexp(np.float32(1), exponents[:, None]), np.float32)


def rounded(samples: Samples) -> Samples:
    codes, exponents = _coded(samples)
    codes *= _powers(exponents)
    return codes.ravel()[: len(samples)]


def pack(samples: Samples) -> bytes:
    """Whole records: the last is filled up with zeros."""
    codes, exponents = _coded(samples)
    unsigned, records = (codes + LARGEST).astype(np.uint16), np.empty(len(codes), RECORD)
    high = (unsigned >> 8).astype(np.uint8)
    records["exponent"], records["low"] = exponents, unsigned
    for bit in range(BITS - 8):
        records["planes"][:, bit] = np.packbits(high & (1 << bit), axis=1)
    return records.tobytes()


def unpack(data: bytes) -> Samples:
    records = np.frombuffer(data, RECORD)
    high = sum(np.unpackbits(records["planes"][:, bit], axis=1) * np.uint8(1 << bit) for bit in range(BITS - 8))
    codes = np.float32(256) * high + records["low"] - LARGEST
    return np.asarray(codes * _powers(records["exponent"]), np.float32).ravel()
