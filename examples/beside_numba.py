"""Times the same loops compiled by Numba, by LLVM alone, and by Scop. Needs `pip install numba`."""

from typing import Any

import numba
import numpy as np
import scop

SOURCE = """
void product(long n, const double *a, const double *b, double *c) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      double sum = 0;
      for (long k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void distances(long n, const double *a, const double *b, double *c) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      double sum = 0;
      for (long k = 0; k < n; k++)
        sum += __builtin_fabs(a[i * n + k] - b[j * n + k]);
      c[i * n + j] = sum;
    }
}

void sweep(long n, const double *a, const double *b, double *c) {
  for (long t = 0; t < 20; t++)
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < n - 1; j++)
        c[i * n + j] = 0.25 * (c[(i - 1) * n + j] + c[i * n + j - 1] +
                               c[i * n + j + 1] + c[(i + 1) * n + j]);
}

void blend(long n, const double *a, const double *b, double *c) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      c[i * n + j] = 0.3 * a[i * n + j] + 0.7 * b[i * n + j];
}
"""


def product(n: int, a: Any, b: Any, c: Any) -> None:
    for i in range(n):
        for j in range(n):
            total = 0.0
            for k in range(n):
                total += a[i, k] * b[k, j]
            c[i, j] = total


def distances(n: int, a: Any, b: Any, c: Any) -> None:
    for i in range(n):
        for j in range(n):
            total = 0.0
            for k in range(n):
                total += abs(a[i, k] - b[j, k])
            c[i, j] = total


def sweep(n: int, a: Any, b: Any, c: Any) -> None:
    for _ in range(20):
        for i in range(1, n - 1):
            for j in range(1, n - 1):
                c[i, j] = 0.25 * (c[i - 1, j] + c[i, j - 1] + c[i, j + 1] + c[i + 1, j])


def blend(n: int, a: Any, b: Any, c: Any) -> None:
    for i in range(n):
        for j in range(n):
            c[i, j] = 0.3 * a[i, j] + 0.7 * b[i, j]


def main() -> None:
    # Numba does not fuse products with sums, and all three must give the same bits.
    module = scop.parse(SOURCE, "c", flags=["-ffp-contract=off"])
    module.optimize()
    arguments = (500, *np.random.default_rng(0).random((3, 500, 500)))
    for function in (product, distances, sweep, blend):
        name = function.__name__
        variants = {
            "Numba": numba.njit(function),
            "LLVM": module.original.compile(name),
            "Scop": module.compile(name),
        }
        scop.compare(variants["Numba"], variants["Scop"], *arguments)
        print(name, scop.benchmark(variants, *arguments), sep="\n", end="\n\n")


if __name__ == "__main__":
    main()
