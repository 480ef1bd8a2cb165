// Arguments for kernels/products and kernels/styles.
#include "../harness/Arguments.h"

namespace {
/// An m x k matrix times a k x n one.
struct Shape {
  explicit Shape(Bench &bench, int nominal = 503)
      : m(bench.extent(nominal)), n(bench.extent(nominal + 18)),
        k(bench.extent(nominal - 12)) {
    bench.needs<double>({.products = 1.0 * m * n * k});
  }
  int m, n, k;
};

template <typename T, typename Counter>
void runFlat(Bench &bench, Shape shape) {
  auto [m, n, k] = shape;
  bench.needs<T>({.products = 1.0 * m * n * k});
  T *a = bench.input<T>(m * k).data(), *b = bench.input<T>(k * n).data();
  bench.run(Counter(m), Counter(n), Counter(k), a, b,
            bench.output<T>(m * n).data());
}

std::vector<double *> getRowPointers(Rows &rows) {
  std::vector<double *> pointers;
  for (auto &row : rows)
    pointers.push_back(row.data());
  return pointers;
}

std::array<PlainMatrix, 3> makePlainMatrices(Bench &bench) {
  auto [m, n, k] = Shape(bench);
  return {{{bench.input<double>(m * k).data(), m, k},
           {bench.input<double>(k * n).data(), k, n},
           {bench.output<double>(m * n).data(), m, n}}};
}

constexpr int kCapacity = 1100;
} // namespace

double staticA[kCapacity * kCapacity], staticB[kCapacity * kCapacity],
    staticC[kCapacity * kCapacity];

WORKLOAD(product) { runFlat<double, int>(bench, Shape(bench)); }
WORKLOAD(product_float) { runFlat<float, long>(bench, Shape(bench, 1003)); }
WORKLOAD(product_nt) { runFlat<float, unsigned>(bench, Shape(bench)); }
WORKLOAD(product_tn) { runFlat<double, long>(bench, Shape(bench)); }

WORKLOAD(scaled_product) {
  auto [m, n, k] = Shape(bench);
  int lda = k + bench.padding(5), ldb = n + bench.padding(3),
      ldc = n + bench.padding(9);
  bench.run(m, n, k, 1.5, bench.input<double>(m * lda).data(), lda,
            bench.input<double>(k * ldb).data(), ldb, 0.75,
            bench.output<double>(m * ldc).data(), ldc);
}

WORKLOAD(static_product) {
  auto [m, n, k] = Shape(bench);
  bench.randomize<double>(staticA);
  bench.randomize<double>(staticB);
  for (std::ptrdiff_t i = 0; i < m; ++i)
    bench.markWritten(std::span(staticC + i * kCapacity, n + 1));
  bench.run(m, n, k);
}

WORKLOAD(contraction3) {
  int ni = bench.extent(101), nj = bench.extent(107), nk = bench.extent(115),
      np = bench.extent(109);
  bench.needs<double>({.products = 1.0 * ni * nj * nk * np});
  bench.run(ni, nj, nk, np, bench.input<double>(ni * np * nk).data(),
            bench.input<double>(nj * np).data(),
            bench.output<double>(ni * nj * nk).data());
}

WORKLOAD(contraction4) {
  int occupied = bench.extent(13), virt = bench.extent(37);
  int count = occupied * occupied * virt * virt;
  bench.needs<double>({.products = 1.0 * count * occupied * virt});
  bench.run(occupied, virt, bench.input<double>(count).data(),
            bench.input<double>(count).data(),
            bench.output<double>(count).data());
}

WORKLOAD(mttkrp) {
  int ni = bench.extent(131), nj = bench.extent(113), nk = bench.extent(127),
      rank = bench.extent(70);
  bench.needs<float>({.products = 2.0 * ni * nj * nk * rank});
  bench.run(ni, nj, nk, rank, bench.input<float>(ni * nj * nk).data(),
            bench.input<float>(nj * rank).data(),
            bench.input<float>(nk * rank).data(),
            bench.output<float>(ni * rank).data());
}

WORKLOAD(weighted_product) {
  auto [m, n, k] = Shape(bench);
  bench.run(std::size_t(m), std::size_t(n), std::size_t(k),
            bench.input<double>(m * k).data(), bench.input<double>(k).data(),
            bench.input<double>(n * k).data(),
            bench.output<double>(m * n).data());
}

WORKLOAD(product_rows) {
  auto [m, n, k] = Shape(bench);
  auto a = getRowPointers(inputRows(bench, m, k));
  auto b = getRowPointers(inputRows(bench, k, n));
  auto c = getRowPointers(outputRows(bench, m, n));
  bench.run(m, n, k, a.data(), b.data(), c.data());
}

WORKLOAD(product_structs) {
  auto [a, b, c] = makePlainMatrices(bench);
  bench.run(&a, &b, &c);
}

WORKLOAD(product_class) {
  auto [m, n, k] = Shape(bench);
  bench.run(std::ref(inputMatrix<double>(bench, m, k)),
            std::ref(inputMatrix<double>(bench, k, n)),
            std::ref(outputMatrix<double>(bench, m, n)));
}

WORKLOAD(product_nested) {
  auto [m, n, k] = Shape(bench);
  bench.run(std::ref(inputRows(bench, m, k)), std::ref(inputRows(bench, k, n)),
            std::ref(outputRows(bench, m, n)));
}

WORKLOAD(product_fortran) { runWithShapes(bench, makePlainMatrices(bench)); }

WORKLOAD(product_memrefs) {
  auto [m, n, k] = Shape(bench);
  MemRef<double, 2> a(bench.input<double>(m * k), {m, k});
  MemRef<double, 2> b(bench.input<double>(k * n), {k, n});
  MemRef<double, 2> c(bench.output<double>(m * n), {m, n});
  bench.run(&a, &b, &c);
}
