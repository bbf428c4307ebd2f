// Parts of strings that a pattern or a separator marks: extract, replace and split.
#include <bit>

#include "frazil/function/text/strings.h"

namespace frazil {
namespace {

// No pattern that compiles has this many groups.
constexpr int64_t kMostGroups = 1 << 16;

Binding bind_extract(const Call& call) {
  const auto index = call.options.get<int64_t>("group_index");
  if (index < 0) fail<ArgumentError>("`group_index` must not be negative, but is {}", index);
  const auto kernel = [index](Columns columns, Patterns& patterns) {
    const TextRows texts(columns[0]);
    const TextRows wanted(columns[1]);
    const Bitmap valid = joint_validity(columns);
    PartWriter parts(columns[0]);
    std::vector<std::string_view> groups(std::min(index, kMostGroups) + 1);
    for (size_t row = 0; row < columns[0].size(); ++row) {
      const bool found =
          (!valid || valid[row]) && patterns[wanted[row]]->find(texts[row], 0, groups);
      parts.add(row, found ? groups.back() : std::string_view());
    }
    return parts.finish();
  };
  return with_patterns(call, String, text_casts(call, {String}), kernel);
}

Binding bind_extract_all(const Call& call) {
  const auto index = call.options.get_if_declared<int64_t>("group_index");
  if (index < 0) fail<ArgumentError>("the group must not be negative, but is {}", index);
  const auto kernel = [index](Columns columns, Patterns& patterns) {
    const TextRows texts(columns[0]);
    const TextRows wanted(columns[1]);
    std::vector<std::string_view> groups(std::min(index, kMostGroups) + 1);
    return split_strings(columns, [&](size_t row, PartWriter& parts) {
      patterns[wanted[row]]->for_each_match(texts[row], groups, [&] {
        parts.add(row, groups.back());
        return true;
      });
    });
  };
  return with_patterns(call, List(String), text_casts(call, {String}), kernel);
}

// A struct of strings, where `fill(row, parts)` sets the fields of a row that is valid.
Column fill_fields(Columns columns, const DataType& type, const Bitmap& validity,
                   const std::function<void(size_t, std::span<std::string_view>)>& fill) {
  const Bitmap valid = joint_validity(columns);
  std::vector<PartWriter> writers;
  std::vector<std::string_view> parts(type.fields().size());
  for (size_t i = 0; i < parts.size(); ++i) writers.emplace_back(columns[0]);
  for (size_t row = 0; row < columns[0].size(); ++row) {
    std::ranges::fill(parts, std::string_view());
    if (!valid || valid[row]) fill(row, parts);
    for (size_t i = 0; i < parts.size(); ++i) writers[i].add(row, parts[i]);
  }
  std::vector<Column> fields;
  fields.reserve(writers.size());
  for (PartWriter& writer : writers) fields.push_back(writer.finish());
  return Column::of_structs(type, columns[0].size(), std::move(fields), validity);
}

Binding bind_extract_groups(const Call& call) {
  const auto casts = text_casts(call, {String});
  if (!call.arguments[1].literal) call.refuse();
  std::vector<Field> fields;
  for (const std::string& name : Regex(call.arguments[1].literal->as_string()).group_names()) {
    fields.push_back({name.empty() ? std::to_string(fields.size() + 1) : name, String});
  }
  const DataType type = Struct(std::move(fields));
  return with_patterns(call, type, casts, [type](Columns columns, Patterns& patterns) {
    const TextRows texts(columns[0]);
    const TextRows wanted(columns[1]);
    std::vector<std::string_view> groups(type.fields().size() + 1);
    return fill_fields(columns, type, joint_validity(columns), [&](size_t row, auto parts) {
      if (patterns[wanted[row]]->find(texts[row], 0, groups)) {
        std::copy(groups.begin() + 1, groups.end(), parts.begin());
      }
    });
  });
}

Binding bind_replace(const Call& call) {
  const bool literal = call.options.get<bool>("literal");
  const int64_t most = call.name == "str.replace" ? call.options.get<int64_t>("n") : -1;
  const auto kernel = [=](Columns columns, Patterns& patterns) {
    const TextRows texts(columns[0]);
    const TextRows wanted(columns[1]);
    const TextRows values(columns[2]);
    std::vector<std::string_view> groups;
    return write_strings(columns.first(2), String, [&](size_t row, std::string& out) {
      const std::string_view text = texts[row];
      const Regex& regex = *patterns[wanted[row]];
      const bool expands = !literal && values[row].find('$') != std::string_view::npos;
      groups.resize(expands ? regex.group_names().size() + 1 : 1);
      const char* copied = text.begin();
      int64_t count = 0;
      regex.for_each_match(text, groups, [&] {
        if (count == most || !columns[2].is_valid(row)) return false;
        out.append(copied, groups[0].begin());
        copied = groups[0].end();
        expands ? regex.expand(values[row], groups, out) : void(out += values[row]);
        return ++count != most;
      });
      out.append(copied, text.end());
      return true;
    });
  };
  return with_patterns(call, String, text_casts(call, {String, String}), kernel);
}

// Calls `visit(position)` wherever the text has that byte, until it returns false. It tests eight
// at a time, since fields are mostly too short for a call to memchr.
template <typename Visit>
void for_each_byte(std::string_view text, char byte, const Visit& visit) {
  constexpr uint64_t kLowBits = 0x7f7f7f7f7f7f7f7f;
  const uint64_t wanted = uint64_t{0x0101010101010101} * static_cast<uint8_t>(byte);
  for (size_t at = 0; at < text.size() && text.size() >= 8; at += 8) {
    const size_t first = std::min(at, text.size() - 8);
    const uint64_t word = load<uint64_t>(text.data() + first) ^ wanted;
    uint64_t hits = ~(((word & kLowBits) + kLowBits) | word | kLowBits) >> (8 * (at - first));
    for (; hits != 0; hits &= hits - 1) {
      if (!visit(at + std::countr_zero(hits) / 8)) return;
    }
  }
  for (size_t at = 0; at < text.size() && text.size() < 8; ++at) {
    if (text[at] == byte && !visit(at)) return;
  }
}

// Calls `add(part)` for each part of `text`, of which the part number `most` is all that is left.
template <typename Add>
void for_each_part(std::string_view text, const Regex& separator, bool inclusive, size_t most,
                   const Add& add) {
  const std::string_view literal = separator.required_literal();
  // An empty separator falls between characters only.
  const bool by_character = separator.is_literal() && literal.empty();
  const char* start = text.begin();
  std::string_view match;
  size_t count = 1;
  const auto cut = [&] {
    if (by_character && (match.begin() == text.begin() || match.end() == text.end())) return true;
    if (count++ == most) return false;
    add(std::string_view(start, inclusive ? match.end() : match.begin()));
    start = match.end();
    return true;
  };
  if (literal.size() == 1 && separator.is_literal()) {
    for_each_byte(text, literal[0], [&](size_t at) {
      match = {text.data() + at, 1};
      return cut();
    });
  } else {
    separator.for_each_match(text, {&match, 1}, cut);
  }
  if (start != text.end() || !(inclusive || by_character)) add(std::string_view(start, text.end()));
}

Binding bind_split(const Call& call) {
  const bool inclusive = call.options.get_if_declared<bool>("inclusive");
  const auto kernel = [inclusive](Columns columns, Patterns& patterns) {
    const TextRows texts(columns[0]);
    const TextRows separators(columns[1]);
    Vector<uint8_t> is_split(columns[0].size(), 0);
    const Column lists = split_strings(columns, [&](size_t row, PartWriter& parts) {
      const Regex* separator = patterns[separators[row]];
      if (separator == nullptr) return;
      is_split[row] = 1;
      for_each_part(texts[row], *separator, inclusive, SIZE_MAX,
                    [&](std::string_view part) { parts.add(row, part); });
    });
    if (std::ranges::count(is_split, 0) == 0) return lists;
    return lists.keep_valid(
        Bitmap::from_test(lists.size(), [&](size_t row) { return is_split[row]; }));
  };
  return with_patterns(call, List(String), text_casts(call, {String}), kernel);
}

Binding bind_split_into_fields(const Call& call) {
  constexpr int64_t kMostFields = 1 << 16;
  const bool keeps_rest = call.name == "str.splitn";
  const auto count = call.options.get<int64_t>("n");
  if (count < 0 || count > kMostFields) {
    fail<ArgumentError>("`n` must be between 0 and {}, but is {}", kMostFields, count);
  }
  std::vector<Field> fields;
  for (int64_t i = 0; i < count + (keeps_rest ? 0 : 1); ++i) {
    fields.push_back({fmt::format("field_{}", i), String});
  }
  const DataType type = Struct(std::move(fields));
  const bool inclusive = call.options.get_if_declared<bool>("inclusive");
  const auto kernel = [=](Columns columns, Patterns& patterns) {
    const TextRows texts(columns[0]);
    const TextRows separators(columns[1]);
    return fill_fields(columns, type, {}, [&](size_t row, auto parts) {
      size_t filled = 0;
      for_each_part(texts[row], *patterns[separators[row]], inclusive,
                    parts.size() + (keeps_rest ? 0 : 1), [&](std::string_view part) {
                      if (filled < parts.size()) parts[filled++] = part;
                    });
    });
  };
  return with_patterns(call, type, text_casts(call, {String}), kernel);
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("str.extract", 2, bind_extract,
               {.options = {{"group_index", 1}}, .properties = kPropagatesNulls});
  registry.add("str.extract_all", 2, bind_extract_all, kPropagatesNulls);
  registry.add("str.extract_all_of_group", 2, bind_extract_all,
               {.options = {{"group_index", 1}}, .properties = kPropagatesNulls | kInternal});
  registry.add("str.extract_groups", 2, bind_extract_groups);
  registry.add("str.replace", 3, bind_replace, {.options = {{"literal", false}, {"n", 1}}});
  registry.add("str.replace_all", 3, bind_replace, {.options = {{"literal", false}}});
  registry.add("str.split", 2, bind_split,
               {.options = {{"inclusive", false}, {"literal", true}, {"strict", true}},
                .properties = kPropagatesNulls});
  registry.add("str.split_exact", 2, bind_split_into_fields,
               {.options = {required("n", OptionKind::Integer), {"inclusive", false}}});
  registry.add("str.splitn", 2, bind_split_into_fields,
               {.options = {required("n", OptionKind::Integer)}});
});

}  // namespace
}  // namespace frazil
