"""Works on a large array in parts, on all cores, so that preparing takes less time than timing."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")

PART = 1 << 20


def map_parts(work: Callable[[slice], Result], size: int) -> list[Result]:
    with ThreadPoolExecutor() as pool:
        return list(pool.map(work, (slice(first, first + PART) for first in range(0, size, PART))))
