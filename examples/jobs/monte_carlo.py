"""The transport of monte_carlo.hpp in NumPy. Running this prints the values that are checked."""

import numpy as np
from reference import Array, show


def philox(key: int, counters: Array, stream: int) -> tuple[Array, Array]:
    """The first two words of the block that ku::random takes for each counter."""
    mask = 2**32 - 1
    wide = counters.astype(np.uint64)
    a, b, c, d = wide & mask, wide >> 32, np.full_like(wide, stream), np.zeros_like(wide)
    for step in range(10):
        first, second = a * 0xD2511F53, c * 0xCD9E8D57
        a = (second >> 32) ^ b ^ ((key + step * 0x9E3779B9) & mask)
        c = (first >> 32) ^ d ^ (((key >> 32) + step * 0xBB67AE85) & mask)
        b, d = second & mask, first & mask
    return a, b


def fold(key: int, n: int) -> int:
    low, high = philox(key, np.array([n]), 3)
    return int(high[0]) << 32 | int(low[0])


def uniform(key: int, counters: Array) -> Array:
    high, low = philox(key, counters, 0)
    return ((high << 21) | (low >> 11)) * 2.0**-53


def fly(key: int, slab: tuple[Array, ...], bank: tuple[Array, ...]) -> tuple[Array, ...]:
    energies, sigmas, tally = slab
    x, mu, e, w, ids = bank
    draws = [uniform(fold(key, use), ids) for use in range(3)]
    x -= mu * np.log1p(-draws[0]) / np.interp(e, energies, sigmas)
    tally += np.histogram(x, len(tally), (0, 1), weights=w / 4)[0]
    is_light = w < 0.25
    alive = (x >= 0) & (x <= 1) & (~is_light | (draws[1] < 0.5))
    after = x, 2 * draws[2] - 1, 0.8 * e, np.where(is_light, 1.5, 0.75) * w, ids
    return tuple(array[alive] for array in after)


def main() -> None:
    count = 20_000
    slab = np.array([0.1, 0.5, 1]), np.array([12.0, 6, 4]), np.zeros(4)
    bank: tuple[Array, ...] = (np.zeros(count), *np.ones((3, count)), np.arange(count))
    for step in range(20):
        bank = fly(fold(2024, step), slab, bank)
    show("tally", slab[2])
    show("survivors", [len(bank[4]), bank[4].sum()])


if __name__ == "__main__":
    main()
