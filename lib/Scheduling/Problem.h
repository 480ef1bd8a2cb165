// Statement instances to be ordered, and what constrains their order.

#ifndef SCOP_SCHEDULING_PROBLEM_H
#define SCOP_SCHEDULING_PROBLEM_H

#include "Plan.h"

#include <deque>
#include <map>

namespace mlir::scop {

/// A scalar that is private to some loops of the source. Its dependences across
/// their iterations are left out, as if it were expanded. In return, until all
/// those loops are placed, its statements stay together and no other loop is.
struct Privacy {
  SmallVector<StmtOp> users, writers;
  SmallVector<unsigned> loops;
};

/// What all the problems of one region share.
struct Setting {
  Model &model;
  Target target;
  bool useThreads = false;
  /// The trips of loops whose length is not known; zero for the usual guesses.
  double guess = 0;
  /// Whether the region is one loop that stays as it is, as do the order of the
  /// nests in it and those of borders. Few dependences then matter.
  bool isSettled = false;
  /// The trips guessed for windows, by the parameters that bound them.
  llvm::StringMap<double> windows = llvm::StringMap<double>();
  std::deque<Workload> workloads = {};
  /// For each scalar that is written.
  SmallVector<Privacy, 0> privacies = {};
  unsigned loopCount = 0;

  /// Whether all but the innermost loops of its nest stay as written.
  bool isFixed(StmtOp statement) const;
};

/// Dependences between two items that the placed loops have yet to order.
struct Edge {
  unsigned from, to;
  isl::map pairs;
  /// Whether they go through a buffer of which each thread could have its own
  /// in the outermost loop.
  bool isInScratch = false;
};

/// How the counter of a loop can change along the edges.
struct Motion {
  bool rises = false, falls = false;
};

struct Problem {
  /// Fails if the schedule is not made of plain affine counters.
  static FailureOr<Problem> get(Setting &setting);

  Setting *setting = nullptr;
  /// In an order that is legal for the loops as written.
  std::vector<Item> items;
  std::vector<Edge> edges;

  unsigned getDepth() const { return items.front().steps.size(); }
  /// The item with the most instances.
  const Item &getHeaviest() const;
  /// The loops that every item has, outermost first.
  SmallVector<unsigned> getCommonLoops() const;
  /// Whether they have no others.
  bool isPerfect() const;

  /// Whether there are such loops, and one item runs in all the iterations of
  /// them that any does. Otherwise lanes would often wait for each other.
  bool sharesIterations() const;

  /// The pairs of `edge` along which the counter of `loop` rises.
  isl::map getCarried(const Edge &edge, unsigned loop) const;
  Motion getMotion(unsigned loop) const;
  /// Whether the loop, or its strips, can go outside the other loops.
  bool canPlace(unsigned loop) const;
  /// Whether it can carry marks there.
  bool isParallel(unsigned loop) const;
  /// Whether threads can share the first loop that the items have left.
  bool canShare(unsigned loop) const;
  /// Whether a scalar ties its statements together.
  bool hasOpenScalars() const;

  /// Where strips of the loop should start: at its least value, if known.
  int64_t getOrigin(unsigned loop) const;
  /// What is left to order inside the loop, or inside one strip of it.
  Problem place(unsigned loop, int64_t strip = 1) const;
  /// Some of the items, in an order that is legal for their loops.
  Problem select(ArrayRef<unsigned> indices) const;
  /// The smallest groups of items that can run one after the other, in order.
  SmallVector<SmallVector<unsigned>> distribute() const;

  Sequence price(std::vector<Plan> plans) const;

  /// Caches `getMotion`.
  mutable std::map<unsigned, Motion> motions = {};
};

/// Gives each item its extents.
void guessExtents(Problem &problem);

/// The loops as the source nests them.
Sequence planAsWritten(const Problem &problem);

/// The best register tile over the parallel loops that the items share. It has
/// infinite cost if there is none.
Sequence planTile(const Problem &problem);

using Planner = function_ref<Sequence(const Problem &)>;

/// For loops that all carry dependences: blocks one of them, and cuts the
/// others at the block, so that most instances land in parts with parallel
/// loops.
Sequence planBlocks(const Problem &problem, Planner planPart);

/// For two loops that both carry dependences: runs a few rows at once, each a
/// little behind the one before.
Sequence planWavefront(const Problem &problem);

/// The rows that a wavefront of values with so many bits has across its lanes.
unsigned getWavefrontRows(const Target &target, unsigned bits);

/// For an outer loop that sweeps a grid again and again.
Sequence planTimeTiles(const Problem &problem, Planner planStep);

/// The best of all these, nested and distributed.
Sequence planBest(const Problem &problem);

} // namespace mlir::scop

#endif
