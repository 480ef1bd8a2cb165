// Arguments for kernels/signal.
#include "../harness/Arguments.h"

static std::uint8_t *makePixels(Bench &bench, int count) {
  return bench.input<std::uint8_t>(count, 0, 256).data();
}

WORKLOAD(fir) {
  int n = bench.extent(1000003), taps = bench.extent(101);
  bench.needs<float>({.products = 1.0 * n * taps});
  bench.run(std::span<const float>(bench.input<float>(n + taps - 1)),
            std::span<const float>(bench.input<float>(taps)),
            std::span<float>(bench.output<float>(n)));
}

WORKLOAD(decimation) {
  int n = bench.extent(4000037), taps = bench.extent(95);
  bench.needs<std::int16_t>({.products = 1.0 * n * taps});
  bench.run(n, taps,
            bench.input<std::int16_t>(2 * n + taps, -30000, 30000).data(),
            bench.input<std::int16_t>(taps, -340, 340).data(),
            bench.output<std::int16_t>(n).data());
}

WORKLOAD(image_filter) {
  int h = bench.extent(1081), w = bench.extent(1917), size = bench.extent(7);
  int stride = w + size - 1;
  bench.needs<std::int16_t>({.products = 1.0 * h * w * size * size});
  bench.run(h, w, size, makePixels(bench, (h + size - 1) * stride), stride,
            bench.input<std::int16_t>(size * size, -30, 40).data(),
            bench.output<std::uint8_t>(h * w, 0, 256).data());
}

WORKLOAD(edges) {
  int h = bench.extent(3001), w = bench.extent(4003);
  bench.needs<float>({.divisions = 1.0 * h * w});
  bench.run(h, w, 300.0F, makePixels(bench, h * w),
            bench.output<float>(h * w).data());
}

WORKLOAD(unsharp) {
  int h = bench.extent(2161), w = bench.extent(3833);
  bench.needs<float>({.products = 5.0 * h * w});
  bench.run(h, w, 1.5F, bench.input<float>(h * w).data(),
            bench.output<float>(h * w).data());
}

WORKLOAD(template_match) {
  int h = bench.extent(479), w = bench.extent(641), ph = bench.extent(21),
      pw = bench.extent(27);
  bench.needs<std::uint8_t>({.sums = 2.0 * h * w * ph * pw});
  bench.run(h, w, ph, pw, makePixels(bench, (h + ph - 1) * (w + pw - 1)),
            makePixels(bench, ph * pw),
            bench.output<std::uint32_t>(h * w, 0, 1).data());
}

WORKLOAD(recursive_blur) {
  int h = bench.extent(2161), w = bench.extent(3833);
  bench.needs<float>({.products = 4.0 * h * w});
  bench.run(h, w, 0.8F, bench.output<float>(h * w).data());
}

WORKLOAD(beamforming) {
  int beams = bench.extent(181), antennas = bench.extent(61),
      samples = bench.extent(4001);
  double terms = 1.0 * beams * antennas * samples;
  bench.needs<float>({.products = 4.0 * terms, .sums = 4.0 * terms});
  bench.run(
      std::ref(inputMatrix<std::complex<float>>(bench, beams, antennas)),
      std::ref(inputMatrix<std::complex<float>>(bench, antennas, samples)),
      std::ref(outputMatrix<float>(bench, beams, samples)));
}
