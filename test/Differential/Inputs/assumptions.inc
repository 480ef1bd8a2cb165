// Each kernel goes wrong if one assumption about LLVM or OpenMP is false.

#include <fenv.h>

// A call must pass wide vectors as its callee expects them.
typedef double Wide __attribute__((vector_size(64), aligned(8)));
REAL(wide_vectors) {
  Wide scale = *(Wide *)a * 3, total = scale;
  UP(i, 0, n / 8) UP(j, 0, m) {
    ((Wide *)c)[i * m + j] = ((Wide *)b)[j * (n / 8) + i] * scale;
    total += ((Wide *)b)[i * m + j];
  }
  *(Wide *)a = total;
}

// Alignment is the least of the source's, whatever the first element has.
typedef struct __attribute__((packed)) {
  char tag;
  int32_t value;
} Packed;
KERNEL(packed, Packed, Bytes) {
  UP(i, 0, n) UP(j, 0, m) UP(k, 0, n)
    C(i, j).value += (unsigned)A(i, k).value * B(k, j).value;
}
REAL(aligned_start) {
  b = __builtin_assume_aligned(b, 64);
  UP(j, 1, m) UP(i, 0, n) C(i, j) = B(i, j) + b[0];
}

// Types whose vectors are not laid out as their arrays are.
REAL(extended) {
  long double *wide = (long double *)c;
  UP(j, 0, m) UP(i, 0, n) wide[i * m + j] = B(i, j);
  UP(i, 0, n) UP(j, 0, m) UP(k, 0, n) B(i, j) += wide[k * m + j] * A(i, k);
  memset(wide, 0, sizeof *wide * n * m);
}
KERNEL(odd_width, unsigned _BitInt(24), Bytes) {
  UP(j, 0, m) UP(i, 0, n) B(i, j) = i * 40503u + j;
  UP(i, 0, n) UP(j, 0, m) {
    unsigned _BitInt(24) sum = 0;
    UP(k, 0, n) sum += B(k, j) * (unsigned _BitInt(24))(i + k);
    C(i, j) = sum;
  }
}
typedef uint32_t Three __attribute__((ext_vector_type(3), aligned(4)));
KERNEL(three_lanes, Three, Bytes) {
  UP(j, 0, m) UP(i, 0, n) C(i, j).x += B(i, j).z * B(i, 0).y;
}
KERNEL(booleans, uint8_t, Bytes) {
  _Bool *reaches = (_Bool *)c;
  UP(i, 0, n) UP(j, 0, n) reaches[j * n + i] = A(i, j) < 2;
  UP(k, 0, n) UP(i, 0, n) UP(j, 0, n)
    reaches[i * n + j] |= reaches[i * n + k] & reaches[k * n + j];
}

// An idle lane must not divide, nor let its poison out.
KERNEL(guarded_division, int32_t, Bytes) {
  UP(j, 0, m) UP(i, 0, n) {
    int32_t divisor = B(i, j) % 3, dividend = C(i, j) & 1 ? INT32_MIN : C(i, j);
    if (divisor != 0 && (divisor != -1 || dividend != INT32_MIN))
      C(i, j) = dividend / divisor;
  }
}
KERNEL(guarded_poison, int32_t, Bytes) {
  UP(j, 0, m) UP(i, 0, n) {
    int32_t shift = B(i, j) & 63, value = C(i, j);
    if (shift < 15 && value > 0 && value < 1 << 30 && (value >> 15 << shift) > 99)
      C(i, j) = value + value + __builtin_clz(value);
  }
}
KERNEL(guarded_index, uint32_t, Bytes) {
  static const uint32_t table[4] = {3, 1, 4, 1};
  UP(j, 0, m) UP(i, 0, n)
    if (B(i, j) >> 28 < 4)
      C(i, j) += table[B(i, j) >> 28];
}

// In the source's order these sums never overflow. In any other they may.
KERNEL(signed_sum, int32_t, Bytes) {
  UP(i, 0, n) UP(j, 0, m) B(i, j) = (i * m + j) % 2 ? INT32_MIN + j + 1 : INT32_MAX - 999;
  UP(k, 0, n) {
    int32_t sum = -k;
    UP(i, 0, n) UP(j, 0, m) sum += B(i, j) + (A(k, i) & 1);
    c[k] = sum / 3 + (sum < 0);
  }
}

// isl's integers do not wrap, and the generated code's do.
KERNEL(hashed, uint32_t, Bytes) {
  UP(i, 0, n) UP(j, 0, m) c[(i * 2654435761u + j) % 1024] += B(i, j);
  UP(i, 0, n) UP(j, 0, m) a[(i * 0x9e3779b97f4a7c15u >> 58) * m + j] ^= B(i, j);
}
KERNEL(large_factors, uint32_t, Bytes) {
  UP(j, 0, m) UP(i, 0, n) UP(k, 0, n)
    if (k * 1000000007l <= j * 500000009l && i * 600000011l <= k * 900000013l + m)
      C(i, j) += A(i, k) * B(k, j);
}

// Other threads must use the caller's variables and its rounding.
static _Thread_local double own[401 * 201];
REAL(thread_local_array) {
  UP(j, 0, m) UP(i, 0, n) own[i * m + j] = B(i, j);
  UP(i, 0, n) UP(j, 0, m) UP(k, 0, n) C(i, j) += A(i, k) * own[k * m + j];
}
REAL(rounding_up) {
  fesetround(FE_UPWARD);
  UP(i, 0, n) UP(j, 0, m) UP(k, 0, n) C(i, j) += A(i, k) * B(k, j);
  fesetround(FE_TONEAREST);
}

// `restrict` holds only within its own block, here one iteration.
static inline void add_row(int m, double *restrict to, const double *restrict from) {
  UP(j, 0, m) to[j] += from[j];
}
REAL(scoped_restrict) {
  double *volatile hidden = b;
  double *same = hidden;
  UP(k, 0, 3) UP(i, 1, n) add_row(m, b + i * m, same + (i - 1) * m);
}

// A character type may alias anything.
KERNEL(bytes_of_words, uint32_t, Bytes) {
  uint8_t *volatile hidden = (uint8_t *)b;
  uint8_t *bytes = hidden;
  UP(j, 0, m) UP(i, 0, n) B(i, j) += bytes[i * m + j];
}
