// The least that a kernel must do, and the probes that do only that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

/// Operations on elements, without those that only a poor order repeats.
struct Work {
  int elementBytes = 0;
  /// Each may come with a sum.
  double products = 0;
  /// Other sums, comparisons and selections.
  double sums = 0;
  /// Square roots count too.
  double divisions = 0;
};

/// What the arguments of a kernel point to.
struct Arrays {
  std::vector<std::span<std::byte>> all, written;
};

/// The parts of a core that could each limit a kernel.
enum class Unit : std::uint8_t { Multipliers, Adders, Divider, Memory };

/// The signature of `roofline/Probes.cpp`'s `kernel`.
using Probe = void (*)(Unit, const Work &, const Arrays &);
