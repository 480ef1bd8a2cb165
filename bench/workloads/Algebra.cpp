// Arguments for kernels/algebra.
#include "../harness/Arguments.h"

/// With entries in [-1, 1), this makes an n x n matrix safe to factor.
static double *addToDiagonal(double *matrix, std::ptrdiff_t n) {
  for (std::ptrdiff_t i = 0; i < n; ++i)
    matrix[i * n + i] += static_cast<double>(n + 1);
  return matrix;
}

WORKLOAD(cholesky) {
  int n = bench.extent(907);
  bench.needs<double>({.products = n / 6.0 * n * n});
  bench.run(n, addToDiagonal(bench.input<double>(n * n).data(), n),
            bench.output<double>(n * n).data());
}

WORKLOAD(elimination) {
  int n = bench.extent(1009);
  bench.needs<double>({.products = n / 3.0 * n * n});
  auto &a = outputMatrix<double>(bench, n, n);
  addToDiagonal(&a(0, 0), n);
  bench.run(std::ref(a));
}

WORKLOAD(triangular_solve) {
  int n = bench.extent(683), sides = bench.extent(397);
  bench.needs<double>({.products = 0.5 * n * n * sides});
  bench.run(n, sides, addToDiagonal(bench.input<double>(n * n).data(), n),
            bench.output<double>(n * sides).data());
}

WORKLOAD(column_solve) {
  int n = bench.extent(683), sides = bench.extent(397);
  bench.needs<double>({.products = 0.5 * n * n * sides});
  bench.run(&n, &sides, addToDiagonal(bench.input<double>(n * n).data(), n),
            bench.output<double>(n * sides).data());
}

WORKLOAD(rank_update) {
  int n = bench.extent(811), k = bench.extent(601);
  int lda = k + bench.padding(3), ldc = n + bench.padding(5);
  bench.needs<double>({.products = 0.5 * n * n * k});
  double alpha = 0.5;
  bench.run(&n, &k, &alpha, bench.input<double>(n * lda).data(), &lda,
            bench.output<double>(n * ldc).data(), &ldc);
}

WORKLOAD(orthonormalize) {
  int count = bench.extent(482), dim = bench.extent(709);
  bench.needs<double>({.products = 1.0 * count * count * dim});
  bench.run(count, dim, bench.output<double>(count * dim).data());
}

WORKLOAD(covariance) {
  int samples = bench.extent(907), features = bench.extent(419);
  bench.needs<double>({.products = 0.5 * samples * features * features});
  bench.run(std::ref(inputMatrix<double>(bench, samples, features)),
            std::ref(bench.output<double>(features)),
            std::ref(outputMatrix<double>(bench, features, features)));
}

WORKLOAD(power_iteration) {
  int n = bench.extent(1301), steps = bench.extent(50);
  bench.needs<float>({.products = 1.0 * steps * n * n});
  bench.run(n, steps, bench.input<float>(n * n).data(),
            bench.output<float>(n).data(), bench.output<float>(n).data());
}

WORKLOAD(sparse_dense) {
  int rows = bench.extent(9001), width = bench.extent(43),
      cols = bench.extent(203);
  bench.needs<double>({.products = 1.0 * rows * width * cols});
  bench.run(rows, width, cols, bench.input<int>(rows * width, 0, rows).data(),
            bench.input<double>(rows * width).data(),
            bench.input<double>(rows * cols).data(),
            bench.output<double>(rows * cols).data());
}
