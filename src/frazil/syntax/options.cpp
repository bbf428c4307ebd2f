#include "frazil/syntax/options.h"

#include <algorithm>
#include <bit>

#include "frazil/base/check.h"
#include "frazil/base/hash.h"
#include "frazil/column/format_value.h"
#include "frazil/column/row_bytes.h"
#include "frazil/syntax/expr_node.h"

namespace frazil {
namespace {

template <typename T>
T read(std::string_view name, const Option& option) {
  if (const auto* value = std::get_if<T>(&option.value())) return *value;
  if constexpr (std::is_same_v<T, double>) {
    if (const auto* whole = std::get_if<int64_t>(&option.value())) return static_cast<T>(*whole);
  }
  fail<ArgumentError>("{} is not a valid value for `{}`", option.to_string(), name);
}

}  // namespace

size_t Option::hash() const {
  const auto of = []<typename T>(const T& value) -> size_t {
    if constexpr (std::is_same_v<T, List>) {
      size_t hash = value.size();
      for (const Option& item : value) hash = hash_combine(hash, item.hash());
      return hash;
    } else if constexpr (std::is_same_v<T, Column>) {
      return fingerprint(value);
    } else if constexpr (std::is_same_v<T, DataType>) {
      return value.hash();
    } else if constexpr (std::is_same_v<T, ExprPtr>) {
      return value->hash;
    } else {
      return std::hash<T>{}(value);
    }
  };
  return std::visit(of, value_);
}

bool Option::operator==(const Option& other) const {
  const auto equals = [&]<typename T>(const T& own) {
    const T& theirs = std::get<T>(other.value_);
    if constexpr (std::is_same_v<T, Column>) {
      return identical(own, theirs);
    } else if constexpr (std::is_same_v<T, ExprPtr>) {
      return same_expression(own, theirs);
    } else if constexpr (std::is_same_v<T, double>) {
      return std::bit_cast<uint64_t>(own) == std::bit_cast<uint64_t>(theirs);
    } else {
      return own == theirs;
    }
  };
  return value_.index() == other.value_.index() && std::visit(equals, value_);
}

std::string Option::to_string() const {
  const auto text = []<typename T>(const T& value) -> std::string {
    if constexpr (std::is_same_v<T, std::monostate>) {
      return "None";
    } else if constexpr (std::is_same_v<T, List>) {
      std::string items;
      for (const Option& item : value) items += (items.empty() ? "" : ", ") + item.to_string();
      return "[" + items + "]";
    } else if constexpr (std::is_same_v<T, Column>) {
      return value.size() == 1 ? format_value(value, 0) : fmt::format("<{} values>", value.size());
    } else if constexpr (std::is_same_v<T, DataType>) {
      return value.to_string();
    } else if constexpr (std::is_same_v<T, ExprPtr>) {
      return frazil::to_string(value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      return '"' + value + '"';
    } else if constexpr (std::is_arithmetic_v<T>) {
      return fmt::format("{}", value);
    } else {
      return "<function>";
    }
  };
  return std::visit(text, value_);
}

Options::Options(std::initializer_list<Entry> entries) {
  for (const auto& [name, value] : entries) set(name, value);
}

void Options::set(std::string name, Option value) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.first == name; });
  if (value.is_none()) return;
  const auto position = std::ranges::lower_bound(entries_, name, {}, &Entry::first);
  entries_.emplace(position, std::move(name), std::move(value));
}

const Option* Options::find(std::string_view name) const {
  const auto found = std::ranges::find(entries_, name, &Entry::first);
  return found == entries_.end() ? nullptr : &found->second;
}

template <typename T>
T Options::get(std::string_view name) const {
  const Option* option = find(name);
  if (option == nullptr) fail<ArgumentError>("`{}` is required", name);
  return read<T>(name, *option);
}

template <typename T>
std::vector<T> Options::list(std::string_view name) const {
  const Option* option = find(name);
  if (option == nullptr) return {};
  const auto* items = std::get_if<Option::List>(&option->value());
  if (items == nullptr) return {read<T>(name, *option)};
  std::vector<T> values;
  values.reserve(items->size());
  for (const Option& item : *items) values.push_back(read<T>(name, item));
  return values;
}

size_t Options::choice(std::string_view name,
                       std::initializer_list<std::string_view> choices) const {
  if (!has(name)) return 0;
  const auto text = get<std::string>(name);
  const auto* found = std::ranges::find(choices, text);
  if (found != choices.end()) return static_cast<size_t>(found - choices.begin());
  std::string valid;
  for (const auto choice : choices)
    valid += fmt::format("{}'{}'", valid.empty() ? "" : ", ", choice);
  fail<ArgumentError>("`{}` must be one of {}, not '{}'", name, valid, text);
}

size_t Options::hash() const {
  size_t hash = 0;
  for (const auto& [name, value] : entries_) {
    hash = hash_combine(hash ^ hash_bytes(name), value.hash());
  }
  return hash;
}

std::string Options::to_string() const {
  std::string text;
  for (const auto& [name, value] : entries_) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", name, value.to_string());
  }
  return text;
}

#define FRAZIL_READABLE_OPTION(T)                     \
  template T Options::get<T>(std::string_view) const; \
  template std::vector<T> Options::list<T>(std::string_view) const
FRAZIL_READABLE_OPTION(bool);
FRAZIL_READABLE_OPTION(int64_t);
FRAZIL_READABLE_OPTION(double);
FRAZIL_READABLE_OPTION(std::string);
FRAZIL_READABLE_OPTION(DataType);
FRAZIL_READABLE_OPTION(Column);
FRAZIL_READABLE_OPTION(ExprPtr);
FRAZIL_READABLE_OPTION(std::shared_ptr<const Callback>);

}  // namespace frazil
