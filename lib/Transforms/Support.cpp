#include "Support.h"

using namespace mlir;
using namespace mlir::scop;

void scop::clearLoopMarks(Model &model) {
  ScheduleNode schedule = model.getSchedule();
  schedule.clearMarks();
  model.setSchedule(schedule);
}

void scop::restateDomain(Model &model, StmtOp statement,
                         const isl::set &domain) {
  model.setDomain(statement, domain);
  for (AccessOp access : statement.getAccesses())
    if (MapAttr relation = access.getRelationAttr())
      model.setRelation(access, model.parse(relation));
}

bool scop::isConvex(const isl::set &set) {
  return countOf(set.n_basic_set()) == 1 && set.involves_locals().is_false();
}

void scop::reportCounts(
    Model &model, llvm::StringLiteral passName,
    ArrayRef<std::pair<llvm::StringLiteral, size_t>> counts) {
  if (model.hasFailed())
    return;
  RegionOp region = model.getRegion();
  if (auto note = remark::analysis(
          region.getLoc(),
          remark::RemarkOpts::name("Counts").category(passName))) {
    for (auto [name, count] : counts)
      note << remark::metric(name, count);
    note << remark::metric(
        "scalarsLeft", llvm::range_size(region.getBody().getOps<ScalarOp>()));
  }
}

void scop::reportRefusal(Model &model, llvm::StringLiteral passName,
                         llvm::StringLiteral remarkName, StorageOp storage,
                         function_ref<std::string()> explain) {
  if (model.hasFailed())
    return;
  if (auto note = remark::missed(
          storage.getLoc(),
          remark::RemarkOpts::name(remarkName).category(passName))) {
    std::string text = (storage.getName() + ": " + explain()).str();
    note << remark::reason("{0}", text);
  }
}
