"""Times kufunc and its peers in one run, checks their results, and writes the medians as JSON."""

import argparse
import json
import math
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from gpu_peers import CuPy, Jax, PyTorch
from numba_peers import Numba, NumbaCuda
from parts import PART, map_parts
from peer import Call, NumPy
from workloads import Array, Workload, all_workloads, interior

ROUNDS = 21
PATIENCE_SECONDS = 1.0  # a slow peer gets fewer rounds, of fewer calls
GPU_CALLS = 20  # before each wait, which takes JAX as long as a whole call


def time_kufunc(bench: Path, workloads: list[Workload], calls: int) -> dict[str, float]:
    names = "|".join(re.sub(r"[+()^.]", r"\\\g<0>", workload.name) for workload in workloads)
    with tempfile.NamedTemporaryFile() as file:
        options = [f"--benchmark_filter=^({names})/", f"--benchmark_out={file.name}"]
        # Only for this process: a bound runtime would pin all of Numba's threads to one core.
        bound = ["env", "OMP_PROC_BIND=spread", "OMP_PLACES=threads"]
        command = [*bound, f"KUFUNC_BENCH_CALLS={calls}", str(bench.resolve()), *options]
        subprocess.run(command, check=True)
        runs = json.load(file)["benchmarks"]
    return {run["name"].split("/")[0]: run["kufunc"] for run in runs}


def expected_result(workload: Workload, inputs: list[Array]) -> Array:
    if workload.operation == "add_at":
        indices, values = inputs
        columns = values.reshape(len(values), -1).T
        sums = np.transpose([np.bincount(indices, column, workload.cells) for column in columns])
        return sums.astype(values.dtype, order="C").reshape(-1, *values.shape[1:])
    if workload.operation in ("sum", "cumsum"):
        wide = getattr(np, workload.operation)(*inputs, workload.axis, dtype=np.float64)
        return np.asarray(wide, inputs[0].dtype)
    is_updated = workload.operation in ("masked_add", "maximum_at")
    out = np.zeros(workload.cells or len(inputs[0]), np.float32) if is_updated else None
    call = NumPy().bind(workload, inputs, out)
    assert call is not None
    return call()


def is_close(result: Array, expected: Array) -> bool:
    """Loose enough for float32 terms that are added one after another."""
    tolerance = {"float16": 1e-2, "float32": 1e-2, "float64": 1e-9}.get(expected.dtype.name, 0.0)
    if (result.shape, result.dtype) != (expected.shape, expected.dtype):
        return False
    got, wanted = result.reshape(-1), expected.reshape(-1)
    errors = map_parts(lambda part: np.abs(got[part] - wanted[part]).max(), wanted.size)
    sizes = map_parts(lambda part: np.abs(wanted[part]).max(), wanted.size)
    return bool(np.max(errors) <= tolerance * np.max(sizes))


def has_same_moments(result: Array, expected: Array) -> bool:
    """For random numbers, which each library draws in its own way."""
    got, wanted = result[:PART], expected[:PART]
    is_alike = (result.shape, result.dtype) == (expected.shape, expected.dtype)
    return is_alike and np.allclose([got.mean(), got.std()], [wanted.mean(), wanted.std()], 0, 0.01)


def seconds_per_call(peer: NumPy, call: Call, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        result = call()
    peer.wait(result)
    return (time.perf_counter() - start) / calls


def median_microseconds(peer: NumPy, call: Call, calls: int) -> float:
    first = seconds_per_call(peer, call, 1)
    if first > PATIENCE_SECONDS:
        return 1e6 * first
    calls = min(calls, math.ceil(PATIENCE_SECONDS / 2 / first))
    seconds: list[float] = []
    while len(seconds) < ROUNDS and calls * sum(seconds) < PATIENCE_SECONDS:
        seconds.append(seconds_per_call(peer, call, calls))
    return 1e6 * statistics.median(seconds)


def time_peer(
    peer: NumPy, workload: Workload, inputs: list[Array], expected: Array, calls: int
) -> float | str:
    """Or a word for why there is no time."""
    shape = inputs[0].shape if workload.out_view is interior else expected.shape
    try:
        out = workload.out_view(peer.upload(np.zeros(shape, expected.dtype)))
        call = peer.bind(workload, [peer.upload(array) for array in inputs], out)
        if call is None:
            return ""
        agrees = is_close if inputs else has_same_moments
        if not agrees(peer.download(call()), expected):
            return "wrong"
        return median_microseconds(peer, call, max(workload.calls, calls))
    except Exception as error:  # each library has its own way to refuse
        print(f"{type(peer).__name__}, {workload.name}: {error!r}", file=sys.stderr)
        return "refused"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machine", choices=["host", "gpu"], help="what kufunc_bench runs on")
    parser.add_argument("bench", type=Path, help="the program kufunc_bench")
    parser.add_argument("output", type=Path)
    parser.add_argument("--only", default="", help="a pattern for the names of the workloads")
    arguments = parser.parse_args()

    on_gpu = arguments.machine == "gpu"
    peers: dict[str, NumPy] = (
        {"Numba": NumbaCuda(), "CuPy": CuPy(), "PyTorch": PyTorch(), "JAX": Jax()}
        if on_gpu
        else {"NumPy": NumPy(), "Numba": Numba("cpu"), "Numba parallel": Numba("parallel")}
    )
    workloads = [w for w in all_workloads(on_gpu) if re.search(arguments.only, w.name)]
    calls = GPU_CALLS if on_gpu else 1
    own = time_kufunc(arguments.bench, workloads, calls)
    rows: dict[str, dict[str, float | str]] = {}
    measured = {"machine": arguments.machine, "rows": rows}
    for workload in workloads:
        if workload.name not in own:
            print(f"{workload.name}: kufunc_bench was built without it", file=sys.stderr)
            continue
        inputs = [operand.generate(seed) for seed, operand in enumerate(workload.inputs)]
        expected = expected_result(workload, inputs)
        times = rows[workload.name] = {"kufunc": own[workload.name]}
        for name, peer in peers.items():
            times[name] = time_peer(peer, workload, inputs, expected, calls)
            peer.release_memory()
        print(workload.name, times, flush=True)
        arguments.output.write_text(json.dumps(measured, indent=1))


if __name__ == "__main__":
    main()
