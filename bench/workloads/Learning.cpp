// Arguments for kernels/learning.
#include "../harness/Arguments.h"

WORKLOAD(conv_layer) {
  int cout = bench.extent(50), cin = bench.extent(35), h = bench.extent(57),
      w = bench.extent(75), k = 3;
  bench.needs<float>({.products = 1.0 * cout * cin * h * w * k * k});
  bench.run(cout, cin, h, w, k,
            bench.input<float>(cin * (h + k - 1) * (w + k - 1)).data(),
            bench.input<float>(cout * cin * k * k).data(),
            bench.input<float>(cout).data(),
            bench.output<float>(cout * h * w).data());
}

WORKLOAD(conv_memrefs) {
  int cout = bench.extent(70), cin = bench.extent(35), h = bench.extent(37),
      w = bench.extent(43);
  int batch = 2, k = 3, inH = h + k - 1, inW = w + k - 1;
  bench.needs<float>({.products = 1.0 * batch * cout * cin * h * w * k * k});
  MemRef<float, 4> in(bench.input<float>(batch * inH * inW * cin),
                      {batch, inH, inW, cin});
  MemRef<float, 4> weights(bench.input<float>(k * k * cin * cout),
                           {k, k, cin, cout});
  MemRef<float, 4> out(bench.output<float>(batch * h * w * cout),
                       {batch, h, w, cout});
  bench.run(&in, &weights, &out);
}

WORKLOAD(dense_layer) {
  int batch = bench.extent(250), inputs = bench.extent(785),
      outputs = bench.extent(601);
  bench.needs<float>({.products = 1.0 * batch * inputs * outputs});
  bench.run(batch, inputs, std::ref(bench.input<float>(batch * inputs)),
            std::ref(bench.input<float>(outputs * inputs)),
            std::ref(bench.input<float>(outputs)),
            std::ref(bench.output<float>(batch * outputs)));
}

WORKLOAD(quantized_layer) {
  int batch = bench.extent(250), inputs = bench.extent(785),
      outputs = bench.extent(601);
  bench.needs<std::int16_t>({.products = 1.0 * batch * inputs * outputs});
  bench.run(batch, outputs, inputs,
            bench.input<std::uint8_t>(batch * inputs, 0, 256).data(), 121,
            bench.input<std::int8_t>(inputs * outputs, -128, 128).data(),
            bench.input<float>(outputs).data(),
            bench.output<float>(batch * outputs).data());
}

WORKLOAD(distances) {
  int m = bench.extent(1009), n = bench.extent(1103), dim = bench.extent(100);
  bench.needs<float>(
      {.products = 1.0 * m * n * dim, .sums = 1.0 * m * n * dim});
  bench.run(std::size_t(m), std::size_t(n), std::size_t(dim),
            bench.input<float>(m * dim).data(),
            bench.input<float>(n * dim).data(),
            bench.output<float>(m * n).data());
}

WORKLOAD(clustering) {
  int points = bench.extent(20011), centroids = bench.extent(100),
      dim = bench.extent(50);
  double terms = 1.0 * points * centroids * dim;
  bench.needs<double>({.products = terms, .sums = terms});
  bench.run(std::ref(inputRows(bench, points, dim)),
            std::ref(inputRows(bench, centroids, dim)),
            std::ref(bench.output<int>(points)));
}

WORKLOAD(attention) {
  int n = bench.extent(1201), dim = bench.extent(80);
  bench.needs<float>({.products = 1.0 * n * n * dim});
  bench.run(n, dim, bench.input<float>(n * dim).data(),
            bench.input<float>(n * dim).data(),
            bench.input<float>(n * dim).data(), bench.output<float>(n).data(),
            bench.output<float>(n * dim).data());
}
