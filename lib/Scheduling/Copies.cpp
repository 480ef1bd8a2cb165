#include "Copies.h"

#include "Coordinates.h"
#include "ScopDialect/Support/Relations.h"

using namespace mlir;
using namespace mlir::scop;
using primitives::LoopRef;

isl::map scop::getPoints(Model &model, StmtOp statement) {
  return withRangeName(
      getIdentity(isl::set::universe(model.getDomain(statement).space())), "");
}

StmtOp scop::createCopy(Model &model, Location loc, StringRef stem,
                        const isl::set &points, const Side &from,
                        const Side &to) {
  std::string name = model.getFreshName(stem);
  auto getRelation = [&](Side side) {
    return withRangeName(withDomainName(side.elements, name),
                         side.storage.getName());
  };
  StmtOp copy = model.createStatement(loc, withName(points, name));
  auto builder = OpBuilder::atBlockEnd(copy.getBody());
  Value value = model.createRead(builder, loc, from.storage, getRelation(from));
  model.createWrite(builder, loc, value, to.storage, getRelation(to));
  return copy;
}

ScheduleNode scop::nestPoints(Model &model, StmtOp statement, unsigned depth,
                              LoopMarks innermost) {
  ScheduleNode nest =
      ScheduleNode::leaf(statement, getPoints(model, statement));
  for (unsigned loop = statement.getBody()->getNumArguments(); loop > depth;
       --loop)
    nest = ScheduleNode::loop({nest}, std::exchange(innermost, {}));
  return nest;
}

static void insert(Model &model, LoopRef loop, ScheduleNode node,
                   size_t offset) {
  ScheduleNode root = model.getSchedule();
  SmallVector<ScheduleNode *> path = primitives::getPath(root, loop);
  std::vector<ScheduleNode> &siblings = path[loop.depth]->children;
  siblings.insert(siblings.begin() + (path.back() - siblings.data()) + offset,
                  std::move(node));
  model.setSchedule(root);
}

void scop::insertBefore(Model &model, LoopRef loop, ScheduleNode node) {
  insert(model, loop, std::move(node), 0);
}

void scop::insertAfter(Model &model, LoopRef loop, ScheduleNode node) {
  insert(model, loop, std::move(node), 1);
}

void scop::cutIntoStrips(Model &model, LoopRef loop, int64_t size) {
  ScheduleNode root = model.getSchedule();
  SmallVector<StmtOp> members;
  isl::set values = isl::set::empty(isl::space(model.getIsl().get(), 0, 1));
  for (ScheduleNode *leaf :
       primitives::getPath(root, loop).back()->getLeaves()) {
    members.push_back(leaf->statement);
    values = values.unite(
        sliceRange(model.getCounters(leaf->statement), loop.depth, 1).range());
  }
  // Neither step changes the order.
  primitives::shift(model, loop, -getConstantMin(values, 0).value_or(0));
  primitives::tile(model, loop, size);
  for (StmtOp member : members)
    exposeStrips(model, member, loop.depth + 1);
}

isl::aff scop::getPositionInStrip(isl::ctx ctx, unsigned depth, unsigned level,
                                  int64_t size) {
  isl::multi_aff counters = getIdentityFunction(ctx, depth);
  return counters.at(level + 1).sub(counters.at(level).scale(size));
}
