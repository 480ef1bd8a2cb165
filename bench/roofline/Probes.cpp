// Keeps one unit of the core as busy as some work must, in the widest vectors
// and without any dependence in the way.
#include "../harness/Work.h"

#include <algorithm>
#include <cstring>

#if defined(__AVX512F__)
constexpr int kVectorBytes = 64;
#elif defined(__AVX__)
constexpr int kVectorBytes = 32;
#else
constexpr int kVectorBytes = 16;
#endif

template <typename T>
using Vector [[gnu::vector_size(kVectorBytes)]] = T;

/// The compiler must have `value` in a register, and know nothing of it.
template <typename V>
static void hide(V &value) {
#ifdef __x86_64__
  asm volatile("" : "+v"(value));
#else
  asm volatile("" : "+w"(value));
#endif
}

template <typename T, typename Step>
static void repeat(double vectors, Step step) {
  constexpr int kChains = 12;
  Vector<T> chains[kChains], operand = Vector<T>{} + 1;
  hide(operand);
  std::ranges::fill(chains, operand);
  for (auto left = static_cast<long>(vectors / kChains); left > 0; --left)
#pragma unroll
    for (Vector<T> &chain : chains) {
      chain = step(chain, operand);
      hide(chain);
    }
}

static void stream(std::span<std::byte> bytes, bool writes) {
  for (std::size_t at = 0; at + kVectorBytes <= bytes.size();
       at += kVectorBytes) {
    Vector<int> value;
    std::memcpy(&value, &bytes[at], kVectorBytes);
    hide(value);
    if (writes)
      std::memcpy(&bytes[at], &value, kVectorBytes);
  }
}

extern "C" void kernel(Unit unit, const Work &work, const Arrays &arrays) {
  double share = static_cast<double>(work.elementBytes) / kVectorBytes;
  auto divide = [](auto a, auto b) { return a / b; };
  switch (unit) {
  case Unit::Multipliers:
    return repeat<double>(work.products * share,
                          [](auto a, auto b) { return a * b + b; });
  case Unit::Adders:
    return repeat<int>((work.products + work.sums) * share,
                       [](auto a, auto b) { return a + b; });
  case Unit::Divider:
    return work.elementBytes == sizeof(double)
               ? repeat<double>(work.divisions * share, divide)
               : repeat<float>(work.divisions * share, divide);
  case Unit::Memory:
    for (std::span<std::byte> bytes : arrays.all)
      stream(bytes, std::ranges::any_of(arrays.written, [&](auto written) {
               return written.data() == bytes.data();
             }));
  }
}
