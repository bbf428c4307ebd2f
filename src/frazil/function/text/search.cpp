// Looking for a literal or a pattern: contains, starts_with, ends_with, find, count_matches.
#include "frazil/function/text/strings.h"
#include "frazil/platform/text_search.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

// Strings at most this far apart in a heap are searched as one: a page's length prefixes fit.
constexpr size_t kWidestGap = 32;

// Calls `visit(row)` for each long string that holds `literal`. One search runs across neighbours
// in a heap, since a loop for each string would end in a mispredicted branch.
template <typename Visit>
void find_in_heaps(const Column& column, std::string_view literal, const Visit& visit) {
  const View* views = column.views();
  const auto end_of = [&](size_t row) { return size_t{views[row].offset} + views[row].size; };
  for (size_t row = 0, stop = 0; row < column.size(); row = stop) {
    stop = row + 1;
    if (views[row].is_inline()) continue;
    const uint32_t heap = views[row].heap;
    size_t end = end_of(row);
    for (; stop < column.size(); ++stop) {
      if (views[stop].is_inline()) continue;
      if (views[stop].heap != heap || views[stop].offset - end > kWidestGap) break;
      end = end_of(stop);
    }
    const std::string_view run(column.heap_data()[heap].as<char>(), end);
    for (size_t at = views[row].offset; (at = find_literal(run, literal, at)) < end;) {
      while (views[row].is_inline() || end_of(row) < at + literal.size()) ++row;
      if (at >= views[row].offset) {
        visit(row);
        at = end_of(row);
      } else {
        at = views[row].offset;
      }
    }
  }
}

Column contains_one_pattern(const Column& column, const Regex& regex) {
  const std::string_view literal = regex.required_literal();
  if (literal.empty()) {
    return test_rows({&column, 1},
                     [&](size_t row) { return regex.contains(column.string_at(row)); });
  }
  Vector<uint64_t> words(divide_up(column.size(), 64), 0);
  const auto check = [&](size_t row, bool is_certain) {
    const bool found = is_certain || regex.contains(column.string_at(row));
    words[row / 64] |= static_cast<uint64_t>(found) << (row % 64);
  };
  for (size_t row = 0; row < column.size(); ++row) {
    const View& view = column.views()[row];
    if (view.is_inline() && view.size >= literal.size()) check(row, false);
  }
  find_in_heaps(column, literal, [&](size_t row) { check(row, regex.is_literal()); });
  return Column::of_bits(column.size(), Bitmap(words.release()), column.validity());
}

Column contains(Columns columns, Patterns& patterns) {
  const TextRows texts(columns[0]);
  const TextRows wanted(columns[1]);
  if (columns[1].is_constant() && !columns[1].may_have_nulls()) {
    if (const Regex* regex = patterns[wanted[0]]) return contains_one_pattern(columns[0], *regex);
  }
  if (patterns.is_literal()) {
    return test_rows(columns, [&](size_t row) {
      return find_literal(texts[row], wanted[row], 0) != std::string_view::npos;
    });
  }
  const size_t rows = columns[0].size();
  const Bitmap valid = joint_validity(columns);
  BitmapBuilder found;
  const Bitmap validity = Bitmap::from_test(rows, [&](size_t row) {
    const Regex* regex = !valid || valid[row] ? patterns[wanted[row]] : nullptr;
    found.push_back(regex != nullptr && regex->contains(texts[row]));
    return regex != nullptr;
  });
  return Column::of_bits(rows, found.finish(), validity);
}

Column starts_with(Columns columns) {
  const TextRows texts(columns[0]);
  const TextRows prefixes(columns[1]);
  if (!columns[1].is_constant()) {
    return test_rows(columns, [&](size_t row) { return texts[row].starts_with(prefixes[row]); });
  }
  // The view's own four bytes decide for nearly every row.
  const View prefix = prefixes.view(0);
  const auto mask = static_cast<uint32_t>(low_bits(8 * std::min<size_t>(prefix.size, 4)));
  return test_rows(columns, [&, views = columns[0].views(), text = prefixes[0]](size_t row) {
    const bool may_match = ((views[row].prefix ^ prefix.prefix) & mask) == 0;
    if (prefix.size <= 4) return static_cast<bool>(may_match & (views[row].size >= prefix.size));
    return may_match && texts[row].starts_with(text);
  });
}

Column ends_with(Columns columns) {
  const TextRows texts(columns[0]);
  const TextRows suffixes(columns[1]);
  return test_rows(columns, [&](size_t row) {
    const std::string_view text = texts[row];
    const std::string_view suffix = suffixes[row];
    if (suffix.empty() || text.size() < suffix.size()) return suffix.empty();
    return text[text.size() - suffix.size()] == suffix[0] && text.ends_with(suffix);
  });
}

// `measure(regex, text, out)` returns false for null.
template <typename Measure>
Column measure_matches(Columns columns, Patterns& patterns, const Measure& measure) {
  const TextRows texts(columns[0]);
  const TextRows wanted(columns[1]);
  const Bitmap valid = joint_validity(columns);
  return map_or_null<uint32_t>(columns, UInt32, [&](size_t row, uint32_t& out) {
    const Regex* regex = !valid || valid[row] ? patterns[wanted[row]] : nullptr;
    return regex != nullptr && measure(*regex, texts[row], out);
  });
}

Column find(Columns columns, Patterns& patterns) {
  const bool in_bytes = columns[0].type() == Binary;
  return measure_matches(
      columns, patterns, [=](const Regex& regex, std::string_view text, uint32_t& out) {
        std::string_view match;
        if (!regex.find(text, 0, {&match, 1})) return false;
        const std::string_view before(text.begin(), match.begin());
        out = static_cast<uint32_t>(in_bytes ? before.size() : count_code_points(before));
        return true;
      });
}

Column count_matches(Columns columns, Patterns& patterns) {
  return measure_matches(columns, patterns,
                         [](const Regex& regex, std::string_view text, uint32_t& out) {
                           std::string_view match;
                           regex.for_each_match(text, {&match, 1}, [&] { return ++out > 0; });
                           return true;
                         });
}

const FunctionFamily kFamily([](Registry& registry) {
  for (const DataType& text : {String, Binary}) {
    const std::string space = text == String ? "str." : "bin.";
    const Declaration search = {.options = text == String
                                               ? OptionSpecs{{"literal", false}, {"strict", true}}
                                               : OptionSpecs{},
                                .properties = kPropagatesNulls};
    registry.add(
        space + "contains", 2,
        [text](const Call& call) {
          return with_patterns(call, Boolean, text_casts(call, {text}), contains);
        },
        search);
    registry.add(
        space + "find", 2,
        [text](const Call& call) {
          return with_patterns(call, UInt32, text_casts(call, {text}), find);
        },
        search);
    registry.add(
        space + "starts_with", 2,
        [text](const Call& call) {
          return Binding{Boolean, starts_with, text_casts(call, {text})};
        },
        kPropagatesNulls);
    registry.add(
        space + "ends_with", 2,
        [text](const Call& call) { return Binding{Boolean, ends_with, text_casts(call, {text})}; },
        kPropagatesNulls);
  }
  registry.add("str.count_matches", 2,
               [](const Call& call) {
                 return with_patterns(call, UInt32, text_casts(call, {String}), count_matches);
               },
               {.options = {{"literal", false}}, .properties = kPropagatesNulls});
});

}  // namespace
}  // namespace frazil
