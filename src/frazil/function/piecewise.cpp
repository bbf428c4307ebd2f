#include "frazil/function/piecewise.h"

#include "frazil/column/gather.h"
#include "frazil/function/segments.h"

namespace frazil {

Binding in_pieces(Binding binding, Piecewise piecewise) {
  std::get<WholeSegment>(binding.implementation).piecewise =
      std::make_shared<Piecewise>(std::move(piecewise));
  return binding;
}

Binding restated(Binding binding, std::function<ExprPtr()> expression) {
  const auto inputs = [expression = std::move(expression)] { return std::vector{expression()}; };
  return in_pieces(std::move(binding), {Piecewise::Restated{}, inputs});
}

Binding resuming_from_last(Binding binding, bool backward, bool only_at_nulls) {
  const auto resume = [whole = std::get<WholeSegment>(binding.implementation).kernel, backward,
                       only_at_nulls, last = Column()](std::span<const Column> piece) mutable {
    const size_t rows = piece[0].size();
    const bool stands_alone =
        rows == 0 || (only_at_nulls && piece[0].is_valid(backward ? rows - 1 : 0));
    const Column values = !last || stands_alone
                              ? piece[0]
                              : concat_columns(last.type(), backward ? std::array{piece[0], last}
                                                                     : std::array{last, piece[0]});
    const Segmented input = as_one_segment(values);
    const Column result =
        whole({&input, 1}).values.slice(backward ? 0 : values.size() - rows, rows);
    for (size_t i = 0; i < rows; ++i) {
      const size_t row = backward ? i : rows - 1 - i;
      if (!result.is_valid(row)) continue;
      last = result.slice(row, 1);
      break;
    }
    return result;
  };
  return in_pieces(std::move(binding), {Piecewise::Running{resume, backward}});
}

ExprPtr make_places(ExprPtr values) { return make_expr("row_place", {std::move(values)}); }

ExprPtr make_length(ExprPtr values) {
  return make_cast(make_expr("len", {std::move(values)}), Int64);
}

ExprPtr make_filled(ExprPtr values, bool backward) {
  return make_expr("fill_null_by_strategy", {std::move(values)},
                   {{"strategy", backward ? "backward" : "forward"}});
}

ExprPtr make_gathered(ExprPtr values, ExprPtr indices) {
  return make_expr("gather", {std::move(values), std::move(indices)}, {{"null_on_oob", true}});
}

}  // namespace frazil
