// Steps on whole vectors, and batches of problems that each have a row.

REAL(orthogonalize_rows) {
  UP(k, 0, n) {
    double norm = 1;
    UP(i, 0, m) norm += B(k, i) * B(k, i);
    UP(i, 0, m) B(k, i) /= sqrt(norm);
    UP(j, k + 1, n) {
      A(k, j) = 0;
      UP(i, 0, m) A(k, j) += B(k, i) * B(j, i);
      UP(i, 0, m) B(j, i) -= A(k, j) * B(k, i);
    }
  }
}
REAL(orthogonalize_columns_lazily) {
  UP(j, 2, m) {
    UP(k, 0, j) {
      double dot = 0;
      UP(i, 0, n) dot += B(i, k) * B(i, j);
      UP(i, 0, n) B(i, j) -= dot * B(i, k);
    }
    UP(i, 1, n) B(i, j) *= 0.75;
  }
}
// Each pivot leaves a factor that all later panels need.
REAL(reflect) {
  UP(k, 0, n - 1) {
    double norm = 0;
    UP(i, k, n) norm += A(k, i) * A(k, i);
    double factor = 1 / (norm + 1);
    UP(j, k + 1, n) {
      double dot = 0;
      UP(i, k, n) dot += A(k, i) * A(j, i);
      UP(i, k, n) A(j, i) -= factor * dot * A(k, i);
    }
    c[k] = norm;
  }
}
// The pivot changes too, so no panel can go ahead.
REAL(rotate_pairs) {
  UP(k, 0, n) UP(j, k + 1, n) {
    double dot = 0;
    UP(i, 0, m) dot += B(k, i) * B(j, i);
    UP(i, 0, m) {
      B(j, i) -= dot * B(k, i);
      B(k, i) += dot * B(n - 1, i);
    }
  }
}
REAL(filter_channels) {
  UP(channel, 1, n) UP(t, n, m) {
    double sum = C(channel, t);
    UP(lag, 1, n / 2) sum -= a[lag] * B(channel, t - lag);
    B(channel, t) = sum;
  }
}
REAL(project_out) {
  UP(r, 0, n) UP(k, 0, n) {
    double dot = 0;
    UP(i, k, m) dot += C(k, i) * B(r, i);
    UP(i, k + 1, m) B(r, i) -= dot * C(k, i);
  }
}
