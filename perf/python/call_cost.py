"""Times `add` from Python, on kufunc's arrays and on a peer's, beside the peer's own."""

import importlib
import statistics
import time
from collections.abc import Callable
from functools import partial

import kufunc

CALLS = 200


def median_microseconds(call: Callable[[], object], wait: Callable[[], object]) -> float:
    seconds = []
    for _ in range(11):
        start = time.perf_counter()
        for _ in range(CALLS):
            call()
        wait()
        seconds.append(time.perf_counter() - start)
    return 1e6 * statistics.median(seconds) / CALLS


def main() -> None:
    on_host = kufunc.device_space == kufunc.host_space
    peer = importlib.import_module("numpy" if on_host else "cupy")
    wait = (lambda: None) if on_host else peer.cuda.Device().synchronize
    print(f"| Elements | kufunc's arrays | {peer.__name__}'s arrays | {peer.__name__} itself |")
    print("|--:|--:|--:|--:|")
    for length in (1 << 10, 1 << (20 if on_host else 26)):
        theirs = [peer.ones(length, "float32") for _ in range(3)]
        own = [kufunc.to_device(array) for array in theirs]
        calls = [
            partial(kufunc.add, *own),
            partial(kufunc.add, *theirs),
            partial(peer.add, *theirs),
        ]
        times = " | ".join(f"{median_microseconds(call, wait):.1f}" for call in calls)
        print(f"| {length} | {times} |")


if __name__ == "__main__":
    main()
