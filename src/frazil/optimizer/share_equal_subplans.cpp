// Finds aggregates that compute the same from the same, and runs each once as a shared plan. SQL
// has these where a query repeats a subquery, and a frame's query where a function builds it twice.
//
// It runs after filters have moved, so that two copies are equal only if both need all their rows.
#include <map>

#include "frazil/base/hash.h"
#include "frazil/optimizer/optimizer.h"
#include "frazil/plan/subtree.h"

namespace frazil {
namespace {

// A tree is compared with this many earlier ones of its shape.
constexpr size_t kMaxComparisons = 16;
constexpr size_t kMaxNodes = 1000;

// Equal trees have equal shapes. Zero for a tree that must not be shared.
size_t shape_of(const Node& node, std::span<const size_t> inputs) {
  const auto* scan = node.as<Scan>();
  if (scan != nullptr && scan->round_of) return 0;
  if (scan == nullptr && node.as<Filter>() == nullptr && node.as<Compute>() == nullptr &&
      node.as<Aggregate>() == nullptr && node.as<Join>() == nullptr && node.as<Union>() == nullptr)
    return 0;
  size_t shape = hash_word(node.operation.index());
  if (scan != nullptr) shape = hash_combine(scan->columns.size(), scan->filters.size());
  for (const size_t input : inputs) {
    if (input == 0) return 0;
    shape = hash_combine(shape, input);
  }
  return shape | 1;
}

// Compares two trees from the leaves up, and pairs off their columns.
class TreeMatcher {
 public:
  bool match(const Node& first, const Node& second) {
    const std::vector<const Node*> firsts = nodes_of(first);
    const std::vector<const Node*> seconds = nodes_of(second);
    if (firsts.size() != seconds.size()) return false;
    for (size_t i = firsts.size(); i-- > 0;) {
      if (!match_nodes(*firsts[i], *seconds[i])) return false;
    }
    return true;
  }

  ColumnMap counterparts;  // From the second tree's columns to the first's.

 private:
  bool match_nodes(const Node& first, Node second) {
    std::vector<ColumnId> defined;
    first.for_each_defined([&](ColumnId id) { defined.push_back(id); });
    size_t count = 0;
    second.for_each_defined([&](ColumnId id) {
      if (count < defined.size()) counterparts[id] = defined[count];
      ++count;
    });
    if (count != defined.size() || first.inputs.size() != second.inputs.size() ||
        first.operation.index() != second.operation.index())
      return false;
    second.rename_columns(counterparts);
    return std::visit([&]<typename Operation>(
                          const Operation& own) { return same(own, *second.as<Operation>()); },
                      first.operation);
  }

  bool same(const std::vector<BoundPtr>& first, const std::vector<BoundPtr>& second) {
    return std::ranges::equal(first, second, [&](const BoundPtr& one, const BoundPtr& other) {
      return !one->has_callback && one->hash == other->hash &&
             interner_.intern(one) == interner_.intern(other);
    });
  }
  bool same(const Scan& first, const Scan& second) {
    return first.dataset == second.dataset && first.shared == second.shared &&
           same(first.filters, second.filters) &&
           std::ranges::equal(first.columns, second.columns, {}, &Scan::Read::source,
                              &Scan::Read::source);
  }
  bool same(const Filter& first, const Filter& second) {
    return same(first.predicates, second.predicates);
  }
  bool same(const Compute& first, const Compute& second) {
    return same(values_of(first.definitions), values_of(second.definitions));
  }
  bool same(const Aggregate& first, const Aggregate& second) {
    return std::ranges::is_permutation(first.keys, second.keys) &&
           first.maintain_order == second.maintain_order &&
           same(values_of(first.definitions), values_of(second.definitions));
  }
  bool same(const Join& first, const Join& second) {
    const auto parts = [](const Join& join) {
      return std::tie(join.kind, join.left_keys, join.right_keys, join.nulls_equal,
                      join.keeps_order);
    };
    return parts(first) == parts(second) && same(first.condition, second.condition);
  }
  static bool same(const Union& first, const Union& second) {
    return first.sources == second.sources;
  }
  template <typename Other>
  static bool same(const Other& /*first*/, const Other& /*second*/) {
    return false;
  }

  Interner interner_;
};

class SubplanSharer {
 public:
  explicit SubplanSharer(Plan& plan) : plan_(plan) {}

  // In the order that the trees run, so that the first of two copies is in the earlier tree.
  void run() {
    std::vector<SharedPlan*> trees;
    for (size_t number = 0; number < plan_.shared_count(); ++number)
      trees.push_back(&plan_.shared(number));
    for (SharedPlan* tree : trees) search(tree->root, tree);
    search(plan_.root, nullptr);
  }

 private:
  struct Seen {
    Node** place;
    SharedPlan* tree;  // That it is in; null for the main one.
    SharedPlan* shared = nullptr;
  };

  // From the leaves up. Once equal parts are scans of one shared plan, what is above them may
  // match.
  void search(Node*& root, SharedPlan* tree) {
    const std::vector<Node**> places = top_down(root);
    std::vector<std::pair<size_t, size_t>> open;  // The shape and size of each finished subtree.
    for (size_t i = places.size(); i-- > 0;) {
      std::vector<size_t> shapes;
      size_t size = 1;
      for (size_t input = 0; input < (*places[i])->inputs.size(); ++input) {
        shapes.push_back(open.back().first);
        size += open.back().second;
        open.pop_back();
      }
      const size_t shape = size <= kMaxNodes ? shape_of(**places[i], shapes) : 0;
      if (shape != 0 && (*places[i])->as<Aggregate>() != nullptr)
        offer(seen_[shape], *places[i], tree);
      open.emplace_back(shape, size);
    }
  }

  void offer(std::vector<Seen>& earlier, Node*& place, SharedPlan* tree) {
    for (Seen& seen : earlier) {
      TreeMatcher matcher;
      const Node& first = seen.shared != nullptr ? *seen.shared->root : **seen.place;
      if (!matcher.match(first, *place)) continue;
      if (seen.shared == nullptr) {
        seen.shared = plan_.share(*seen.place, /*before=*/seen.tree);
        read_instead(*seen.place, *seen.shared, {});
      }
      return read_instead(place, *seen.shared, matcher.counterparts);
    }
    if (earlier.size() < kMaxComparisons) earlier.push_back({&place, tree});
  }

  void read_instead(Node*& place, SharedPlan& shared, const ColumnMap& sources) {
    Scan reader{.shared = &shared};
    for (const ColumnId id : place->as<Aggregate>()->columns())
      reader.columns.push_back({id, sources.empty() ? id : sources.at(id)});
    std::ranges::sort(reader.columns, {}, &Scan::Read::source);
    place = plan_.add(std::move(reader));
  }

  Plan& plan_;
  std::map<size_t, std::vector<Seen>> seen_;
};

}  // namespace

void share_equal_subplans(Plan& plan) { SubplanSharer(plan).run(); }

}  // namespace frazil
