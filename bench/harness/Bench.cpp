#include "Bench.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <limits>

namespace {
/// Calls shorter than this are too near the clock's own cost to time singly.
constexpr double kShortCallSeconds = 1e-4;
constexpr double kBatchSeconds = 0.02;
/// Slow builds stop repeating once they have used this much.
constexpr double kBudgetSeconds = 1.5;
} // namespace

int Bench::extent(int nominal) const {
  switch (settings.size) {
  case Size::Tiny:
    return std::min(nominal, 3 + nominal % 2);
  case Size::Small:
    return std::min(nominal, 41 + nominal % 37);
  case Size::Large:
    return 2 * nominal + 1;
  case Size::PowerOfTwo:
    return 1 << std::lround(std::log2(nominal));
  case Size::Default:
    break;
  }
  return nominal;
}

int Bench::padding(int nominal) const {
  return settings.size == Size::PowerOfTwo ? 0 : nominal;
}

double Bench::nextFraction() {
  randomState = randomState * 6364136223846793005U + 1442695040888963407U;
  return static_cast<double>(randomState >> 11) * 0x1p-53;
}

double Bench::now() const {
  timespec time{};
  clock_gettime(
      settings.useWallClock ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) +
         1e-9 * static_cast<double>(time.tv_nsec);
}

void Bench::restoreOutputs() {
  for (Output &output : outputs)
    std::memcpy(output.bytes.data(), output.initial.data(),
                output.bytes.size());
}

std::uint64_t Bench::hashOutputs() const {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const Output &output : outputs)
    for (std::byte byte : output.bytes)
      hash = (hash ^ std::to_integer<std::uint64_t>(byte)) * 0x100000001b3U;
  return hash;
}

double Bench::timeOnce(const std::function<void()> &call) {
  restoreOutputs();
  double start = now();
  call();
  return now() - start;
}

/// Kernels that work in place would drift to infinities or subnormals, so each
/// call in a batch has its outputs restored, and that cost is taken off again.
double Bench::timeInBatches(const std::function<void()> &call,
                            double estimate) {
  auto calls = static_cast<long>(kBatchSeconds / std::max(estimate, 1e-7));
  auto timeBatch = [&](const std::function<void()> &body) {
    double best = std::numeric_limits<double>::infinity();
    for (int i = 0; i < settings.repetitions; ++i) {
      double start = now();
      for (long done = 0; done < calls; ++done) {
        restoreOutputs();
        body();
      }
      best = std::min(best, now() - start);
    }
    return best / static_cast<double>(calls);
  };
  constexpr double kResolution = 1e-9;
  return std::max(timeBatch(call) - timeBatch([] {}), kResolution);
}

double Bench::timeAgain(const std::function<void()> &call, double first) {
  double best = first;
  double spent = best;
  for (int i = 1; i < settings.repetitions && spent < kBudgetSeconds; ++i) {
    double seconds = timeOnce(call);
    best = std::min(best, seconds);
    spent += seconds;
  }
  return best;
}

/// No order of the work can be faster than its busiest unit.
double Bench::timeRoofline() {
  double longest = 0;
  for (Unit unit :
       {Unit::Multipliers, Unit::Adders, Unit::Divider, Unit::Memory}) {
    auto call = [&] {
      reinterpret_cast<Probe>(kernelEntry)(unit, work, arrays);
    };
    longest = std::max(longest, timeAgain(call, timeOnce(call)));
  }
  return longest;
}

void Bench::measure(const std::function<void()> &call) {
  for (Output &output : outputs)
    output.initial.assign(output.bytes.begin(), output.bytes.end());

  if (settings.isRoofline) {
    std::printf("%.6e none\n", timeRoofline());
    return;
  }

  double best = timeOnce(call);
  std::uint64_t hash = hashOutputs();
  // A NaN would swallow the very differences that the hash is there to show.
  for (const Output &output : outputs)
    if (!output.isFinite()) {
      std::fputs("the kernel wrote an infinity or a NaN\n", stderr);
      std::exit(EXIT_FAILURE);
    }

  best = timeAgain(call, best);
  if (best < kShortCallSeconds && settings.repetitions > 1)
    best = timeInBatches(call, best);
  std::printf("%.6e %016" PRIx64 "\n", best, hash);
}
