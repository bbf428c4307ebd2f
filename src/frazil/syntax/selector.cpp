#include "frazil/syntax/selector.h"

#include <algorithm>
#include <unordered_set>

#include "frazil/base/check.h"
#include "frazil/base/tree.h"
#include "frazil/column/extension.h"
#include "frazil/text/regex.h"

namespace frazil {
namespace {

using Positions = std::vector<size_t>;

bool is_pattern(std::string_view name) { return name.starts_with('^') && name.ends_with('$'); }

bool has_parameters(const DataType& type, const Options& options) {
  const auto allows = [&](const char* option, std::string_view value, bool is_any = false) {
    return !options.has(option) ||
           std::ranges::any_of(options.list<std::string>(option), [&](const std::string& allowed) {
             return allowed == value || (is_any && allowed == "*");
           });
  };
  constexpr std::string_view kUnits[] = {"ms", "us", "ns"};
  if (!allows("time_units", kUnits[static_cast<size_t>(type.time_unit())]) ||
      !allows("time_zones", type.time_zone(), !type.time_zone().empty()) ||
      (options.has("width") &&
       static_cast<size_t>(options.get<int64_t>("width")) != type.array_size())) {
    return false;
  }
  if (!options.has("inner")) return true;
  Schema elements;
  elements.add({"", type.inner()});
  return !select_columns(options.get<ExprPtr>("inner"), elements).empty();
}

// The zone "*" stands for any.
bool is_matched_by(const DataType& type, const DataType& wanted) {
  if (wanted.time_zone() != "*") return type == wanted;
  return !type.time_zone().empty() && type.time_unit() == wanted.time_unit();
}

class Matcher {
 public:
  Matcher(const Schema& schema, std::span<const std::string> hidden)
      : schema_(schema), hidden_(hidden) {}

  // `strict` is off for what is only subtracted or intersected, where a missing name does no harm.
  Positions match(const ExprNode& node, const std::vector<Positions>& arguments,
                  bool strict) const {
    const Options& options = node.options;
    strict = strict && options.get<bool>("strict", true);
    if (node.name == "col") return by_name(options.get<std::string>("name"), strict);
    if (node.name != "selector") {
      fail<InvalidOperationError>("expected column names or selectors, not `{}`", node.name);
    }
    enum Kind : uint8_t { All, Names, Types, Indices, Union, Intersection, Difference };
    const auto kind = static_cast<Kind>(options.choice(
        "kind", {"all", "names", "dtypes", "indices", "union", "intersection", "difference"}));
    if (kind == All) return where([](const Field&) { return true; });
    if (kind == Names)
      return by_names(options.list<std::string>("names"), strict,
                      options.get<bool>("exact", false));
    if (kind == Indices) return by_indices(options.list<int64_t>("indices"), strict);
    if (kind == Types) {
      const auto types = options.list<DataType>("dtypes");
      const auto ids = options.list<int64_t>("type_ids");
      return where([&](const Field& field) {
        const auto is_it = [&](const DataType& type) { return is_matched_by(field.type, type); };
        return std::ranges::any_of(types, is_it) ||
               (std::ranges::count(ids, class_of(field.type)) > 0 &&
                has_parameters(field.type, options));
      });
    }
    FRAZIL_CHECK(arguments.size() == 2);
    Positions result = arguments[0];
    const std::unordered_set<size_t> other(arguments[1].begin(), arguments[1].end());
    std::erase_if(result, [&](size_t i) { return other.contains(i) != (kind == Intersection); });
    if (kind == Union) result.insert(result.end(), other.begin(), other.end());
    std::ranges::sort(result);
    return result;
  }

 private:
  template <typename Test>
  Positions where(const Test& test) const {
    Positions positions;
    for (size_t i = 0; i < schema_.size(); ++i) {
      if (test(schema_[i]) && std::ranges::count(hidden_, schema_[i].name) == 0) {
        positions.push_back(i);
      }
    }
    return positions;
  }

  Positions by_name(const std::string& name, bool strict) const {
    if (!strict && !schema_.find(name)) return {};
    return {schema_.index_of(name)};
  }

  Positions by_names(const std::vector<std::string>& names, bool strict, bool is_exact) const {
    Positions positions;
    std::unordered_set<size_t> seen;
    for (const std::string& name : names) {
      Positions found;
      if (!is_exact && (name == "*" || is_pattern(name))) {
        const Regex pattern(name == "*" ? "" : name);
        found = where([&](const Field& field) { return pattern.contains(field.name); });
      } else {
        found = by_name(name, strict);
      }
      for (const size_t position : found) {
        if (seen.insert(position).second) positions.push_back(position);
      }
    }
    return positions;
  }

  Positions by_indices(const std::vector<int64_t>& indices, bool strict) const {
    Positions positions;
    const auto width = static_cast<int64_t>(schema_.size());
    for (const int64_t index : indices) {
      if (index >= -width && index < width) {
        positions.push_back(static_cast<size_t>(index < 0 ? index + width : index));
      } else if (strict) {
        fail<ColumnNotFoundError>("there is no column {} in a frame of {} columns", index, width);
      }
    }
    return positions;
  }

  const Schema& schema_;
  std::span<const std::string> hidden_;
};

}  // namespace

bool is_typed_selector(const ExprNode& node) {
  if (node.name != "selector") return false;
  const auto kind = node.options.get<std::string>("kind");
  return kind == "fields" || kind == "piped";
}

ExprPtr make_columns(const std::vector<std::string>& names) {
  if (names.size() == 1 && names[0] != "*" && !is_pattern(names[0])) return make_column(names[0]);
  return make_expr("selector", {}, {{"kind", "names"}, {"names", names}});
}

std::vector<size_t> select_columns(const ExprPtr& selector, const Schema& schema,
                                   std::span<const std::string> hidden, bool strict) {
  const Matcher matcher(schema, hidden);
  // Columns must exist where that was asked for, and in the chain of first arguments.
  std::unordered_set<const ExprNode*> supplying;
  for (const ExprNode* node = selector.get(); strict; node = node->arguments[0].get()) {
    supplying.insert(node);
    if (node->arguments.empty()) break;
  }
  return fold_tree<Positions>(
      selector, arguments_of, [&](const ExprPtr& node, const std::vector<Positions>& arguments) {
        const bool is_required =
            strict && (supplying.contains(&*node) || node->options.has("strict"));
        return matcher.match(*node, arguments, is_required);
      });
}

}  // namespace frazil
