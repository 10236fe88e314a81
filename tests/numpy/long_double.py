"""Slow but accurate linear algebra, which tells how wrong both LAPACK and kufunc are.

Long double also has the range to square any double.
"""

import numpy as np
from oracle import widen


def slogdet(a):
    a = widen(a)
    sign, logarithm = 1, 0
    while a.shape[-1] > 0:
        row = abs(a[..., :1]).argmax(-2, keepdims=True)
        top = np.take_along_axis(a, row, -2)
        np.put_along_axis(a, row, a[..., :1, :].copy(), -2)
        sign = sign * np.sign(top[..., 0, 0]) * np.where(row[..., 0, 0], -1, 1)
        logarithm = logarithm + np.log(abs(top[..., 0, 0]))
        a = a[..., 1:, 1:] - a[..., 1:, :1] / top[..., :1] * top[..., 1:]
    return sign, logarithm


def _jacobi(a, is_hermitian):
    """Turns pairs of columns, and if the matrix is Hermitian of rows, until it is diagonal or its
    columns are orthogonal. That keeps the small values of a graded matrix (Demmel and Veselic)."""
    n = a.shape[-1]
    seats = np.arange(n + n % 2)
    for _ in range(10 * n):
        # A round robin, in which seat n is a bye.
        seats[1:] = np.roll(seats[1:], 1)
        pairs = np.array([seats, seats[::-1]])[:, : len(seats) // 2]
        p, q = pairs[:, pairs.max(0) < n]
        if is_hermitian:
            gap, shared = (a[..., q, q] - a[..., p, p]).real, a[..., p, q]
        else:
            x, y = a[..., p], a[..., q]
            gap, shared = (y * y - x * x).sum(-2), (x * y).sum(-2)
        divisor = gap + np.copysign(np.hypot(gap, 2 * abs(shared)), gap)
        tangent = (2 * shared / np.where(divisor, divisor, 1))[..., None, :]
        c = 1 / np.hypot(1, abs(tangent))
        s = c * tangent
        for _ in range(1 + is_hermitian):
            x, y = a[..., p], a[..., q]
            a[..., p], a[..., q] = c * x - s.conj() * y, s * x + c * y
            if is_hermitian:
                a = a.conj().mT
        if is_hermitian:
            a[..., p, q] = a[..., q, p] = 0
    return a


def eigvalsh(a):
    return np.sort(_jacobi(widen(a), True).diagonal(0, -2, -1).real)


def svdvals(a):
    columns = _jacobi(widen(a if a.shape[-2] >= a.shape[-1] else a.mT), False)
    return -np.sort(-np.linalg.norm(columns, axis=-2))
