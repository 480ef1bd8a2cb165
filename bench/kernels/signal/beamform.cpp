// The power of complex weighted sums of antenna signals.
// Workload: beamforming
#include "../Matrix.h"

#include <complex>

extern "C" void kernel(const Matrix<std::complex<float>> &weights,
                       const Matrix<std::complex<float>> &signals,
                       Matrix<float> &power) {
  for (std::size_t beam = 0; beam < weights.rows(); ++beam)
    for (std::size_t t = 0; t < signals.cols(); ++t) {
      std::complex<float> sum = 0;
      for (std::size_t a = 0; a < weights.cols(); ++a)
        sum += std::conj(weights(beam, a)) * signals(a, t);
      power(beam, t) = sum.real() * sum.real() + sum.imag() * sum.imag();
    }
}
