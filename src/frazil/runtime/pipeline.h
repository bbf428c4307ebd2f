// Operators joined into a tree: feeds at the leaves, and one operator at the root that keeps what
// arrives. Built and run by one thread, which the pool's workers help.
#pragma once

#include "frazil/runtime/operator.h"

namespace frazil {

class Pipeline {
 public:
  // Adds a feed whose rows come after all so far, and go to the operator appended next.
  void add_feed(std::shared_ptr<Feed> feed);
  // Sends all rows so far through the operator.
  void append(std::shared_ptr<Operator> next);
  // As add_feed(), for all the feeds of another pipeline, whose types must be the same.
  void add_all(Pipeline other);

  // The most operators that a row passes through, each a level of the call stack.
  size_t depth() const { return depth_; }

  // The operator that was appended last.
  const std::shared_ptr<Operator>& sink() const { return operators_.back(); }

  // Pushes all rows into the sink, which the caller then completes. Meanwhile the query's progress
  // goes from `from` to `to`.
  void run(double from, double to);

 private:
  std::vector<std::shared_ptr<Operator>> operators_;
  std::vector<Feed*> feeds_;
  std::vector<Operator*> open_ends_;
  size_t depth_ = 0;
};

}  // namespace frazil
