#include "frazil/function/piecewise.h"

#include "frazil/column/gather.h"

namespace frazil {

Binding in_pieces(Binding binding, Piecewise piecewise) {
  std::get<WholeSegment>(binding.implementation).piecewise =
      std::make_shared<Piecewise>(std::move(piecewise));
  return binding;
}

Binding resuming_from_last(Binding binding, bool backward) {
  const auto resume = [whole = std::get<WholeSegment>(binding.implementation).kernel, backward,
                       last = Column()](std::span<const Column> piece) mutable {
    const size_t rows = piece[0].size();
    const Column values = !last
                              ? piece[0]
                              : concat_columns(last.type(), backward ? std::array{piece[0], last}
                                                                     : std::array{last, piece[0]});
    Vector<uint32_t> offsets(2, 0);
    offsets[1] = static_cast<uint32_t>(values.size());
    const Segmented input{values, std::move(offsets)};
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

}  // namespace frazil
