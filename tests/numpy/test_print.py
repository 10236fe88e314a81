"""ku::print gives the text of NumPy's print, character for character."""

import unittest

import client
import numpy as np
import samples

RANDOM = np.random.default_rng(19)
INEXACT = [dtype for dtype in client.DTYPES if dtype.kind in "fc"]


def reals(dtype, count):
    """Magnitudes on both sides of each limit of the notation, with few digits or many."""
    spread = RANDOM.choice([0.2, 1.4, 1.6, 4])
    values = 10 ** (RANDOM.uniform(-5, 9) + RANDOM.uniform(-spread, spread, count))
    values *= RANDOM.choice([1, RANDOM.choice([-1, 1])], count)
    digits = RANDOM.integers(12)
    values = np.array([float(f"{value:.{digits}e}") for value in values])
    if RANDOM.random() < 0.3:
        values[RANDOM.integers(count)] = RANDOM.choice([0.0, -0.0, np.nan, np.inf, -np.inf])
    return values.astype(dtype)


def numbers(dtype, count):
    if dtype.kind == "c":
        part = np.finfo(dtype).dtype
        return samples.complex_from(reals(part, count), reals(part, count))
    return reals(dtype, count) if dtype.kind == "f" else samples.random(dtype, count, RANDOM)


class Print(unittest.TestCase):
    def check(self, array):
        for space in client.SPACES:
            self.assertEqual(client.printed(space, array), str(array), f"{array.dtype}, {space}")

    def test_shapes_wrap_and_abridge(self):
        shapes = [(), (0,), (2, 0, 3), (1,), (40,), (1000,), (1001,), (3, 30), (6, 200), (7, 143)]
        shapes += [(2, 3, 4), (200, 1, 6), (7, 7, 7, 7), (2, 1, 2, 1, 1, 1, 2, 9), (3,) * 7]
        for dtype in client.DTYPES:
            for shape in shapes:
                count = int(np.prod(shape))
                self.check(numbers(dtype, count + 1)[:count].reshape(shape))

    def test_only_what_is_shown_decides_the_format(self):
        values = np.ones(2000)
        values[1000] = -1e30
        self.check(values)

    def test_random_reals(self):
        for dtype in INEXACT:
            for _ in range(150):
                self.check(numbers(dtype, RANDOM.integers(1, 12)))
            self.check(samples.random(dtype, 1000, RANDOM))

    def test_special_values_alone_and_together(self):
        for dtype in client.DTYPES:
            values = samples.special(dtype)
            for value in RANDOM.permutation(values)[:60]:
                self.check(np.array(value))
                self.check(np.array([value]))
            self.check(values[:1000])

    def test_limits_of_the_notation(self):
        for dtype in map(np.dtype, "efd"):
            for limit in np.array([1e-4, 1e3, 1e6, 1e8, 1e16]).astype(dtype):
                for value in np.nextafter(limit, np.array([0, limit, np.inf], dtype)):
                    for array in (value, [value], [1, value]):
                        self.check(np.array(array, dtype))

    def test_digits_of_every_float16_and_every_power_of_two(self):
        for part in np.array_split(samples.every_value(np.dtype("e")), 128):
            self.check(part)
        for dtype in map(np.dtype, "efd"):
            info = np.finfo(dtype)
            powers = np.ldexp(dtype.type(1), np.arange(info.minexp - info.nmant, info.maxexp))
            for part in np.array_split(powers, 40):
                self.check(part)
                self.check(np.array(part[0]))


if __name__ == "__main__":
    unittest.main()
