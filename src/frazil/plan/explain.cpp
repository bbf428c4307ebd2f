#include "frazil/plan/explain.h"

#include "frazil/base/check.h"

namespace frazil {
namespace {

// Keeps the text of a huge plan linear in its size.
constexpr size_t kMaxIndent = 60;
constexpr size_t kMaxListed = 24;

template <typename Items, typename Describe>
std::string listed(const Items& items, const Describe& describe_item) {
  std::string text;
  for (size_t i = 0; i < std::min(items.size(), kMaxListed); ++i) {
    text += (i > 0 ? ", " : "") + describe_item(items[i]);
  }
  if (items.size() > kMaxListed) text += fmt::format(", and {} more", items.size() - kMaxListed);
  return "[" + text + "]";
}

class Describer {
 public:
  explicit Describer(const Plan& plan) : plan_(plan) {}

  std::string operator()(const Scan& scan) const {
    std::string text = scan.shared != nullptr ? fmt::format("READ SHARED {}", scan.shared->number)
                                              : "SCAN " + scan.source->describe();
    text += " " + listed(scan.columns, [&](const Scan::Read& read) { return name(read.id); });
    if (scan.max_rows != SIZE_MAX) {
      text += fmt::format(" SLICE offset {}, length {}", scan.first_row, scan.max_rows);
    }
    if (!scan.filters.empty()) text += " WHERE " + expressions(scan.filters);
    if (!scan.key_filters.empty()) {
      text += " FILTERED BY JOIN ON " +
              listed(scan.key_filters, [&](const auto& filter) { return name(filter.column); });
    }
    return text;
  }
  std::string operator()(const Filter& filter) const {
    return "FILTER " + expressions(filter.predicates);
  }
  std::string operator()(const Check& check) const {
    std::vector<std::string> names;
    for_each_node(check.predicates, [&](const BoundPtr& node) {
      if (node->is_call(FunctionId::Check)) names.push_back(node->options.get<std::string>("name"));
      return !node->is_call(FunctionId::Check);
    });
    return "CHECK " + listed(names, std::identity());
  }
  std::string operator()(const Compute& compute) const {
    return "COMPUTE " + defined(compute.definitions);
  }
  std::string operator()(const Slice& slice) const {
    return fmt::format("SLICE offset {}{}", slice.offset,
                       slice.length < INT64_MAX ? fmt::format(", length {}", slice.length) : "");
  }
  std::string operator()(const RowIndex& index) const { return "ROW INDEX " + name(index.id); }
  std::string operator()(const RowOrder& /*order*/) const { return "NOTE ROW ORDER"; }
  std::string operator()(const Explode& explode) const {
    return "EXPLODE " + listed(explode.keys, [&](ColumnId key) { return name(key); });
  }
  std::string operator()(const CheckOrder& check) const {
    return "CHECK ORDER OF " + name(check.column) + by(check.keys);
  }
  std::string operator()(const Sort& sort) const {
    const std::string keys = listed(sort.keys, [&](const ColumnId& key) {
      return name(key) + (sort.orders[&key - sort.keys.data()].descending ? " descending" : "");
    });
    return (sort.limit == SIZE_MAX ? "SORT" : fmt::format("TOP {}", sort.limit)) + " BY " + keys;
  }
  std::string operator()(const Aggregate& aggregate) const {
    return "AGGREGATE " + defined(aggregate.definitions) + by(aggregate.keys);
  }
  std::string operator()(const Window& window) const {
    return "WINDOW " + defined(window.definitions) + by(window.keys);
  }
  std::string operator()(const WholeColumns& select) const {
    return "SELECT " + defined(select.definitions);
  }
  std::string operator()(const Join& join) const {
    static constexpr std::array kKinds = {"INNER", "LEFT", "RIGHT", "FULL",
                                          "SEMI",  "ANTI", "MARK",  "SINGLE"};
    const std::string ranges = listed(join.inequalities, [&](const Inequality& test) {
      return fmt::format("{} {}{} {}", name(test.left), test.left_is_less ? '<' : '>',
                         test.is_strict ? "" : "=", name(test.right));
    });
    const bool is_cross =
        join.left_keys.empty() && join.kind == JoinKind::Inner && join.inequalities.empty();
    return fmt::format("{} JOIN{}{}, building {}{}",
                       is_cross ? "CROSS" : kKinds[static_cast<size_t>(join.kind)],
                       on(join.left_keys, join.right_keys),
                       !join.condition.empty()     ? " WHERE " + expressions(join.condition)
                       : join.inequalities.empty() ? ""
                                                   : " WHERE " + ranges,
                       join.builds_left ? "left" : "right", join.keeps_order ? ", in order" : "");
  }
  std::string operator()(const AsOfJoin& join) const {
    return "AS-OF JOIN" + on(join.left_keys, join.right_keys);
  }
  std::string operator()(const Results& /*results*/) const { return "RESULTS"; }
  std::string operator()(const Union& /*operation*/) const { return "UNION"; }
  std::string operator()(const Recursion& recursion) const {
    return recursion.is_distinct ? "RECURSIVE UNION" : "RECURSIVE UNION ALL";
  }
  std::string operator()(const Zip& /*operation*/) const { return "HORIZONTAL CONCAT"; }

 private:
  std::string name(ColumnId id) const { return plan_.field(id).name; }
  std::string by(std::span<const ColumnId> keys) const {
    return keys.empty() ? "" : " BY " + listed(keys, [&](ColumnId key) { return name(key); });
  }
  std::string on(std::span<const ColumnId> left, std::span<const ColumnId> right) const {
    if (left.empty()) return "";
    return " ON " + listed(left, [&](const ColumnId& key) {
             return name(key) + " = " + name(right[&key - left.data()]);
           });
  }
  static std::string expressions(std::span<const BoundPtr> values) {
    return listed(values, [](const BoundPtr& value) { return to_string(value); });
  }
  std::string defined(std::span<const Definition> definitions) const {
    return listed(definitions, [&](const Definition& definition) {
      return name(definition.id) + " = " + to_string(definition.value);
    });
  }

  const Plan& plan_;
};

}  // namespace

std::string explain_tree(const Plan& plan, const Node& root, size_t indent, const NodeNote& note) {
  std::string text;
  std::vector<std::pair<const Node*, size_t>> pending{{&root, indent}};
  while (!pending.empty()) {
    const auto [node, depth] = pending.back();
    pending.pop_back();
    text += std::string(2 * std::min(depth, kMaxIndent), ' ') + describe(plan, *node);
    if (note) {
      text += note(*node);
    } else if (node->estimated_rows > 0) {
      text += fmt::format("  ~{:.0f} rows", node->estimated_rows);
    }
    text += '\n';
    for (size_t i = node->inputs.size(); i-- > 0;) pending.emplace_back(node->inputs[i], depth + 1);
  }
  return text;
}

std::string describe(const Plan& plan, const Node& node) {
  return std::visit(Describer(plan), node.operation);
}

std::string explain(const Plan& plan, const NodeNote& note) {
  std::string text = explain_tree(plan, *plan.root, 0, note);
  for (size_t number = plan.shared_count(); number-- > 0;) {
    text += fmt::format("SHARED {}\n", number);
    text += explain_tree(plan, *plan.shared(number).root, 1, note);
  }
  text.pop_back();
  return text;
}

}  // namespace frazil
