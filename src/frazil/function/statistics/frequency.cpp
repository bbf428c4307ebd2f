// How often values occur: is_unique, is_first_distinct, unique_counts, value_counts, mode.
#include "frazil/algorithm/grouper.h"
#include "frazil/function/long_loops.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/segments.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

struct Occurrences {
  explicit Occurrences(const Segmented& input)
      : firsts(input.values.size()), counts(input.values.size(), 0) {
    Grouper grouper({&input.values.type(), 1});
    grouper.insert({&input.values, 1}, firsts.size(), firsts.data());
    Vector<uint32_t> first_of_value(grouper.size(), kNoId);
    for (size_t segment = 0; segment < input.count(); ++segment) {
      const uint32_t start = input.offsets[segment];
      long_range(start, input.offsets[segment + 1], [&](uint32_t row) {
        uint32_t& first = first_of_value[firsts[row]];
        if (first == kNoId || first < start) first = row;
        firsts[row] = first;
        ++counts[first];
      });
    }
  }

  Bitmap first_rows() const {
    return long_test(counts.size(), [&](size_t row) { return counts[row] > 0; });
  }

  Vector<uint32_t> firsts;  // The first row of the segment with each row's value.
  Vector<uint32_t> counts;  // Of the value, on that first row; zero on the others.
};

// In pieces, all these functions are made of "first_counts", which gives Occurrences::counts.
ExprPtr make_first_counts(ExprPtr values = make_argument(0)) {
  return make_expr("first_counts", {std::move(values)});
}

ExprPtr make_count_test(const char* comparison, uint32_t count, ExprPtr values = make_argument(0)) {
  return make_expr(comparison, {make_first_counts(std::move(values)), make_literal(count)});
}

ExprPtr make_is_last() {
  return make_expr("reverse", {make_count_test("gt", 0, make_expr("reverse", {make_argument(0)}))});
}

ExprPtr make_unique_counts() {
  return make_expr("filter", {make_first_counts(), make_count_test("gt", 0)});
}

ExprPtr make_modes() {
  const ExprPtr counts = make_first_counts();
  return make_expr("filter",
                   {make_argument(0), make_expr("eq", {counts, make_expr("max", {counts})})});
}

Binding bind_first_counts(const Call& /*call*/) {
  const auto kernel = [](Segments in) {
    return Column::of_values(UInt32, Occurrences(in[0]).counts.release());
  };
  return in_pieces(for_each_row(UInt32, kernel), {Piecewise::Basic::FirstCounts});
}

// `test(occurrences, row)` is called on the rows in order.
template <typename Test>
void add_test(Registry& registry, const char* name, bool reads_order, Test test,
              ExprPtr (*make_test)()) {
  registry.add(name, 1, [=](const Call&) {
    Binding binding = for_each_row(Boolean, [test](Segments in) {
      Occurrences found(in[0]);
      const size_t rows = found.firsts.size();
      return Column::of_bits(rows, long_test(rows, [&](size_t row) { return test(found, row); }));
    });
    binding.reads_order = reads_order;
    return restated(std::move(binding), make_test);
  });
}

Segmented unique_counts(Segments in) {
  Occurrences found(in[0]);
  const Bitmap kept = found.first_rows();
  return keep_rows({Column::of_values(UInt32, found.counts.release()), in[0].offsets}, kept);
}

Segmented mode(Segments in) {
  const Occurrences found(in[0]);
  RowPicker picker;
  for (size_t segment = 0; segment < in[0].count(); ++segment) {
    const size_t start = in[0].start(segment);
    const size_t end = in[0].start(segment + 1);
    const uint32_t* most = std::max_element(found.counts.data() + start, found.counts.data() + end);
    long_range(start, end, [&](size_t row) {
      if (found.counts[row] == *most) picker.pick(row);
    });
    picker.close_segment();
  }
  return picker.finish(in[0].values);
}

