// Recurrences along both of two loops, and along the rows of independent ones.

#define WHOLE(name) KERNEL(name, unsigned, Bytes)
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))

// CHECK: .inc:[[#@LINE+2]]:{{.*}}skewed, vectorized, transposed
REAL(nine_points) {
  UP(i, 1, n - 1) UP(j, 1, m - 1) {
    B(i, j) = (B(i - 1, j - 1) + B(i - 1, j + 1) + B(i, j - 1) + B(i, j + 1) +
               B(i + 1, j - 1) + C(i, j)) / 7;
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}skewed, vectorized, transposed
KERNEL(backwards, float, Floats) {
  DOWN(i, 0, n - 1) DOWN(j, 0, m - 1) {
    B(i, j) = B(i + 1, j) * B(i, j + 1) + C(i, j) * a[j];
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}transposed{{.*}}flattened
WHOLE(branches) {
  UP(i, 1, n) UP(j, 1, m) {
    if (a[i] % 4 == c[j] % 4)
      B(i, j) = B(i - 1, j - 1) + 1;
    else
      B(i, j) = MAX(B(i - 1, j), B(i, j - 1));
  }
}
// CHECK: .inc:[[#@LINE+3]]:{{.*}}transposed{{.*}}detached
KERNEL(best_cell, short, Bytes) {
  short best = 0;
  UP(i, 1, n) UP(j, 1, m) {
    B(i, j) = (B(i - 1, j) ^ B(i, j - 1)) + a[j];
    best = MAX(best, B(i, j));
  }
  c[0] = best;
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}skewed, vectorized, transposed
WHOLE(two_tables) {
  UP(i, 1, n) UP(j, 1, MIN(m, 2 * i)) {
    C(i, j) = C(i, j - 1) / 4 + B(i - 1, j);
    B(i, j) = B(i - 1, j - 1) * 3 + C(i, j);
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}skewed, vectorized, transposed
KERNEL(spreads_error, float, Floats) {
  UP(i, 0, n - 1) UP(j, 1, m - 1) {
    float error = B(i, j) - (B(i, j) > 0);
    B(i, j) -= error;
    B(i, j + 1) += error / 2;
    B(i + 1, j - 1) += error / 4;
    B(i + 1, j) += error / 8;
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}tabulated
WHOLE(copied_row) {
  UP(i, 0, n) {
    c[0] = i;
    UP(j, 1, m) c[j] = (b[j] ^ c[j - 1]) * 3 + b[j - 1] + a[i];
    UP(j, 0, m) b[j] = c[j];
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}tabulated
WHOLE(swapped_rows) {
  UP(i, 1, n) {
    UP(j, 1, m) c[j] = (b[j] ^ c[j - 1]) * 3 + b[j - 1] + a[i];
    unsigned *old = b;
    b = c;
    c = old;
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}tabulated
REAL(line_in_place) {
  UP(t, 0, n) UP(j, 1, m - 1) b[j] = (b[j - 1] + b[j] + b[j + 1]) / 3.1;
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}skewed, vectorized
REAL(pairs) {
  UP(i, 0, m) UP(j, i + 1, m) {
    double force = 1 / (1 + (a[i] - a[j]) * (a[i] - a[j]));
    b[i] += force;
    b[j] -= force;
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}vectorized
REAL(rows_there_and_back) {
  UP(i, 0, n) {
    UP(j, 2, m) B(i, j) = B(i, j) + B(i, j - 1) / 2 - B(i, j - 2) * C(i, j);
    DOWN(j, 0, m - 1) C(i, j) = C(i, j + 1) / 3 + B(i, j);
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}vectorized
KERNEL(rows_read_ahead, float, Floats) {
  UP(i, 0, n) UP(j, 1, m - 3) {
    B(i, j) = B(i, j - 1) / 2 + B(i, j + 3) * B(i, j + 1);
  }
}
