// What a workload uses to make a kernel's arguments and to time the call.
#pragma once

#include "Work.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

/// The linker's alias for the kernel under test, whose real type follows from
/// the arguments of `run`.
extern "C" void kernelEntry();

enum class Size : std::uint8_t { Tiny, Small, Default, Large, PowerOfTwo };

struct Settings {
  Size size = Size::Default;
  int repetitions = 5;
  /// One thread is timed by its CPU clock, which other processes barely move.
  bool useWallClock = false;
  /// Whether the kernel is the roofline's probe, which takes its own arguments.
  bool isRoofline = false;
};

class Bench {
public:
  explicit Bench(Settings settings) : settings(settings) {}

  /// Scales an extent, given at the default size, to the size being run.
  int extent(int nominal) const;
  /// The gap between rows. There is none in powers of two, to keep them so.
  int padding(int nominal) const;

  /// States the arithmetic on elements of type `T`, for the roofline.
  template <typename T>
  void needs(Work least) {
    work = least;
    work.elementBytes = sizeof(T);
  }

  /// Fills `values` with repeatable numbers from [low, high).
  template <typename T>
  void randomize(std::span<T> values, double low = -1, double high = 1) {
    arrays.all.push_back(std::as_writable_bytes(values));
    for (T &value : values) {
      double number = low + (high - low) * nextFraction();
      value =
          static_cast<T>(std::is_integral_v<T> ? std::floor(number) : number);
    }
  }

  /// A random array that the kernel only reads.
  template <typename T>
  std::vector<T> &input(int count, double low = -1, double high = 1) {
    auto &values = keep<std::vector<T>>(count);
    randomize<T>(values, low, high);
    return values;
  }

  /// A random array that the kernel writes.
  template <typename T>
  std::vector<T> &output(int count, double low = -1, double high = 1) {
    auto &values = input<T>(count, low, high);
    markWritten<T>(values);
    return values;
  }

  /// Has `values` restored before each call, and hashed after the first.
  template <typename T>
  void markWritten(std::span<T> values) {
    auto isFinite = [values] {
      for (T value : values)
        if (!std::isfinite(value))
          return false;
      return true;
    };
    outputs.push_back({std::as_writable_bytes(values), {}, isFinite});
    arrays.written.push_back(outputs.back().bytes);
  }

  /// Constructs an object that lives as long as the benchmark.
  template <typename T, typename... Args>
  T &keep(Args... args) {
    auto object = std::make_shared<T>(args...);
    owned.push_back(object);
    return *object;
  }

  /// Times `kernel(args...)`. Pass a reference as `std::ref(object)`.
  template <typename... Args>
  void run(Args... args) {
    auto *typed = reinterpret_cast<void (*)(std::unwrap_reference_t<Args>...)>(
        kernelEntry);
    measure([=] { typed(args...); });
  }

  /// Prints the best time of one call in seconds, and a hash of the outputs.
  void measure(const std::function<void()> &call);

private:
  struct Output {
    std::span<std::byte> bytes;
    std::vector<std::byte> initial;
    std::function<bool()> isFinite;
  };

  double nextFraction();
  double now() const;
  void restoreOutputs();
  std::uint64_t hashOutputs() const;
  double timeOnce(const std::function<void()> &call);
  double timeInBatches(const std::function<void()> &call, double estimate);
  /// The best time, given that of a first call.
  double timeAgain(const std::function<void()> &call, double first);
  double timeRoofline();

  Settings settings;
  std::uint64_t randomState = 1;
  Work work;
  Arrays arrays;
  std::vector<Output> outputs;
  std::vector<std::shared_ptr<void>> owned;
};

using Workload = void (*)(Bench &);
bool registerWorkload(const char *name, Workload workload);

/// Defines the workload that kernels select with `Workload: name`.
#define WORKLOAD(name)                                                         \
  static void name##Workload(Bench &bench);                                    \
  static const bool name##Registered =                                         \
      registerWorkload(#name, name##Workload);                                 \
  static void name##Workload(Bench &bench)