// The distinct values of both arguments, of which `keeps(in_first, in_second)` picks.
Binding bind_set_operation(const Call& call, bool (*keeps)(bool, bool)) {
  const auto type = supertype(call.arguments);
  if (!type) call.refuse();
  const auto kernel = [keeps](Segments in) {
    const Segmented both = append_segments(in[0], in[1]);
    const Occurrences found(both);
    Vector<uint8_t> in_second(found.firsts.size(), 0);
    RowPicker picker;
    for (size_t segment = 0; segment < both.count(); ++segment) {
      const size_t second = both.start(segment) + in[0].length(segment);
      const size_t end = both.start(segment + 1);
      for (size_t row = second; row < end; ++row) in_second[found.firsts[row]] = 1;
      for (size_t row = both.start(segment); row < end; ++row) {
        if (found.counts[row] > 0 && keeps(row < second, in_second[row] != 0)) picker.pick(row);
      }
      picker.close_segment();
    }
    return picker.finish(both.values);
  };
  return segmentwise(*type, ResultLength::Changed, kernel, {*type, *type});
}

Binding bind_value_counts(const Call& call) {
  const bool normalize = call.options.get<bool>("normalize");
  const auto name = call.options.get_or<std::string>("name", normalize ? "proportion" : "count");
  if (name == call.arguments[0].name) {
    fail<DuplicateError>("`value_counts` would have two fields named '{}': set `name`", name);
  }
  const ExprPtr values = make_argument(0);
  // Both fields come from one count of the values.
  ExprPtr counts = make_unique_counts();
  const ExprPtr distinct = make_expr("filter", {values, make_count_test("gt", 0)});
  if (normalize) counts = make_expr("truediv", {counts, make_expr("len", {values})});
  const ExprPtr table = make_expr("struct", {distinct, counts},
                                  {{"names", std::vector{call.arguments[0].name, name}}});
  if (!call.options.get<bool>("sort")) return rewrite(table);
  return rewrite(make_expr("sort_by", {table, counts}, {{"descending", true}}));
}

const FunctionFamily kFamily([](Registry& registry) {
  add_test(
      registry, "is_unique", false,
      [](Occurrences& found, size_t row) { return found.counts[row] == 1; },
      [] { return make_count_test("eq", 1); });
  add_test(
      registry, "is_duplicated", false,
      [](Occurrences& found, size_t row) { return found.counts[row] != 1; },
      [] { return make_count_test("ne", 1); });
  add_test(
      registry, "is_first_distinct", true,
      [](Occurrences& found, size_t row) { return found.firsts[row] == row; },
      [] { return make_count_test("gt", 0); });
  add_test(
      registry, "is_last_distinct", true,
      [](Occurrences& found, size_t row) { return --found.counts[found.firsts[row]] == 0; },
      make_is_last);
  registry.add("first_counts", 1, bind_first_counts, kInternal);
  registry.add("arg_unique", 1, [](const Call&) {
    return rewrite(make_expr("arg_true", {make_expr("is_first_distinct", {make_argument(0)})}));
  });
  registry.add("unique_counts", 1, [](const Call&) {
    return restated(segmentwise(UInt32, ResultLength::Changed, unique_counts), make_unique_counts);
  });
  registry.add("mode", 1, [](const Call& call) {
    return restated(segmentwise(call.type(), ResultLength::Changed, mode), make_modes);
  });
  registry.add("value_counts", 1, bind_value_counts,
               {.options = {{"sort", false}, {"name", OptionKind::Text}, {"normalize", false}}});
  const auto add_set = [&](const char* name, bool (*keeps)(bool, bool)) {
    registry.add(
        name, 2, [keeps](const Call& call) { return bind_set_operation(call, keeps); }, kInternal);
  };
  add_set("set_union", [](bool, bool) { return true; });
  add_set("set_intersection", [](bool first, bool second) { return first && second; });
  add_set("set_difference", [](bool first, bool second) { return first && !second; });
  add_set("set_symmetric_difference", [](bool first, bool second) { return first != second; });
});

}  // namespace
}  // namespace frazil
