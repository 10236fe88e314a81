"""Times CuPy and PyTorch on the workloads of `add.at` in ../methods/scatter.cpp. Needs a GPU."""

import statistics
import time
from collections.abc import Callable
from functools import partial

import cupy  # type: ignore[import-not-found, unused-ignore]
import torch  # type: ignore[import-not-found, unused-ignore]

COUNT = 1 << 26


def median_microseconds(call: Callable[[], object]) -> float:
    seconds = []
    for _ in range(12):
        torch.cuda.synchronize()
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    return 1e6 * statistics.median(seconds[1:])


def main() -> None:
    for bits in (4, 12, 24):
        indices = torch.randint(1 << bits, (COUNT,), device="cuda")
        values = torch.randint(-2, 3, (COUNT,), device="cuda").float()
        in_torch, in_cupy = torch.zeros(2, 1 << bits, device="cuda")
        by_torch = median_microseconds(partial(in_torch.index_add_, 0, indices, values))
        arrays = [cupy.from_dlpack(tensor) for tensor in (in_cupy, indices, values)]
        by_cupy = median_microseconds(partial(cupy.add.at, *arrays))
        if not torch.equal(in_torch, in_cupy):
            raise SystemExit("the two disagree")
        print(f"2^{bits} cells: CuPy {by_cupy:.0f} us, PyTorch {by_torch:.0f} us")


if __name__ == "__main__":
    main()
