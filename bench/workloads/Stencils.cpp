// Arguments for kernels/stencils.
#include "../harness/Arguments.h"

WORKLOAD(diffusion) {
  int steps = bench.extent(200), h = bench.extent(1103), w = bench.extent(1201);
  bench.needs<float>(
      {.products = 2.0 * steps * h * w, .sums = 3.0 * steps * h * w});
  bench.run(steps, h, w, 0.2F, bench.output<float>(h * w).data(),
            bench.output<float>(h * w).data());
}

WORKLOAD(relaxation) {
  int sweeps = bench.extent(30), h = bench.extent(701), w = bench.extent(811);
  bench.needs<double>(
      {.products = 2.0 * sweeps * h * w, .sums = 4.0 * sweeps * h * w});
  bench.run(sweeps, h, w, 1.5, bench.input<double>(h * w).data(),
            bench.output<double>(h * w).data());
}

WORKLOAD(smoothing) {
  int steps = bench.extent(40), nx = bench.extent(123), ny = bench.extent(101),
      nz = bench.extent(93);
  bench.needs<double>({.divisions = 1.0 * steps * nx * ny * nz});
  bench.run(&steps, &nx, &ny, &nz,
            bench.output<double>((nx + 2) * (ny + 2) * (nz + 2)).data());
}

WORKLOAD(shallow_water) {
  int m = bench.extent(803), n = bench.extent(701);
  bench.needs<double>({.products = 300.0 * m * n, .sums = 500.0 * m * n});
  auto makeField = [&] {
    return PlainMatrix{bench.output<double>(m * n).data(), m, n};
  };
  runWithShapes(bench, {makeField(), makeField(), makeField()});
}
