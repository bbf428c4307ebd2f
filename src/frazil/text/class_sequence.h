// Matches patterns that are only a sequence of repeated character classes, with groups around them,
// such as `id=(\d+)-[a-f]{2}`. Most patterns are, and on short texts this is several times quicker
// than RE2.
//
// With SIMD, a short ASCII text is matched as sets of positions, one bit each, without branches.
// Any other is matched by backtracking, which gives up where a class meets a byte beyond ASCII, or
// once it has taken more than linear time.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace frazil {

class ClassSequence {
 public:
  enum class Outcome : uint8_t { Missing, Found, Unknown };
  // For the text of one class, whether each ASCII character is in it.
  using Members = std::function<std::array<bool, 128>(std::string_view atom)>;

  // `pattern` is valid, in RE2's syntax. None if it is of another kind.
  static std::optional<ClassSequence> parse(std::string_view pattern, const Members& members);

  // As Regex::find.
  Outcome find(std::string_view text, size_t from, std::span<std::string_view> groups) const;

 private:
  static constexpr size_t kMaxItems = 32;

  struct Item {
    std::array<Outcome, 256> bytes;
    std::array<uint8_t, 16> nibbles{};  // Indexed by a member's low nibble; a bit for its high one.
    size_t least = 1;
    size_t most = 1;
    bool may_give_back = false;  // Whether what follows could start with one of its bytes.
  };
  struct Attempt;

  static bool parse_counts(std::string_view& rest, Item& item);
  template <typename Classifier>
  Outcome find_by_positions(const Classifier& classifier, Attempt& attempt, size_t from,
                            bool needs_groups) const;
  Outcome find_by_backtracking(Attempt& attempt, size_t from) const;
  Outcome match(Attempt& attempt, size_t item, size_t at) const;

  std::vector<Item> items_;
  std::vector<std::pair<size_t, size_t>> groups_;  // The items of each, from group 0.
  bool at_start_ = false;
  bool at_end_ = false;
};

}  // namespace frazil
