// No scalar is left where clang's output accumulates into a local and stores a
// function of it to an element that is not otherwise in use.

// DEFINE: %{level} =
// DEFINE: %{check} = clang-22 %{level} -fno-vectorize -fno-slp-vectorize \
// DEFINE:     -fno-unroll-loops -S -emit-llvm %s -o - \
// DEFINE:   | mlir-translate-22 --import-llvm -o %t.before \
// DEFINE:   && scop-opt %t.before --scop-raise --scop-simplify --scop-forward \
// DEFINE:     --scop-delicm --scop-simplify -o %t.after \
// DEFINE:   && FileCheck %s --implicit-check-not=scop.scalar < %t.after \
// DEFINE:   && %same_bits %t.before %t.after

// REDEFINE: %{level} = -O2
// RUN: %{check}
// REDEFINE: %{level} = -O3
// RUN: %{check}

#include <math.h>

#define KERNEL(name)                                                           \
  void name(long n, double (*restrict a)[32], double (*restrict b)[32],        \
            double (*restrict c)[32])
#define FOR(i, end) for (long i = 0; i < (end); i++)

// CHECK-LABEL: @dot_products
// CHECK: scop.region
KERNEL(dot_products) {
  FOR(i, n) FOR(j, n) {
    double sum = 0;
    FOR(k, n) sum += a[i][k] * b[k][j];
    c[i][j] = sum;
  }
}

// CHECK-LABEL: @scaled_filter
// CHECK: scop.region
KERNEL(scaled_filter) {
  FOR(i, n) {
    double sum = 0;
    FOR(k, n - 2) sum += a[0][i + k] * b[0][k];
    c[0][i] = 0.25 * sum;
  }
}

// CHECK-LABEL: @clamped_convolution
// CHECK: scop.region
KERNEL(clamped_convolution) {
  FOR(y, n) FOR(x, n) {
    double sum = b[31][y];
    FOR(v, n - 1) FOR(u, n - 3) sum += a[y + v][x + u] * b[v][u];
    c[y][x] = sum < 0 ? 0 : sum;
  }
}

// CHECK-LABEL: @distances
// CHECK: scop.region
KERNEL(distances) {
  FOR(i, n) FOR(j, n) {
    double sum = 0;
    FOR(k, n - 1) sum += (a[i][k] - b[j][k]) * (a[i][k] - b[j][k]);
    c[i][j] = sqrt(sum);
  }
}

// CHECK-LABEL: @running_minima
// CHECK: scop.region
KERNEL(running_minima) {
  FOR(i, n) FOR(j, n) {
    double best = INFINITY;
    FOR(k, j) if (a[i][k] + b[k][j] < best) best = a[i][k] + b[k][j];
    c[i][j] = best;
  }
}

// CHECK-LABEL: @nested_triangles
// CHECK: scop.region
KERNEL(nested_triangles) {
  FOR(i, n) {
    double sum = 1;
    FOR(j, i) FOR(k, j) sum += a[i][j] * b[j][k];
    c[0][i] = sum / 3;
  }
}

// CHECK-LABEL: @two_outputs
// CHECK: scop.region
KERNEL(two_outputs) {
  FOR(i, n) {
    double sum = 0, squares = 0;
    FOR(k, n) sum += a[i][k], squares += a[i][k] * a[i][k];
    b[0][i] = sum;
    c[0][i] = squares - sum * sum;
  }
}

// These need a buffer in the shape of the result.

// CHECK-LABEL: @clamped_to_byte
// CHECK: scop.buffer "{{.*}}_shadow" rank 2 : i32
KERNEL(clamped_to_byte) {
  unsigned char *in = (unsigned char *)a, *out = (unsigned char *)c;
  FOR(y, n) FOR(x, n) {
    int sum = 0;
    FOR(v, n - 1) FOR(u, n - 2) sum += in[(y + v) * 64 + x + u] - 125;
    out[y * 64 + x] = sum < 0 ? 0 : sum > 255 ? 255 : sum;
  }
}

// CHECK-LABEL: @rounded_to_float
// CHECK: scop.buffer "{{.*}}_shadow" rank 1 : f64
KERNEL(rounded_to_float) {
  FOR(i, n) {
    double sum = 0;
    FOR(k, i) sum += a[i][k] * b[0][k];
    ((float *)c)[i] = sum;
  }
}

// CHECK-LABEL: @weighted_means
// CHECK: scop.buffer "{{.*}}_shadow" rank 2 : f64
KERNEL(weighted_means) {
  FOR(i, n) FOR(j, n) {
    double sum = 0, weights = 1, peak = 0;
    FOR(k, n - 1) {
      sum += a[i][k] * b[k][j];
      weights += fabs(b[k][j]);
      peak = a[i][k] > peak ? a[i][k] : peak;
    }
    c[i][j] = sum / weights - peak;
  }
}

// CHECK-LABEL: @partial_sums
// CHECK: scop.buffer "{{.*}}" rank 2 : f64
KERNEL(partial_sums) {
  FOR(i, n) {
    double total = 0;
    FOR(j, n - 1) {
      double part = 0;
      FOR(k, j) part += a[i][k] * b[j][k];
      total += part * part;
    }
    c[0][i] = sqrt(total);
  }
}

// Here it is LLVM that makes the scalars.

// CHECK-LABEL: @promoted
// CHECK: scop.region
KERNEL(promoted) { FOR(i, n) FOR(j, n) FOR(k, i) c[i][j] += a[i][k] * b[k][j]; }

// CHECK-LABEL: @in_place
// CHECK: scop.region
KERNEL(in_place) {
  FOR(i, n) FOR(j, i) {
    FOR(k, j) a[i][j] -= a[i][k] * a[j][k];
    a[i][j] /= a[j][j];
  }
}

// CHECK-LABEL: @sweep
// CHECK: scop.region
KERNEL(sweep) {
  FOR(i, n)
  FOR(j, n)
  a[i + 1][j + 1] = a[i + 1][j] + a[i + 1][j + 2] + a[i][j] * a[i][j + 1];
}
