"""From a textbook matrix product to a fast one with the same bits, a checked step at a time.

Usage: python tutorial.py [size]. With matplotlib, it leaves pictures in the current directory.
"""

import importlib.util
import sys

import numpy as np
import scop

size = int(sys.argv[1]) if len(sys.argv) > 1 else 600
can_draw = importlib.util.find_spec("matplotlib") is not None

module = scop.parse(
    """
    void multiply(int n, const double *A, const double *B, double *C) {
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
          double sum = 0;
          for (int k = 0; k < n; k++)
            sum += A[i * n + k] * B[k * n + j];
          C[i * n + j] = sum;
        }
    }
    """,
    "c",
)
(region,) = module.regions
start, update, _ = region.statements
(accumulator,) = region.scalars
i, j, k = update.loops

print("1. The nest. Its innermost loop goes down a column of B, a row's length at each step.")
print(region, *update.accesses, sep="\n")

print("\n2. With j innermost it would go along rows, but all values of j share one accumulator.")
try:
    region.interchange(j, k)
except scop.IllegalTransform as error:
    print(error)
if can_draw:
    scop.plot.lifetimes(region, {"n": 2}).figure.savefig("lifetimes.png")

print("\n3. C[i, j] is not in use while its sum is formed, so the sum can live there.")
region.map_scalar(
    accumulator, f"{{ {start.name}[i, j] -> C[i, j]; {update.name}[i, j, k] -> C[i, j] }}"
)
module.run("scop-simplify")  # The last statement now copies each element to itself.
mapped = region.copy()
region.interchange(j, k)
print(region)
variants = {"original": module.original, "interchanged": module.copy()}

print("\n4. Tiles keep a block of B in the cache, which pays once B outgrows it.")
picture = region.copy()
region.tile([i, k, j], [64, 64, 256])
print(region)
variants["tiled"] = module
if can_draw:
    tiles = picture.tile([i, k], [3, 4])
    axes = scop.plot.domain(picture.statements[update.name], {"n": 8}, dims=(0, 2), tiles=tiles)
    axes.figure.savefig("tiles.png")

print("\n5. Registers gain more: 4 rows of 2 vectors of sums, over a packed panel of B.")
strips, panels = mapped.tile([k, j], [256, 8])
mapped.reorder([strips, panels, i])
mapped.unroll_and_jam(i, 4)
mapped.vectorize(j, 4)
mapped.unroll_and_jam(j, 2)
mapped.pack(i, "B")
mapped.promote_accumulators()
print(mapped)
variants["register tile"] = mapped.module

variants["optimizer"] = module.original
variants["optimizer"].optimize()

print("\n6. Each variant gives the original's bits. Their times:")
arguments = (size, *np.random.default_rng(0).random((3, size, size)))
for variant in variants.values():
    variant.check(*arguments)
timings = scop.benchmark({name: each.compile() for name, each in variants.items()}, *arguments)
print(timings)
if can_draw:
    scop.plot.timings(timings).figure.savefig("timings.png")
