#include "ScopDialect/Analysis/Schedule.h"

using namespace mlir;
using namespace mlir::scop;

template <typename Node>
static SmallVector<Node *> collectLeaves(Node &node) {
  if (node.isLeaf())
    return {&node};
  SmallVector<Node *> leaves;
  for (Node &child : node.children)
    leaves.append(collectLeaves(child));
  return leaves;
}

SmallVector<ScheduleNode *> ScheduleNode::getLeaves() {
  return collectLeaves(*this);
}

SmallVector<const ScheduleNode *> ScheduleNode::getLeaves() const {
  return collectLeaves(*this);
}

ScheduleNode *ScheduleNode::findParent(StmtOp target) {
  for (ScheduleNode &child : children) {
    if (child.statement == target)
      return this;
    if (ScheduleNode *parent = child.findParent(target))
      return parent;
  }
  return nullptr;
}

void ScheduleNode::insertAfter(StmtOp target, StmtOp added, StringRef name) {
  std::vector<ScheduleNode> &siblings = findParent(target)->children;
  auto place = std::ranges::find(siblings, target, &ScheduleNode::statement);
  siblings.insert(std::next(place),
                  leaf(added, withDomainName(place->counters, name)));
}

void ScheduleNode::insertBefore(const ScheduleNode &sibling,
                                ArrayRef<ScheduleNode> added) {
  for (auto place = children.begin(); place != children.end(); ++place) {
    if (&*place == &sibling)
      return void(children.insert_range(place, added));
    place->insertBefore(sibling, added);
  }
}

void ScheduleNode::erase(StmtOp target) {
  for (ScheduleNode &child : children)
    child.erase(target);
  llvm::erase_if(children, [&](const ScheduleNode &child) {
    return child.isLeaf() ? child.statement == target : child.children.empty();
  });
}

void ScheduleNode::clearMarks() {
  marks = {};
  for (ScheduleNode &child : children)
    child.clearMarks();
}
