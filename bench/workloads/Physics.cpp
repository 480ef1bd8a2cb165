// Arguments for kernels/physics.
#include "../harness/Arguments.h"

WORKLOAD(nbody) {
  int n = bench.extent(4507), fields = 7;
  bench.needs<double>({.products = 7.0 * n * n, .divisions = 2.0 * n * n});
  bench.run(n, 1e-4, bench.output<double>(n * fields, 0, 1).data());
}

WORKLOAD(coulomb_grid) {
  int atoms = bench.extent(701), m = bench.extent(203), n = bench.extent(191);
  bench.needs<double>({.divisions = 2.0 * atoms * m * n});
  runWithShapes(bench,
                {{{bench.input<double>(3 * atoms, 0.1, 2).data(), 3, atoms},
                  {bench.input<double>(atoms).data(), 1, atoms},
                  {bench.output<double>(m * n).data(), m, n}}});
}

WORKLOAD(tridiagonal) {
  int systems = bench.extent(4001), n = bench.extent(1003);
  bench.needs<double>({.divisions = 2.0 * systems * n});
  bench.run(systems, n, bench.input<double>(n).data(),
            bench.input<double>(n).data(),
            bench.output<double>(systems * n, 3, 4).data(),
            bench.output<double>(systems * n).data());
}

WORKLOAD(complex_product) {
  int states = bench.extent(301), n = bench.extent(401);
  bench.needs<double>(
      {.products = 4.0 * states * n * n, .sums = 4.0 * states * n * n});
  bench.run(states, n, bench.input<double>(2 * n * n).data(),
            bench.input<double>(2 * states * n).data(),
            bench.output<double>(2 * states * n).data());
}
