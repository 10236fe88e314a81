"""Arrays cross by DLPack without a copy, in order, and with their owners."""

import gc
import importlib.util
import unittest
import weakref

import application
import kufunc
import numpy as np
from numpy.testing import assert_array_equal


class Producer:
    """Records what a consumer asks for. An old one knows only the keyword stream."""

    def __init__(self, array, is_old):
        self.array, self.is_old, self.requests = array, is_old, []

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, stream=None, **newer):
        if self.is_old and newer:
            raise TypeError("unexpected keyword")
        self.requests.append(stream)
        return self.array.__dlpack__(stream=stream, **newer)


class OnTheHost(unittest.TestCase):
    def test_a_view_is_shared_and_outlives_its_python_object(self):
        field, alias = map(np.from_dlpack, application.field_and_alias())
        gc.collect()
        field[1, 2] = 7
        self.assertEqual((alias[1, 2], alias.flags.f_contiguous), (7, True))
        self.assertEqual((field.flags.writeable, alias.flags.writeable), (True, False))

    def test_an_application_takes_a_python_array_and_gives_it_back(self):
        array = np.zeros(6)
        application.fill(array[::-2], 3)
        assert_array_equal(array, [0, 3] * 3)
        assert_array_equal(application.physics.twice(array), [0, 6] * 3)
        watcher = weakref.ref(array)
        del array
        self.assertIsNone(watcher())

    def test_producers_of_either_version_are_asked_for_no_stream(self):
        for is_old in (False, True):
            producer = Producer(np.arange(3), is_old)
            assert_array_equal(kufunc.negative(producer), [0, -1, -2])
            self.assertEqual(producer.requests, [None])

    def test_a_consumer_gets_what_it_asks_for(self):
        field, alias = application.field_and_alias()
        self.assertIn('"dltensor"', repr(field.__dlpack__()))
        self.assertIn('"dltensor_versioned"', repr(alias.__dlpack__(max_version=(1, 0))))
        self.assertRaises(BufferError, alias.__dlpack__)
        self.assertRaises(BufferError, field.__dlpack__, dl_device=(2, 0))
        self.assertRaises(ValueError, field.__dlpack__, stream=5)
        self.assertFalse(np.shares_memory(np.from_dlpack(field, copy=True), np.from_dlpack(field)))

    def test_empty_and_broadcast_arrays_cross(self):
        for array in (np.ones((0, 3)), np.broadcast_to(np.arange(3), (4, 3)), np.array(2.0)):
            assert_array_equal(np.from_dlpack(kufunc.positive(array)), array, strict=True)


@unittest.skipIf(kufunc.device_space == kufunc.host_space, "there is no device")
class OnADevice(unittest.TestCase):
    LENGTH = 1 << 26

    def library(self, name):
        if kufunc.device_space != "Cuda" or importlib.util.find_spec(name) is None:
            self.skipTest(f"there is no {name} for this device")
        return importlib.import_module(name)

    def test_results_lie_where_the_operands_do(self):
        x = np.arange(3.0)
        for function in (kufunc.negative, application.physics.twice):
            self.assertEqual(function(x).__dlpack_device__(), (1, 0))
            self.assertNotEqual(function(kufunc.to_device(x)).__dlpack_device__()[0], 1)

    def check_streams(self, library, on_new_stream, ones, address):
        """Long work on a new stream precedes each call, and overwrites its input after it."""
        for turn in range(5):
            with on_new_stream():
                x = ones(self.LENGTH)
                for _ in range(20):
                    x += turn
                result = kufunc.multiply(x, 2)
                x *= 0
            for _ in range(20):
                kufunc.add(result, 1, out=result)
            with on_new_stream():
                y = library.from_dlpack(result)
                self.assertTrue(bool((y == 2 * (1 + 20 * turn) + 20).all()))
                self.assertEqual(address(y), address(library.from_dlpack(result)))
                kufunc.negative(y, out=x)
                self.assertTrue(bool((x == -y).all()))

    def test_cupy(self):
        cupy = self.library("cupy")
        self.check_streams(
            cupy, lambda: cupy.cuda.Stream(non_blocking=True), cupy.ones, lambda x: x.data.ptr
        )

    def test_torch(self):
        torch = self.library("torch")
        self.check_streams(
            torch,
            lambda: torch.cuda.stream(torch.cuda.Stream()),
            lambda n: torch.ones(n, device="cuda"),
            lambda x: x.data_ptr(),
        )

    def test_jax(self):
        numpy = self.library("jax").numpy
        result = kufunc.multiply(numpy.ones(self.LENGTH).cumsum() > 0, 3.0, dtype="float32")
        self.assertTrue(bool((numpy.from_dlpack(result) == 3).all()))


if __name__ == "__main__":
    unittest.main()
