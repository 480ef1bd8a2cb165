// Rows of nested vectors may be ragged or shared between arguments, a vector
// may move while it grows, and destructors run once per iteration in source
// order.
#include "Inputs/support.h"

#include <vector>

static void fillRandom(unsigned *p, size_t n) {
  while (n--)
    *p++ = rnd();
}

using Matrix = std::vector<std::vector<unsigned>>;
constexpr int maxSize = 64;

KERNEL void multiply(Matrix &c, const Matrix &a, const Matrix &b) {
  for (size_t i = 0; i < c.size(); i++)
    for (size_t j = 0; j < c[i].size(); j++)
      for (size_t k = 0; k < a[i].size(); k++)
        c[i][j] += a[i][k] * b[k][j];
}

KERNEL void grow(size_t n, std::vector<unsigned> &out,
                 const std::vector<unsigned> &in) {
  for (size_t j = 0; j < n; j++) {
    for (size_t i = 0; i < n; i++)
      out[i * n + j] += in[j * n + i] * 3;
    out.push_back(in[j] + 1);
  }
}

struct Commit {
  unsigned &target, &log, value;
  ~Commit() { target = value, log = log * 31 + value; }
};

KERNEL void deferred(int n, unsigned *c, const unsigned *a, unsigned &log) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      Commit commit{c[i * n + j], log, 1};
      for (int k = 0; k < n; k++)
        commit.value += a[k * n + j] * a[i * n + k];
    }
}

static Matrix make(int rows, bool ragged) {
  Matrix m(rows);
  for (int i = 0; i < rows; i++)
    m[i].resize(ragged ? i : rows), fillRandom(m[i].data(), m[i].size());
  return m;
}

static void showMatrix(const char *tag, const Matrix &m) {
  std::vector<unsigned> flat;
  for (const auto &row : m)
    flat.insert(flat.end(), row.begin(), row.end());
  show(tag, flat.data(), flat.size() * 4);
}

int main() {
  int n = opaque(maxSize);
  Matrix a = make(n, false), b = make(n, false), c = make(n, false),
         r = make(n, true);
  multiply(c, a, b), showMatrix("distinct", c);
  multiply(c, c, c), showMatrix("same", c);
  multiply(r, r, b), showMatrix("ragged", r);
  std::vector<unsigned> u(maxSize * maxSize), v(maxSize * maxSize);
  fillRandom(u.data(), maxSize * maxSize),
      fillRandom(v.data(), maxSize * maxSize);
  grow(n, u, v), grow(n, v, v);
  show("grow u", u.data(), u.size() * 4),
      show("grow v", v.data(), v.size() * 4);
  unsigned log = 0;
  deferred(n, u.data(), v.data(), log);
  deferred(n, v.data(), v.data(), v[70]);
  SHOW("deferred", log), show("deferred u", u.data(), u.size() * 4),
      show("deferred v", v.data(), v.size() * 4);
}
