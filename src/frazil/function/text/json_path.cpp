#include "frazil/function/text/json_path.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>
#include <span>
#include <unordered_map>

#include "frazil/base/check.h"
#include "frazil/column/json_text.h"

namespace frazil {

// `@.path` without a comparison tests whether there is such a value.
struct PathTest {
  std::vector<PathStep> path;
  std::string relation = {};
  std::string constant = {};
  bool is_text = false;
};

struct PathStep {
  struct Span {
    int64_t start;
    int64_t end;
    int64_t step;
  };

  bool descends = false;  // Whether it applies at any depth.
  bool is_wildcard = false;
  std::vector<std::string> keys = {};
  std::vector<Span> spans = {};
  std::vector<std::vector<PathTest>> filter = {};  // Any of these, each a list that must all hold.
};

namespace {

using Json = json::Value;
using JsonKind = Json::Kind;
using Path = std::vector<PathStep>;

class PathReader {
 public:
  explicit PathReader(std::string_view text) : text_(text), rest_(text) {}

  Path read() {
    expect("$");
    Path path = steps(0);
    if (!rest_.empty()) refuse();
    return path;
  }

 private:
  static constexpr int kMostNestedFilters = 16;
  static constexpr int64_t kFar = INT32_MAX;

  [[noreturn]] void refuse() const {
    fail<ComputeError>("error compiling JSON path expression '{}', at byte {}", text_,
                       text_.size() - rest_.size() + 1);
  }

  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool accept(std::string_view word) {
    take(rest_.find_first_not_of(' '));
    if (!rest_.starts_with(word)) return false;
    take(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!accept(word)) refuse();
  }

  std::optional<std::string> quoted() {
    for (const char* quote : {"'", "\""}) {
      if (!accept(quote)) continue;
      std::string text(take(rest_.find(quote)));
      expect(quote);
      return text;
    }
    return std::nullopt;
  }

  std::optional<int64_t> integer() {
    accept("");
    if (rest_.starts_with("#-")) take(1);  // As SQL counts from the end.
    int32_t value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc()) return std::nullopt;
    take(end - rest_.begin());
    return value;
  }

  Path steps(int depth) {
    Path path;
    while (rest_.starts_with('.') || rest_.starts_with('[')) {
      PathStep& step = path.emplace_back();
      step.descends = accept("..");
      if (!step.descends) accept(".");
      if (accept("[")) {
        accept("?") ? read_filter(step, depth) : read_choices(step);
        expect("]");
        continue;
      }
      if (const auto key = rest_.starts_with('"') ? quoted() : std::nullopt) {
        step.keys.push_back(*key);
        continue;
      }
      const std::string_view key = take(rest_.find_first_of(depth > 0 ? ".[]) <>=!&|" : ".[]"));
      if (key.empty()) refuse();
      step.is_wildcard = key == "*";
      step.keys.emplace_back(key);
    }
    return path;
  }

  void read_choices(PathStep& step) {
    do {
      if (accept("*")) {
        step.is_wildcard = true;
      } else if (const auto key = quoted()) {
        step.keys.push_back(*key);
      } else if (const auto start = integer(); accept(":")) {
        const int64_t end = integer().value_or(kFar);
        step.spans.push_back({start.value_or(0), end, accept(":") ? integer().value_or(1) : 1});
        if (step.spans.back().step < 1) refuse();
      } else if (start) {
        step.spans.push_back({*start, *start == -1 ? kFar : *start + 1, 1});
      } else {
        refuse();
      }
    } while (accept(","));
  }

  void read_filter(PathStep& step, int depth) {
    if (depth == kMostNestedFilters) refuse();
    expect("(");
    do {
      std::vector<PathTest>& all = step.filter.emplace_back();
      do {
        all.push_back(test(depth));
      } while (accept("&&"));
    } while (accept("||"));
    expect(")");
  }

  PathTest test(int depth) {
    expect("@");
    PathTest test{steps(depth + 1)};
    for (const char* relation : {"==", "!=", "<=", ">=", "<", ">"}) {
      if (test.relation.empty() && accept(relation)) test.relation = relation;
    }
    if (test.relation.empty()) return test;
    const auto text = quoted();
    test.is_text = text.has_value();
    test.constant = text ? *text : take(rest_.find_first_of(" )&|"));
    return test;
  }

