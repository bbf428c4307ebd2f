// The methods that LazyFrame and DataFrame share. Each adds steps to a query, which a DataFrame
// then runs at once. They do what Python's methods of the same names do.
#pragma once

#include "frazil/api/frame_options.h"
#include "frazil/column/schema.h"
#include "frazil/plan/step.h"

namespace frazil {

template <typename Frame>
class GroupBy {
 public:
  GroupBy(StepPtr input, ExprList keys, bool maintain_order)
      : input_(std::move(input)), keys_(std::move(keys)), maintain_order_(maintain_order) {}

  Frame agg(const ExprList& aggregations) const;
  Frame len(const std::string& name = "len") const;
  Frame all() const;
  // Applies a reduction, by name, to every column but the keys. A column whose type it does not
  // take gives nulls.
  Frame reduce(const std::string& function, const Options& options = {}) const;
  Frame first() const { return reduce("first"); }
  Frame last() const { return reduce("last"); }
  Frame sum() const { return reduce("sum"); }
  Frame mean() const { return reduce("mean"); }
  Frame median() const { return reduce("median"); }
  Frame min() const { return reduce("min"); }
  Frame max() const { return reduce("max"); }
  Frame n_unique() const { return reduce("n_unique"); }

 private:
  StepPtr step(const ExprList& aggregations) const;

  StepPtr input_;
  ExprList keys_;
  bool maintain_order_;
};

// `Frame` has `plan()` and `Frame::from_plan(StepPtr)`.
template <typename Frame>
class FrameMethods {
 public:
  Frame select(const ExprList& expressions) const;
  Frame with_columns(const ExprList& expressions) const;
  Frame with_row_index(const std::string& name = "index", int64_t offset = 0) const;
  Frame drop(const ExprList& columns, bool strict = true) const;
  Frame rename(const std::vector<std::pair<std::string, std::string>>& mapping,
               bool strict = true) const;
  Frame cast(const std::vector<Field>& dtypes, bool strict = true) const;

  Frame filter(const ExprList& predicates) const;
  // Drops the rows for which every predicate is true.
  Frame remove(const ExprList& predicates) const;
  Frame drop_nulls(const ExprList& subset = "*") const;
  Frame unique(const UniqueOptions& options = {}) const;

  Frame slice(int64_t offset, std::optional<size_t> length = {}) const;
  Frame head(size_t count = 5) const { return slice(0, count); }
  Frame limit(size_t count = 5) const { return head(count); }
  Frame tail(size_t count = 5) const;

  Frame sort(const ExprList& by, const SortOptions& options = {}) const;
  Frame top_k(size_t k, const ExprList& by, const KeyFlags& reverse = false) const;
  Frame bottom_k(size_t k, const ExprList& by, const KeyFlags& reverse = false) const;

  GroupBy<Frame> group_by(const ExprList& keys, bool maintain_order = false) const;
  Frame join(const Frame& other, const JoinOptions& options) const;

  // One row, as GroupBy::reduce makes one for each group.
  Frame reduce(const std::string& function, const Options& options = {}) const;
  Frame count() const { return reduce("count"); }
  Frame null_count() const { return reduce("null_count"); }
  Frame sum() const { return reduce("sum"); }
  Frame mean() const { return reduce("mean"); }
  Frame median() const { return reduce("median"); }
  Frame min() const { return reduce("min"); }
  Frame max() const { return reduce("max"); }

  template <typename Function>
  auto pipe(const Function& function) const {
    return function(self());
  }

 private:
  friend Frame;
  FrameMethods() = default;

  const Frame& self() const { return static_cast<const Frame&>(*this); }
  Frame then(std::string step, Options options) const;
};

}  // namespace frazil
