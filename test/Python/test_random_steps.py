"""Whatever sequence of steps is accepted gives the original's bits."""

import os
from random import Random

import pytest
import scop

SOURCE = """
double product(int n, double *a, double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = 2 * sum - c[i * n + j];
    }
  return 0;
}
double stencil(int n, double *a, double *b, double *c) {
  for (int t = 0; t < n; t++) {
    for (int i = 1; i < n - 1; i++)
      b[i] = 0.3 * (a[i - 1] + a[i + 1]);
    for (int i = 1; i < n - 1; i++)
      a[i] = b[i] - c[t * n + i];
  }
  return 0;
}
double carried(int n, double *a, double *b, double *c) {
  double last = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      last = a[j * n + i] * b[j];
      if (last > 0.2)
        c[j] = 0.5 * c[j] + last;
    }
  return last;
}"""
SEEDS = int(os.environ.get("SCOP_SEEDS", "8"))


def all_loops(nodes):
    for node in nodes:
        if isinstance(node, scop.Loop):
            yield node
            yield from all_loops(node.children)


def take_step(region, choose):
    loops = list(all_loops(region.tree))
    one, other = choose(loops), choose(loops)
    choose(
        [
            lambda: region.interchange(one, other),
            lambda: region.tile([one], [choose([2, 5])]),
            lambda: region.tile([one, other], [3, 4]),
            lambda: region.skew(one, other, choose([-1, 1, 2])),
            lambda: region.shift(one, choose([-1, 1])),
            lambda: region.reverse(one),
            lambda: region.fuse(one, other),
            lambda: region.distribute(one),
            lambda: region.vectorize(one, 4),
            lambda: region.unroll_and_jam(one, 2),
            lambda: region.parallelize(one),
            lambda: region.pack(one, choose(region.arrays)),
            region.promote_accumulators,
        ]
    )()


@pytest.mark.parametrize("function", ["product", "stencil", "carried"])
def test_random_steps(function, random):
    module = scop.parse(SOURCE, "c")
    (start,) = [region for region in module.regions if region.function == function]
    original = module.original.compile(function)
    accepted = 0
    for seed in range(SEEDS):
        region, generator = start.copy(), Random(seed)
        for _ in range(8):
            try:
                take_step(region, generator.choice)
            except scop.IllegalTransform:
                continue
            accepted += 1
        kernel = region.module.compile(function)
        for n in (3, 13):
            try:
                scop.compare(original, kernel, n, *random(3, n, n))
            except scop.Mismatch as error:
                pytest.fail(f"seed {seed}: {error}\n{region}")
    assert SEEDS < accepted < 8 * SEEDS