  std::string_view text_;
  std::string_view rest_;
};

// Calls `is_enough` with each match in turn, and returns the one for which it holds, if any.
using IsEnough = std::function<bool(const Json&)>;
const Json* search_matches(const Json& value, std::span<const PathStep> steps,
                           const IsEnough& is_enough);

bool takes_the_first(const Json& /*value*/) { return true; }

double number_in(std::string_view text) {
  double number = std::numeric_limits<double>::quiet_NaN();
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

// Integers are compared as such, since floats would make large ids equal.
std::partial_ordering compare_numbers(std::string_view left, std::string_view right) {
  const auto as_integer = [](std::string_view text) {
    int128_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return end == text.end() && error == std::errc() ? std::optional(value) : std::nullopt;
  };
  const auto [first, second] = std::pair(as_integer(left), as_integer(right));
  if (first && second) return *first <=> *second;
  return number_in(left) <=> number_in(right);
}

bool holds(const PathTest& test, const Json& value) {
  const Json* found = search_matches(value, test.path, takes_the_first);
  if (found == nullptr || test.relation.empty()) return found != nullptr;
  auto order = std::partial_ordering::unordered;
  if (found->is_number() && !test.is_text) {
    order = compare_numbers(found->text, test.constant);
  } else if (found->kind < JsonKind::Array && (found->kind == JsonKind::String) == test.is_text) {
    order = json::text_of(*found, false) <=> test.constant;
  }
  if (test.relation == "!=") return !std::is_eq(order);
  if (std::is_eq(order)) return test.relation.ends_with('=');
  return test.relation[0] == '<' ? std::is_lt(order) : test.relation[0] == '>' && std::is_gt(order);
}

bool passes(const PathStep& step, const Json& value) {
  return std::ranges::any_of(step.filter, [&](const std::vector<PathTest>& all) {
    return std::ranges::all_of(all, [&](const PathTest& test) { return holds(test, value); });
  });
}

const Json* search_matches(const Json& value, std::span<const PathStep> steps,
                           const IsEnough& is_enough) {
  if (steps.empty()) return is_enough(value) ? &value : nullptr;
  const PathStep& step = steps[0];
  const Json* found = nullptr;
  const auto follow = [&](const Json& child) {
    if (found == nullptr) found = search_matches(child, steps.subspan(1), is_enough);
  };
  std::vector<const Json*> children;
  if (value.kind == JsonKind::Object) {
    if (passes(step, value)) follow(value);
    for (const std::string& wanted : step.keys) {
      const Json* last = nullptr;
      for (const Json* key = value.first(); key != value.next(); key = key[1].next()) {
        if (key->text == wanted) last = key + 1;
      }
      if (last != nullptr && !step.is_wildcard) follow(*last);
    }
    if (step.descends || step.is_wildcard) children = member_values(value);
  } else if (value.kind == JsonKind::Array) {
    for (const Json* item = value.first(); item != value.next(); item = item->next()) {
      children.push_back(item);
      if (passes(step, *item)) follow(*item);
    }
    const auto size = static_cast<int64_t>(children.size());
    const auto place = [size](int64_t i) {
      return std::clamp<int64_t>(i < 0 ? i + size : i, 0, size);
    };
    for (const PathStep::Span& span : step.spans) {
      for (int64_t i = place(span.start); i < place(span.end); i += span.step) follow(*children[i]);
    }
  }
  for (size_t i = 0; step.is_wildcard && i < children.size(); ++i) follow(*children[i]);
  for (size_t i = 0; step.descends && found == nullptr && i < children.size(); ++i) {
    found = search_matches(*children[i], steps, is_enough);
  }
  return found;
}

// A key, which is also a position if it is a number.
PathStep pointer_step(std::string_view text) {
  std::string key;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_escape = text.substr(i).starts_with("~0") || text.substr(i).starts_with("~1");
    key += is_escape && text[++i] == '1' ? '/' : is_escape ? '~' : text[i];
  }
  PathStep step{.keys = {key}};
  int32_t position = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), position);
  if (error == std::errc() && end == text.end())
    step.spans.push_back({position, position == -1 ? INT32_MAX : int64_t{position} + 1, 1});
  return step;
}

}  // namespace

JsonPath::JsonPath(Path steps) : steps_(std::make_shared<const Path>(std::move(steps))) {}

JsonPath JsonPath::parse(std::string_view text) { return JsonPath(PathReader(text).read()); }

JsonPath JsonPath::parse_any(std::string_view text) {
  if (text.starts_with('$')) return parse(text);
  if (!text.starts_with('/')) return JsonPath({PathStep{.keys = {std::string(text)}}});
  Path steps;
  for (size_t start = 1, end = 0; end != std::string_view::npos; start = end + 1) {
    end = text.find('/', start);
    steps.push_back(pointer_step(text.substr(start, end - start)));
  }
  return JsonPath(std::move(steps));
}

bool JsonPath::is_plural() const {
  return std::ranges::any_of(*steps_, [](const PathStep& step) {
    const auto is_range = [](const PathStep::Span& span) {
      return span.start != -1 && span.end != span.start + 1;
    };
    return step.descends || step.is_wildcard || !step.filter.empty() || step.keys.size() > 1 ||
           step.spans.size() > 1 || std::ranges::any_of(step.spans, is_range);
  });
}

const Json* JsonPath::first_match(const Json& root) const {
  return search_matches(root, *steps_, takes_the_first);
}

void JsonPath::for_each_match(const Json& root,
                              const std::function<void(const Json&)>& visit) const {
  search_matches(root, *steps_, [&](const Json& value) {
    visit(value);
    return false;
  });
}

std::vector<const Json*> member_values(const Json& object) {
  std::vector<const Json*> values;
  std::unordered_map<std::string_view, size_t> places;
  for (const Json* key = object.first(); key != object.next(); key = key[1].next()) {
    const auto [place, is_new] = places.try_emplace(key->text, values.size());
    (is_new ? values.emplace_back() : values[place->second]) = key + 1;
  }
  return values;
}

}  // namespace frazil
