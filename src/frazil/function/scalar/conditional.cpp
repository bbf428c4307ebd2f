// Functions that pick one of their arguments for each row: when, coalesce and fill_null.
#include "frazil/column/gather.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

// Absent bitmaps are all set.
Bitmap choose_bits(const Bitmap& mask, const Bitmap& if_set, const Bitmap& if_clear, size_t rows) {
  if (!if_set && !if_clear) return {};
  return Bitmap::from_words(rows, [&](size_t w) {
    const uint64_t word = mask.word(w);
    return (if_set ? word & if_set.word(w) : word) | (if_clear ? ~word & if_clear.word(w) : ~word);
  });
}

// One byte for each bit, which is zero where the bit is clear.
std::array<uint8_t, 64> spread_to_bytes(uint64_t word) {
  std::array<uint8_t, 64> bytes;
  for (size_t i = 0; i < 64; i += 8) {
    store(&bytes[i], (((word >> i) & 0xff) * 0x0101010101010101) & 0x8040201008040201);
  }
  return bytes;
}

template <typename T>
Buffer choose_values(const Bitmap& mask, const Column& if_set, const Column& if_clear) {
  const size_t rows = if_set.size();
  const Blocks<T> first(if_set);
  const Blocks<T> second(if_clear);
  Vector<T> result(rows);
  vectorized([&, rows, values = result.data()] {
    for (size_t w = 0; w * 64 < rows; ++w) {
      const auto picks = spread_to_bytes(mask.word(w));
      const T* set = first[w];
      const T* clear = second[w];
      T* out = values + w * 64;
      const size_t count = std::min<size_t>(64, rows - w * 64);
#pragma GCC ivdep
      for (size_t i = 0; i < count; ++i) {
        const auto pick = static_cast<T>(-static_cast<T>(picks[i] != 0));
        out[i] = static_cast<T>((set[i] & pick) | (clear[i] & ~pick));
      }
    }
  });
  return result.release();
}

// The heaps of both sides, where those of `if_clear` come last and its `views` are renumbered.
std::shared_ptr<const Heaps> join_heaps(const Bitmap& mask, const Column& if_set,
                                        const Column& if_clear, std::span<View> views) {
  const auto& first = stored(if_set).heaps();
  const auto& second = stored(if_clear).heaps();
  if (!first || !second || first == second) return first ? first : second;
  auto heaps = std::make_shared<Heaps>(*first);
  heaps->insert(heaps->end(), second->begin(), second->end());
  for (size_t row = 0; row < views.size(); ++row) {
    if (!mask[row] && !views[row].is_inline()) views[row].heap += first->size();
  }
  return heaps;
}

Column choose_nested(const Bitmap& mask, const Column& if_set, const Column& if_clear) {
  const auto second = static_cast<uint32_t>(stored(if_set).size());
  Vector<uint32_t> rows(if_set.size());
  for (uint32_t row = 0; row < rows.size(); ++row) {
    const bool is_flat = (mask[row] ? if_set : if_clear).is_flat();
    rows[row] = (mask[row] ? 0 : second) + (is_flat ? row : 0);
  }
  const std::array pieces = {stored(if_set), stored(if_clear)};
  return gather(concat_columns(if_set.type(), pieces), std::move(rows));
}

}  // namespace

Column choose(const Bitmap& mask, const Column& if_set, const Column& if_clear) {
  const size_t rows = if_set.size();
  const DataType& type = if_set.type();
  const size_t set_count = mask ? mask.count_set(rows) : rows;
  if (set_count == rows || type.is_null()) return if_set;
  if (set_count == 0) return if_clear;
  if (type.is_nested()) return choose_nested(mask, if_set, if_clear);
  const Bitmap validity = choose_bits(mask, if_set.row_validity(), if_clear.row_validity(), rows);
  if (type == Boolean) {
    return Column::of_bits(rows, choose_bits(mask, row_bits(if_set), row_bits(if_clear), rows),
                           validity);
  }
  const Buffer values = dispatch_width(
      type.width(), [&]<typename T>(T) { return choose_values<T>(mask, if_set, if_clear); });
  if (type.storage() != Storage::View) return Column::of_values(type, values, validity);
  return Column::of_views(type, values,
                          join_heaps(mask, if_set, if_clear, {values.as<View>(), rows}), validity,
                          /*sparse_heaps=*/true);
}

namespace {

Column when(Columns columns) {
  Column result = columns.back();
  for (size_t end = columns.size() - 1; end > 0; end -= 2) {
    result = choose(true_bits(columns[end - 2]), columns[end - 1], result);
  }
  return result;
}

Binding bind_when(const Call& call) {
  const size_t count = call.arguments.size();
  if (count % 2 == 0) call.refuse();
  const auto is_condition = [&](size_t i) { return i % 2 == 0 && i + 1 < count; };
  std::vector<Argument> values;
  for (size_t i = 0; i < count; ++i) {
    if (!is_condition(i)) {
      values.push_back(call.arguments[i]);
    } else if (call.type(i) != Boolean && !call.type(i).is_null()) {
      fail<SchemaError>("invalid condition of `when`: expected `Boolean`, got `{}` for '{}'",
                        call.type(i).short_name(), call.arguments[i].name);
    }
  }
  Binding binding{
      .type = common_type(call, values), .implementation = when, .name = values[0].name};
  for (size_t i = 0; i < count; ++i)
    binding.casts.push_back(is_condition(i) ? Boolean : binding.type);
  return binding;
}

Column coalesce(Columns columns) {
  Column result = columns[0];
  for (const Column& next : columns.subspan(1))
    result = choose(result.row_validity(), result, next);
  return result;
}

Binding bind_coalesce(const Call& call) {
  const DataType type = common_type(call, call.arguments);
  return {type, coalesce, std::vector<DataType>(call.arguments.size(), type)};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("when", {3, Arity::kUnlimited}, bind_when,
               {.properties = kPassesValuesOn, .id = FunctionId::When});
  registry.add("coalesce", Arity::variadic(), bind_coalesce, kPassesValuesOn);
  registry.add(
      "fill_null", 2,
      [](const Call& call) {
        refuse_ambiguous_numbers(call);
        return bind_coalesce(call);
      },
      kPassesValuesOn);
});

}  // namespace
}  // namespace frazil
