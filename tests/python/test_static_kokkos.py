"""Modules that each have a copy of Kokkos."""

import importlib
import unittest

import kufunc


class StaticKokkos(unittest.TestCase):
    def test_a_second_module_is_refused_and_the_first_goes_on(self):
        with self.assertRaisesRegex(ImportError, "its own copy of Kokkos"):
            importlib.import_module("application")
        self.assertEqual(kufunc.add(1, 2).item(), 3)


if __name__ == "__main__":
    unittest.main()
