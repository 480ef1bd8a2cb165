// Stencils that are repeated, and scratch storage that a loop uses again.

REAL(line_with_boundaries) {
  UP(t, 0, n) {
    b[0] = a[t];
    UP(i, 1, 20 * m - 1) c[i] = (b[i - 1] + b[i] + b[i + 1]) / 3;
    UP(i, 1, 20 * m - 1) b[i] = c[i];
    b[20 * m - 1] = b[20 * m - 2];
  }
}
REAL(ring) {
  UP(t, 0, n) {
    UP(i, 1, 20 * m - 1) c[i] = (b[i - 1] + b[i + 1]) / 2;
    c[0] = c[20 * m - 2];
    UP(i, 0, 20 * m - 1) b[i] = c[i];
  }
}
REAL(fields) {
  UP(t, 0, 19) {
    UP(j, 0, m) B(0, j) = t;
    UP(i, 1, n) UP(j, 0, m) B(i, j) -= (X(i, j) - X(i - 1, j)) / 2;
    UP(i, 0, n) UP(j, 1, m) C(i, j) -= (X(i, j) - X(i, j - 1)) / 2;
    UP(i, 0, n - 1) UP(j, 0, m - 1)
      X(i, j) -= (C(i, j + 1) - C(i, j) + B(i + 1, j) - B(i, j)) / 2;
  }
}
REAL(grid_with_walls) {
  UP(t, 0, n / 8) {
    UP(i, 2, n - 2) UP(j, 1, m - 1)
      C(i, j) = (B(i - 2, j) + B(i + 2, j) + B(i, j - 1) + B(i, j + 1)) / 4;
    UP(i, 2, n - 2) C(i, 0) = C(i, 1);
    UP(i, 2, n - 2) UP(j, 0, m - 1) B(i, j) = C(i, j);
  }
}
REAL(box) {
  double(*u)[23][m] = (void *)b, (*v)[23][m] = (void *)c;
  UP(t, 0, 7) {
    UP(i, 1, n / 4) UP(j, 1, 22) UP(k, 1, m - 1) v[i][j][k] =
        u[i - 1][j + 1][k] - u[i + 1][j - 1][k] + u[i][j][k - 1] * u[i][j][k + 1];
    UP(i, 1, n / 4) UP(j, 1, 22) UP(k, 1, m - 1) u[i][j][k] =
        (v[i - 1][j][k] + v[i + 1][j][k] + v[i][j - 1][k] + v[i][j + 1][k]) / 4;
  }
}
REAL(relax_in_place) {
  UP(t, 0, 11) UP(i, 1, n - 1) UP(j, 1, m - 1) B(i, j) =
      (B(i - 1, j + 1) + B(i, j - 1) + B(i, j + 1) + B(i + 1, j - 1)) / 5;
}
REAL(rows_through_scratch) {
  UP(i, 0, n) {
    UP(j, 0, m) {
      c[j] = 0;
      UP(k, 0, m) c[j] += B(i, k) * X(k, j);
    }
    UP(j, 0, m) B(i, j) = c[j];
  }
}
REAL(shrinking_scratch) {
  DOWN(i, 0, m) {
    UP(j, 0, i) {
      c[j] = 0;
      UP(k, 0, n) c[j] += X(i, k) * B(k, j);
    }
    UP(j, 0, i) X(i, j) = c[j];
  }
}
REAL(scratch_with_a_stale_end) {
  UP(i, 0, m) {
    UP(j, 0, n - i % 2) {
      c[j] = 0;
      UP(k, 0, n) c[j] += B(k, i) * A(k, j);
    }
    UP(j, 0, n) B(j, i) = c[j];
  }
}
REAL(scratch_below_zero) {
  double *middle = c + 500;
  UP(i, -m, 0) {
    UP(j, -n, 0) middle[j] = 0;
    UP(k, 0, n) UP(j, -n, 0) middle[j] += b[(i + m) * n + k] * A(k, j + n);
    UP(j, -n, 0) b[(i + m) * n + j + n] = middle[j];
  }
}
REAL(tridiagonal_rows) {
  UP(i, 0, m) {
    c[0] = 0.5;
    UP(j, 1, n) {
      c[j] = 1 / (3 - c[j - 1]);
      b[i * n + j] = (b[i * n + j] + b[i * n + j - 1]) * c[j];
    }
    DOWN(j, 0, n - 1) b[i * n + j] -= c[j] * b[i * n + j + 1];
  }
}
KERNEL(filter_both_ways, float, Floats) {
  float last = 0;
  UP(i, 0, n) {
    float y1 = 0, y2 = 0;
    UP(j, 0, m) {
      C(i, j) = B(i, j) + y1 / 2 - y2 / 4;
      y2 = y1, y1 = C(i, j);
    }
    DOWN(j, 0, m) B(i, j) = y1 = C(i, j) + y1 / 3;
    last = y2;
  }
  a[0] = last;
}
REAL(swapped_grids) {
  UP(t, 0, 13) {
    UP(i, 1, n - 1) UP(j, 1, m - 1)
      C(i, j) = (B(i - 1, j) + B(i + 1, j) + B(i, j - 1) + B(i, j + 1)) / 4;
    double *old = b;
    b = c, c = old;
  }
  b[0] = 1;
}
REAL(two_grids) {
  UP(t, 0, n) {
    UP(i, 2, n - 2) UP(j, 1, m - 1)
      C(i, j) = (B(i - 2, j) + B(i + 2, j) + B(i, j - 1) + B(i, j + 1)) / 4;
    UP(i, 2, n - 2) UP(j, 1, m - 1) B(i, j) = C(i, j);
  }
}
REAL(terms_of_one_sum) {
  double total = 0;
  DOWN(i, 0, n) DOWN(j, i, m) total = total / 2 + 1 / sqrt(a[i] - b[j] + 0.06);
  c[0] = total;
}

// The start of each sum is read before its row, and used after it.
__attribute__((noinline)) void span_rows(unsigned n, unsigned m, uint64_t a[][m], unsigned width,
                                         uint64_t b[][width]) {
  for (unsigned t = 0; t < n; t++)
    for (unsigned i = 0; i < t + 1; i++) {
      uint64_t sum = b[0][0];
      for (unsigned k = 0; k < i; k++)
        sum -= b[0][k] * b[a[k][0] & 7][0];
      b[0][i] ^= sum;
    }
}
KERNEL(start_spans_row, uint64_t, Bytes) { span_rows(n, m, (void *)a, n + 5, (void *)b); }
