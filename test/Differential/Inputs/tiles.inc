// Register tiles over awkward values, types and directions.

KERNEL(complex_product, double complex, Specials) {
  UP(i, 0, n) UP(j, 0, m) UP(k, 0, n) C(i, j) += A(i, k) * B(k, j);
}
KERNEL(complex_rows, double complex, Specials) {
  UP(i, 0, n) {
    double complex s = 0;
    UP(j, 0, m) s += B(i, j) * conj(a[j]);
    c[i] = s;
  }
}
KERNEL(largest_product, double, Specials) {
  UP(i, 0, n) UP(j, 0, m) {
    double best = -0.0;
    UP(k, 0, n) best = A(i, k) * B(k, j) > best ? A(i, k) * B(k, j) : best;
    C(i, j) = best;
  }
}
KERNEL(skips_zeros, double, Specials) {
  UP(i, 0, n) UP(k, 0, n) if (A(i, k) > 0) UP(j, 0, m) C(i, j) += A(i, k) * B(k, j);
}
KERNEL(row_products, float, Floats) {
  UP(i, 0, n) {
    float s = c[i], t = 0;
    UP(j, 0, m) s += B(i, j) * a[j], t += B(i, j) * B(i, j);
    c[i] = s, c[n + i] = t;
  }
}
REAL(row_products_downwards) {
  DOWN(i, 0, n) DOWN(j, 1, m) c[i] += B(i, j) * X(i, j - 1);
}
REAL(triangular_row_products) {
  UP(i, 0, n) UP(j, 0, i + 1) c[i] += A(i, j) * b[j];
}
REAL(both_products) {
  UP(i, 0, n) UP(j, 0, m) {
    c[i] += B(i, j) * a[j];
    c[500 + j] += B(i, j) * a[500 + i];
  }
}
REAL(product_downwards) {
  DOWN(i, 0, n) DOWN(j, 0, m) DOWN(k, 0, n) C(i, m - 1 - j) += A(k, i) * B(k, j);
}
REAL(banded_product) {
  UP(i, 0, n) UP(j, 0, m) UP(k, i < 70 ? 0 : i - 70, i) C(i, j) += A(i, k) * B(k, j);
}
REAL(mirrored_product) {
  UP(i, 0, m) UP(j, i, m) {
    X(i, j) = 0;
    UP(k, 0, n) X(i, j) += B(k, i) * B(k, j);
    X(j, i) = X(i, j);
  }
}
KERNEL(saturated_bytes, int8_t, Bytes) {
  UP(i, 0, n) UP(j, 0, m) {
    int s = 0;
    UP(k, 0, n) s += A(i, k) * (uint8_t)B(k, j);
    s >>= 10;
    C(i, j) = s > 127 ? 127 : s < -128 ? -128 : s;
  }
}
KERNEL(wrapping_bytes, uint8_t, Bytes) {
  UP(i, 0, n) UP(j, 0, m) UP(k, 0, n) C(i, j) = (C(i, j) + A(i, k) * B(k, j)) >> 1;
}
KERNEL(guarded_quotients, uint16_t, Bytes) {
  UP(i, 0, n) UP(j, 0, m) UP(k, 0, n) if (B(k, j) & 3)
    C(i, j) += A(i, k) / (B(k, j) & 3);
}
KERNEL(every_other_byte, uint8_t, Bytes) {
  UP(i, 0, n) UP(j, 0, m) {
    unsigned s = 0;
    UP(y, 0, 3) UP(x, 0, 5) s += b[(i + y) * 3 * m + 3 * j + x] * a[5 * y + x];
    c[2 * (i * m + j)] = s >> 7;
  }
}
KERNEL(transposed_halves, int16_t, Bytes) {
  UP(i, 0, n) DOWN(j, 0, m) c[j * n + i] = B(i, j) >> 1;
}
KERNEL(reachable, _Bool, Bytes) {
  unsigned char *edges = (void *)a, *sources = (void *)b;
  UP(i, 0, n) UP(j, 0, m) {
    _Bool any = 0;
    UP(k, 0, n) any |= edges[i * n + k] > 240 && sources[k * m + j] < 9;
    C(i, j) = any;
  }
}
KERNEL(wide_integers, unsigned __int128, Bytes) {
  UP(i, 0, n) UP(j, 0, m) UP(k, 0, n) C(i, j) += A(i, k) ^ B(k, j);
}
REAL(extended_precision) {
  UP(i, 0, n) UP(j, 0, m) {
    long double s = 0;
    UP(k, 0, n) s += (long double)A(i, k) * B(k, j);
    C(i, j) = s;
  }
}
KERNEL(nearest, float, Floats) {
  int best = -1;
  UP(i, 0, n) {
    float least = 1e9;
    UP(j, 0, m) {
      float s = 0;
      UP(k, 0, n) s += sqrtf(fabsf(A(i, k) - B(k, j)));
      if (s < least)
        least = s, best = j;
    }
    c[i] = best;
  }
}
REAL(special_diagonal) {
  UP(j, 0, n) UP(i, j, n) {
    double s = 0, t = 0;
    UP(k, 0, m) s += B(i, k) * C(j, k), t += C(i, k) * B(j, k);
    A(j, i) = i == j ? s + t : A(j, i) * s - t;
  }
}
REAL(clamped_window) {
  int r = n / 16;
  UP(i, 0, n) UP(j, 0, m) {
    double s = 0;
    UP(d, -r, r + 1) s += B(i, j + d < 0 ? 0 : j + d >= m ? m - 1 : j + d) * a[d + r];
    C(i, j) = s;
  }
}
REAL(escape_times) {
  UP(i, 0, n) UP(j, 0, m) if (B(i, j) > -0.02) {
    double x = B(i, j);
    int steps = 0;
    for (; x < 1 && steps < 40; ++steps)
      x = x * 1.3 + a[j];
    C(i, j) = x + steps;
  }
}
