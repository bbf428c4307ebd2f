// Looking for many literals at once: contains_any, find_many, extract_many, replace_many.
#include "frazil/function/nested/lists.h"
#include "frazil/function/text/strings.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

struct Match {
  uint32_t start;
  uint32_t end;
  uint32_t literal;
};

// Aho and Corasick's automaton, with a full table of moves over the bytes that the literals use.
class Automaton {
 public:
  Automaton(const Column& literals, bool ignore_case) {
    for (size_t i = 0; i < literals.size(); ++i) {
      if (!literals.is_valid(i)) continue;
      for (const uint8_t byte : literals.string_at(i)) {
        if (classes_[byte] != 0) continue;
        classes_[byte] = width_++;
        const bool is_letter = (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
        if (ignore_case && is_letter) classes_[byte ^ 0x20] = classes_[byte];
      }
    }
    add_state(0);
    for (uint32_t i = 0; i < literals.size(); ++i) {
      if (!literals.is_valid(i)) continue;
      uint32_t state = 0;
      for (const uint8_t byte : literals.string_at(i)) {
        const size_t move = state * width_ + classes_[byte];
        if (moves_[move] == 0) {
          const uint32_t added = add_state(states_[state].depth + 1);
          moves_[move] = added;
        }
        state = moves_[move];
      }
      states_[state].literal = std::min(states_[state].literal, i);
    }
    link_suffixes();
  }

  // Calls `visit(match)` by ascending end, the longest first, until it returns false.
  template <typename Visit>
  void for_each_match(std::string_view text, const Visit& visit) const {
    for (uint32_t end = 0, state = 0;;
         state = moves_[state * width_ + classes_[static_cast<uint8_t>(text[end++])]]) {
      for (uint32_t found = state; found != kNone; found = states_[found].shorter_match) {
        const State& match = states_[found];
        if (match.literal != kNone && !visit(Match{end - match.depth, end, match.literal})) return;
      }
      // Bytes that start no literal are passed without waiting for each move.
      if (state == 0 && states_[0].literal == kNone) {
        while (end < text.size() && moves_[classes_[static_cast<uint8_t>(text[end])]] == 0) ++end;
      }
      if (end == text.size()) return;
    }
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct State {
    uint32_t depth;
    uint32_t literal = kNone;
    uint32_t shorter_match = kNone;  // The longest suffix that is a literal.
  };

  uint32_t add_state(uint32_t depth) {
    states_.push_back({depth});
    moves_.resize(moves_.size() + width_, 0);
    return static_cast<uint32_t>(states_.size() - 1);
  }

  void link_suffixes() {
    Vector<uint32_t> suffixes(states_.size(), 0);
    Vector<uint32_t> queue(1, 0);
    for (size_t next = 0; next < queue.size(); ++next) {
      const uint32_t state = queue[next];
      for (size_t byte = 0; byte < width_; ++byte) {
        uint32_t& move = moves_[state * width_ + byte];
        const uint32_t suffix = state == 0 ? 0 : moves_[suffixes[state] * width_ + byte];
        if (move == 0) {
          move = suffix;
          continue;
        }
        suffixes[move] = suffix;
        states_[move].shorter_match =
            states_[suffix].literal != kNone ? suffix : states_[suffix].shorter_match;
        queue.push_back(move);
      }
    }
  }

  std::array<size_t, 256> classes_ = {};
  size_t width_ = 1;
  Vector<State> states_;
  Vector<uint32_t> moves_;
};

struct Finder {
  std::shared_ptr<const Automaton> automaton;
  bool overlapping;
  bool leftmost;

  void find(std::string_view text, std::vector<Match>& matches) const {
    matches.clear();
    automaton->for_each_match(text, [&](Match match) {
      // An empty literal matches between characters only.
      const bool splits =
          match.start == match.end && match.end < text.size() && (text[match.end] & 0xc0) == 0x80;
      if (!splits) matches.push_back(match);
      return true;
    });
    if (overlapping) return;
    if (leftmost) {
      std::ranges::sort(matches, {},
                        [](Match match) { return std::pair(match.start, match.literal); });
    }
    size_t kept = 0;
    for (const Match match : matches) {
      if (kept == 0 ||
          (match.start >= matches[kept - 1].end && match.end > matches[kept - 1].end)) {
        matches[kept++] = match;
      }
    }
    matches.resize(kept);
  }
};

using Kernel = Column (*)(Columns, const Finder&);

Column contains_any(Columns columns, const Finder& finder) {
  return test_rows(columns.first(1), [&](size_t row) {
    bool found = false;
    finder.automaton->for_each_match(columns[0].string_at(row),
                                     [&](Match) { return !(found = true); });
    return found;
  });
}

Column extract_many(Columns columns, const Finder& finder) {
  std::vector<Match> matches;
  return split_strings(columns.first(1), [&](size_t row, PartWriter& parts) {
    const std::string_view text = columns[0].string_at(row);
    finder.find(text, matches);
    for (const Match match : matches)
      parts.add(row, text.substr(match.start, match.end - match.start));
  });
}

Column find_many(Columns columns, const Finder& finder) {
  std::vector<Match> matches;
  Vector<uint32_t> starts;
  Vector<int64_t> offsets(columns[0].size() + 1, 0);
  for (size_t row = 0; row < columns[0].size(); ++row) {
    const std::string_view text = columns[0].string_at(row);
    const bool in_bytes = columns[0].type() == Binary || is_ascii(text);
    finder.find(text, matches);
    // Characters are counted from the match before, which may start later if they overlap.
    size_t byte = 0;
    size_t position = 0;
    for (const Match match : matches) {
      const size_t first = std::min<size_t>(byte, match.start);
      const std::string_view between =
          text.substr(first, std::max<size_t>(byte, match.start) - first);
      const size_t distance = in_bytes ? between.size() : count_code_points(between);
      position = match.start < byte ? position - distance : position + distance;
      byte = match.start;
      starts.push_back(static_cast<uint32_t>(position));
    }
    offsets[row + 1] = static_cast<int64_t>(starts.size());
  }
  return Column::of_lists(List(UInt32), offsets.release(),
                          Column::of_values(UInt32, starts.release()), columns[0].validity());
}

Column replace_many(Columns columns, const Finder& finder) {
  const size_t count = stored(columns[1]).elements_at(0).size();
  if (stored(columns[1]).elements_at(0).null_count() > 0) {
    fail<InvalidOperationError>("a pattern must not be null");
  }
  const Column values = stored(columns[2]).elements_at(0);
  if ((values.size() != count && values.size() != 1) || values.null_count() > 0) {
    fail<ShapeError>("expected one replacement, or one for each of {} patterns", count);
  }
  std::vector<Match> matches;
  return write_strings(columns.first(1), String, [&](size_t row, std::string& out) {
    const std::string_view text = columns[0].string_at(row);
    finder.find(text, matches);
    size_t copied = 0;
    for (const Match match : matches) {
      out += text.substr(copied, match.start - copied);
      out += values.string_at(values.size() == 1 ? 0 : match.literal);
      copied = match.end;
    }
    out += text.substr(copied);
    return true;
  });
}

Binding bind_many(const Call& call, const DataType& type, Kernel kernel) {
  std::vector<DataType> casts = text_casts(call);
  for (const Argument& list : call.arguments.subspan(1)) {
    if (!is_list_like(list.type)) {
      fail<InvalidOperationError>(
          "`{}` takes lists, not a flat {} column: `implode` makes one list of it", call.name,
          list.type.short_name());
    }
    const DataType& inner = list.type.inner();
    if (inner != String && inner != Binary && !inner.has_categories() && !inner.is_null())
      call.refuse();
    casts.push_back(List(casts[0]));
  }
  const bool overlapping = call.options.get_if_declared<bool>("overlapping");
  const bool leftmost = call.options.get_if_declared<bool>("leftmost");
  if (overlapping && leftmost)
    fail<ArgumentError>("`overlapping` and `leftmost` exclude each other");
  const bool ignore_case = call.options.get<bool>("ascii_case_insensitive");
  const auto prepare = [=](Columns lists) -> Elementwise {
    if (joint_validity(lists) && !joint_validity(lists)[0]) {
      return [type](Columns columns) { return Column::nulls(type, columns[0].size()); };
    }
    const Finder finder{std::make_shared<Automaton>(lists[0].elements_at(0), ignore_case),
                        overlapping, leftmost};
    return [=](Columns columns) { return kernel(columns, finder); };
  };
  return {type, with_prepared_lists(type, casts.size() - 1, prepare), casts, /*fallible=*/true};
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add = [&](const char* name, size_t arity, const DataType& type, Kernel kernel,
                       const OptionSpecs& more) {
    registry.add(name, arity, [=](const Call& call) { return bind_many(call, type, kernel); },
                 {.options = OptionSpecs{{"ascii_case_insensitive", false}} + more,
                  .properties = kPropagatesNulls});
  };
  const OptionSpec leftmost = {"leftmost", false};
  const OptionSpecs finding = {{"overlapping", false}, leftmost};
  add("str.contains_any", 2, Boolean, contains_any, {});
  add("str.extract_many", 2, List(String), extract_many, finding);
  add("str.find_many", 2, List(UInt32), find_many, finding);
  add("bin.find_many", 2, List(UInt32), find_many, finding);
  add("str.replace_many", 3, String, replace_many, {leftmost});
});

}  // namespace
}  // namespace frazil
