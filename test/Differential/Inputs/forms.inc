// Nests that are planned in another form than they were written in.

#define WHOLE(name) KERNEL(name, unsigned, Bytes)
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))

// CHECK: .inc:[[#@LINE+2]]:{{.*}}unblocked
REAL(blocked_by_hand) {
  for (int i0 = 0; i0 < n; i0 += 16)
    for (int k0 = 0; k0 < n; k0 += 32)
      UP(i, i0, MIN(i0 + 16, n)) UP(k, k0, MIN(k0 + 32, n)) {
        UP(j, 0, m) C(i, j) += A(i, k) * B(k, j);
      }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}realigned
REAL(scatter) {
  UP(i, 0, 9 * m) UP(j, 0, n) c[i + j] += a[i] * b[j];
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}realigned
REAL(sliding_window) {
  UP(i, 0, 9 * m) {
    double sum = 0;
    UP(j, MAX(0, i - n), MIN(9 * m, i + n + 1)) sum += b[j] * j;
    c[i] = sum;
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}realigned
WHOLE(diagonals) {
  UP(length, 1, n) UP(i, 0, n - length) {
    int j = i + length;
    A(i, j) = -1;
    UP(k, i, j) {
      unsigned cost = A(i, k) + A(k + 1, j) + b[i] * b[k] * b[j];
      if (cost < A(i, j))
        A(i, j) = cost;
    }
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}reassociated
WHOLE(late_start) {
  DOWN(i, 0, n) UP(j, i + 1, n) {
    unsigned best = A(i, j - 1) ^ A(i + 1, j);
    UP(k, i + 1, j) best = MAX(best, A(i, k) - A(k + 1, j));
    A(i, j) = best;
  }
}
// CHECK: .inc:[[#@LINE+3]]:{{.*}}reassociated
WHOLE(total_by_columns) {
  unsigned total = 7;
  UP(j, 0, m) UP(i, 0, n) total -= B(i, j) * a[j];
  c[0] = total;
}
// CHECK: .inc:[[#@LINE+3]]:{{.*}}reassociated
KERNEL(largest_by_columns, double, Specials) {
  double largest = c[1];
  UP(j, 0, m) UP(i, 0, n) if (fabs(B(i, j)) > largest) largest = fabs(B(i, j));
  c[0] = largest;
}
// Either zero could come first, and a NaN forgets what came before it.
// CHECK-NOT: reassociated
KERNEL(signed_zeros, double, Specials) {
  double least = 1, last = 0;
  UP(j, 0, m) UP(i, 0, n) if (B(i, j) * 0 < least) least = B(i, j) * 0;
  UP(j, 0, m) UP(i, 0, n) last = MAX(last, fabs(B(i, j)));
  c[0] = least;
  c[1] = last;
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}vectorized, jammed
KERNEL(conditional_update, double, Specials) {
  UP(i, 0, n) UP(j, 0, m) UP(k, 0, n) {
    if (A(i, k) + B(k, j) < C(i, j))
      C(i, j) = A(i, k) + B(k, j);
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}blocked, expanded
REAL(elimination) {
  UP(k, 0, n) UP(i, k + 1, n) {
    double factor = A(i, k) / A(k, k);
    UP(j, k, n) A(i, j) -= factor * A(k, j);
    b[i] -= factor * b[k];
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}blocked
REAL(sum_then_subtract) {
  UP(i, 0, n) UP(j, 0, i + 1) {
    double sum = 0;
    UP(k, 0, j) sum += b[i * n + k] * b[j * n + k];
    if (i == j)
      b[i * n + j] = sqrt(A(i, i) - sum);
    else
      b[i * n + j] = (A(i, j) - sum) / b[j * n + j];
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}vectorized
KERNEL(clamped_bytes, uint8_t, Bytes) {
  UP(i, 0, n) UP(j, 0, m) {
    int sum = 0;
    UP(u, -2, 3) UP(v, -1, 2) {
      sum += (u + 3 * v) * B(MIN(MAX(i + u, 0), n - 1), MIN(MAX(j + v, 0), m - 1));
    }
    C(i, j) = sum >> 4;
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}paired
KERNEL(short_products, short, Bytes) {
  UP(i, 0, n) UP(j, 0, m) {
    unsigned sum = 0;
    UP(k, 1, n) sum += A(i, k) * B(k, j);
    C(i, j) = sum >> 9;
  }
}
// The last call's offset is too large for 16 bits.
// CHECK: .inc:[[#@LINE+3]]:{{.*}}paired
KERNEL(offset_bytes, uint8_t, Bytes) {
  int offset = m * m / 4 - n;
  UP(i, 0, n) UP(j, 0, m) {
    unsigned sum = 0;
    UP(k, 0, n) sum += (A(i, k) - offset) * (int8_t)B(k, j);
    C(i, j) = sum >> 12;
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}separated
REAL(padded_with_zeros) {
  UP(i, 0, n) UP(j, 0, m) {
    double sum = 0;
    UP(u, -1, 2) UP(v, -1, 2) {
      if (i + u >= 0 && i + u < n && j + v >= 0 && j + v < m)
        sum += B(i + u, j + v) * a[3 * u + v + 4];
    }
    C(i, j) = sum;
  }
}
// The count is wider than the element, and so stays a scalar.
// CHECK: .inc:[[#@LINE+2]]:{{.*}}vectorized{{.*}}separated
KERNEL(neighbours, uint8_t, Bytes) {
  UP(i, 0, n) UP(j, 0, m) {
    int count = 0;
    UP(u, -1, 2) UP(v, -1, 2) {
      if ((u || v) && i + u >= 0 && i + u < n && j + v >= 0 && j + v < m)
        count += B(i + u, j + v);
    }
    C(i, j) = count / 5;
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}vectorized{{.*}}blocked
KERNEL(rising_runs, int, Bytes) {
  UP(i, 0, m) {
    c[i] = 1;
    UP(j, 0, i) if (b[j] < b[i] && c[j] + 1 > c[i]) c[i] = c[j] + 1;
  }
}
// CHECK: .inc:[[#@LINE+2]]:{{.*}}{{jammed|vectorized}}
REAL(rotations) {
  UP(j, 0, m - 1) UP(i, 0, n) {
    double x = B(i, j), y = B(i, j + 1);
    B(i, j) = 0.6 * x + 0.8 * y;
    B(i, j + 1) = 0.6 * y - 0.8 * x;
  }
}
// Each arm is skipped where no lane takes it.
// CHECK: .inc:[[#@LINE+2]]:{{.*}}vectorized
REAL(cut_off) {
  UP(i, 0, m) {
    double sum = 0;
    UP(j, 0, n) {
      double gap = b[i] - a[j];
      if (fabs(gap) < 0.002)
        sum += 1 / (1 + gap) / (2 + gap);
      else if (gap > 0.04)
        sum -= a[j + n] / sqrt(gap);
    }
    c[i] = sum;
  }
}
// LLVM would not vectorize the interior, whose rows are of one array.
// CHECK: .inc:[[#@LINE+2]]:{{.*}}vectorized{{.*}}separated
KERNEL(seams, int, Bytes) {
  UP(i, 1, n) UP(j, 0, m) {
    int least = B(i - 1, j);
    if (j > 0 && B(i - 1, j - 1) < least)
      least = B(i - 1, j - 1);
    if (j < m - 1 && B(i - 1, j + 1) < least)
      least = B(i - 1, j + 1);
    B(i, j) ^= least;
  }
}
