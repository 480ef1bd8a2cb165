// From a prepared nest to the body and the schedule of its region.

#include "GuardedLoops.h"
#include "Liveness.h"
#include "ScopDialect/Support/Metering.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// Beyond these, scheduling would take too long.
static constexpr unsigned maxStatements = 48;
static constexpr unsigned maxParameters = 12;
static constexpr unsigned maxAccesses = 400;
/// The run-time test grows with the square of the number of arrays.
static constexpr unsigned maxAliasTests = 1200;

static LogicalResult checkLimit(Nest &nest, size_t count, unsigned limit,
                                StringRef what) {
  if (count <= limit)
    return success();
  return nest.refuse(nest.region.getLoc(),
                     "the nest has more than " + Twine(limit) + " " + what,
                     "split it into smaller nests");
}

template <typename Op>
static size_t count(Nest &nest) {
  return llvm::range_size(nest.region.getBody().getOps<Op>());
}

static LogicalResult fill(Nest &nest, Model &model, unsigned minDepth) {
  if (failed(checkLimit(nest, MemoryOp::collect(nest).size(), maxAccesses,
                        "accesses")))
    return failure();
  SetUp setUp(nest, model);
  Domains domains(nest, model, setUp);
  Hoister hoister(nest, setUp, domains);
  for (const Obligation &guard : nest.guards)
    if (failed(domains.discharge(guard, &nest.getBody())))
      return nest.refuse(guard.loc, "the loops cannot all run", "",
                         /*invitesCaution=*/true);

  // Loop bounds come first, so that their parameters are known to all else.
  unsigned depth = 0;
  nest.getBody().walk<WalkOrder::PreOrder>([&](scf::WhileOp loop) {
    if (!nest.refusal && succeeded(checkLimit(nest, count<ParamOp>(nest),
                                              maxParameters, "parameters")))
      depth = std::max(depth, domains.getScope(loop.getBeforeBody()).depth);
  });
  if (!nest.refusal && depth < std::max(minDepth, 1U))
    nest.refusal = domains.getUncountedLoop().value_or(
        Refusal{nest.region.getLoc(), "the inner loops never run", ""});
  if (nest.refusal || model.hasFailed() ||
      failed(checkGuardedLoops(nest, domains)))
    return failure();
  for (const auto &[assertion, obligation] : nest.assertions)
    if (failed(domains.discharge(obligation, obligation.block)))
      return nest.refuse(assertion->getLoc(),
                         "a check that may throw or end the program cannot be "
                         "made before the nest",
                         "move it out of the nest");

  if (failed(hoister.takeCensus()))
    return nest.refuse(nest.region.getLoc(), "a test on data is unpredictable");

  Arrays arrays(nest, model, setUp, domains, hoister);
  for (const Presumption &presumption : nest.presumptions)
    for (Operation *load : presumption.loads)
      arrays.addUnchanged(MemoryOp(load));
  Liveness liveness(nest, domains, hoister, arrays);
  if (nest.refusal || failed(arrays.declare()) ||
      failed(checkLimit(nest, count<ParamOp>(nest), maxParameters,
                        "parameters")) ||
      failed(checkLimit(nest, count<RequireDisjointOp>(nest), maxAliasTests,
                        "pairs of arrays that may overlap")))
    return failure();
  emitStatements(nest, model, setUp, domains, arrays, liveness);
  setUp.emitRangeChecks();
  setUp.eraseUnusedOps();
  if (failed(checkTemporaries(nest)))
    return failure();
  return checkLimit(nest, count<StmtOp>(nest), maxStatements, "statements");
}

LogicalResult raising::buildModel(Nest &nest, unsigned minDepth,
                                  uint64_t &budget) {
  Model model(nest.region, budget);
  LogicalResult result = fill(nest, model, minDepth);
  if (model.hasFailed())
    nest.refusal = {nest.region.getLoc(), model.getIsl().describeFailure(),
                    "split it into smaller nests"};
  budget = deduct(budget, model.getIsl(), budget);
  return success(succeeded(result) && !nest.refusal);
}
