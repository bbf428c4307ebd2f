// Rows in groups, waiting to be aggregated.
#pragma once

#include "frazil/api/frame_options.h"
#include "frazil/base/export.h"
#include "frazil/frontend/frame/step.h"

namespace frazil {

template <typename Frame>
class FRAZIL_EXPORT GroupBy {
 public:
  GroupBy(StepPtr input, const ExprList& keys, bool maintain_order)
      : GroupBy(std::move(input), "group_by",
                {{"keys", keys.nodes()}, {"maintain_order", maintain_order}}) {}
  // By any step that takes its aggregations as `exprs`.
  GroupBy(StepPtr input, std::string step, Options options)
      : input_(std::move(input)), step_(std::move(step)), options_(std::move(options)) {}

  // Only the groups for which every predicate, an aggregation, is true.
  GroupBy having(const ExprList& predicates) const;

  // The same grouping of other rows.
  GroupBy of(const Frame& frame) const {
    GroupBy other = *this;
    other.input_ = frame.plan();
    return other;
  }

  Frame agg(const ExprList& aggregations) const;
  Frame len(const std::string& name = "len") const;
  Frame all() const { return agg("*"); }
  Frame first() const { return reduce("first"); }
  Frame last() const { return reduce("last"); }
  Frame sum() const { return reduce("sum"); }
  Frame mean() const { return reduce("mean"); }
  Frame median() const { return reduce("median"); }
  Frame min() const { return reduce("min"); }
  Frame max() const { return reduce("max"); }
  Frame n_unique() const { return reduce("n_unique"); }

  // Each group's first or last rows, group after group, with the keys as the first columns.
  Frame head(size_t count = 5) const { return ends(count, false); }
  Frame tail(size_t count = 5) const { return ends(count, true); }

  // A row for each group, in order of first appearance: its keys, then a list of its rows' numbers.
  Frame row_numbers() const;

 private:
  Frame reduce(const std::string& function) const;
  Frame ends(size_t count, bool is_tail) const;
  StepPtr step(const StepPtr& input, const ExprList& aggregations,
               bool maintain_order = false) const;

  StepPtr input_;
  std::string step_;
  Options options_;
  std::vector<ExprPtr> predicates_;
};

}  // namespace frazil
