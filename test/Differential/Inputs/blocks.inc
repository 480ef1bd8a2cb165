// Factorizations, solves and tables, all in place.

REAL(lu_right) {
  UP(k, 0, n) {
    UP(i, k + 1, n) A(i, k) /= A(k, k);
    UP(i, k + 1, n) UP(j, k + 1, n) A(i, j) -= A(i, k) * A(k, j);
  }
}
REAL(lu_rows) {
  UP(i, 0, n) {
    UP(j, 0, i) {
      UP(k, 0, j) A(i, j) -= A(i, k) * A(k, j);
      A(i, j) /= A(j, j);
    }
    UP(j, i, n) UP(k, 0, i) A(i, j) -= A(i, k) * A(k, j);
  }
}
REAL(eliminate_with_right_side) {
  UP(k, 0, n) UP(i, k + 1, n) {
    double factor = A(i, k) / A(k, k);
    UP(j, k, n) A(i, j) -= factor * A(k, j);
    b[i] -= factor * b[k];
  }
}
REAL(eliminate_upwards) {
  DOWN(k, 0, n) DOWN(i, 0, k) {
    A(i, k) /= A(k, k);
    DOWN(j, 0, k) A(i, j) -= A(i, k) * A(k, j);
  }
}
REAL(cholesky_columns) {
  UP(j, 0, n) {
    double s = A(j, j);
    UP(k, 0, j) s -= A(j, k) * A(j, k);
    A(j, j) = sqrt(s);
    UP(i, j + 1, n) {
      double t = A(i, j);
      UP(k, 0, j) t -= A(i, k) * A(j, k);
      A(i, j) = t / A(j, j);
    }
  }
}
REAL(solve_forwards) {
  UP(j, 0, m) UP(i, 3, n) {
    double s = B(i, j);
    UP(k, 1, i) s -= A(i, k) * B(k, j);
    B(i, j) = s / A(i, i);
  }
}
REAL(solve_backwards) {
  DOWN(i, 0, n) UP(j, 0, m) {
    DOWN(k, i + 1, n) B(i, j) -= A(i, k) * B(k, j);
    B(i, j) /= A(i, i);
  }
}
REAL(solve_against_the_order) {
  DOWN(i, 0, n) UP(j, 0, m) {
    UP(k, i + 1, n) B(i, j) -= A(i, k) * B(k, j);
    B(i, j) /= A(i, i);
  }
}
REAL(multiply_in_place) {
  UP(i, 0, n) UP(j, 0, m) {
    UP(k, i + 1, n) B(i, j) += A(k, i) * B(k, j) / 8;
    B(i, j) *= 0.5;
  }
}
REAL(update_from_everywhere) {
  UP(k, 0, n) UP(i, 0, n) UP(j, 0, n) A(i, j) -= A(i, k) * A(k, j) / 64;
}
REAL(update_from_the_next_pivot) {
  UP(k, 0, n - 1) UP(i, 0, n) UP(j, 0, n) A(i, j) -= A(i, k + 1) * A(k, j) / 64;
}
KERNEL(closure_with_negative_edges, int16_t, Bytes) {
  UP(k, 0, n) UP(i, 0, n) UP(j, 0, n) {
    int16_t via = A(i, k) + A(k, j);
    if (via < A(i, j))
      A(i, j) = via;
  }
}
KERNEL(intervals, uint32_t, Bytes) {
  DOWN(i, 0, n) UP(j, i + 1, n) UP(k, i, j) A(i, j) += A(i, k) ^ A(k + 1, j);
}
KERNEL(alignment, int16_t, Bytes) {
  UP(i, 1, n) UP(j, 1, m) {
    int best = B(i - 1, j - 1) + (a[i] > c[j]);
    best = best > B(i - 1, j) - 1 ? best : B(i - 1, j) - 1;
    B(i, j) = best > B(i, j - 1) - 2 ? best : B(i, j - 1) - 2;
  }
}
REAL(sweep_with_a_long_reach) {
  UP(i, 2, n - 1) UP(j, 3, m - 3)
    B(i, j) = (B(i - 1, j + 3) + B(i, j - 1) + B(i + 1, j - 3) + B(i - 2, j)) / 3;
}
REAL(sweep_down_twice) {
  DOWN(i, 1, n - 1) DOWN(j, 1, m - 1) {
    B(i, j) = (C(i + 1, j - 1) + B(i, j + 1)) / 3;
    C(i, j) = (B(i, j) + C(i, j + 1) + B(i - 1, j)) / 3;
  }
}
