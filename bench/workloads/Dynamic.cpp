// Arguments for kernels/dynamic.
#include "../harness/Arguments.h"

WORKLOAD(shortest_paths) {
  int n = bench.extent(503);
  bench.needs<int>({.sums = 2.0 * n * n * n});
  bench.run(n, std::ref(bench.output<int>(n * n, 1, 1000)));
}

WORKLOAD(edit_distance) {
  int m = bench.extent(4001), n = bench.extent(4507);
  bench.needs<int>({.sums = 5.0 * m * n});
  bench.run(m, n, bench.input<char>(m, 'a', 'e').data(),
            bench.input<char>(n, 'a', 'e').data(),
            bench.output<int>((m + 1) * (n + 1)).data());
}

WORKLOAD(time_warp) {
  int m = bench.extent(3001), n = bench.extent(3503);
  bench.needs<float>({.sums = 5.0 * m * n});
  bench.run(std::ref(bench.input<float>(m)), std::ref(bench.input<float>(n)),
            std::ref(outputMatrix<float>(bench, m + 1, n + 1)));
}

WORKLOAD(viterbi) {
  int steps = bench.extent(1009), states = bench.extent(301),
      symbols = bench.extent(50);
  bench.needs<float>({.sums = 4.0 * steps * states * states});
  bench.run(steps, states, symbols, bench.input<int>(steps, 0, symbols).data(),
            bench.input<float>(states * states, -9, 0).data(),
            bench.input<float>(states * symbols, -9, 0).data(),
            bench.output<float>(steps * states, -9, 0).data(),
            bench.output<int>(steps * states).data());
}
