#include "frazil/text/class_sequence.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <cstdint>

#include "frazil/base/numbers.h"
#include "frazil/platform/ascii_classifier.h"

namespace frazil {
namespace {

constexpr ptrdiff_t kStepsForByte = 8;
// A shorter text's positions, its end included, fit in a word.
constexpr size_t kShortText = 64;

bool skip_prefix(std::string_view& rest, std::string_view prefix) {
  const bool is_there = rest.starts_with(prefix);
  if (is_there) rest.remove_prefix(prefix.size());
  return is_there;
}

// The length of what matches one character at the front; zero for anything else.
size_t atom_size(std::string_view rest) {
  if (rest[0] == '\\') {
    if (rest.size() < 2) return 0;
    const bool is_simple = std::ispunct(static_cast<unsigned char>(rest[1])) != 0 ||
                           std::string_view("dDsSwWtnr").find(rest[1]) != std::string_view::npos;
    return is_simple ? 2 : 0;
  }
  if (rest[0] != '[') {
    const bool is_syntax = std::string_view("|^$*+?{").find(rest[0]) != std::string_view::npos;
    return is_syntax || static_cast<uint8_t>(rest[0]) >= 0x80 ? 0 : 1;
  }
  for (size_t at = rest.starts_with("[^") ? 2 : 1, first = at; at < rest.size(); ++at) {
    if (rest[at] == '[') return 0;
    if (rest[at] == ']' && at > first) return at + 1;
    if (rest[at] == '\\') ++at;
  }
  return 0;
}

}  // namespace

struct ClassSequence::Attempt {
  std::string_view text;
  ptrdiff_t steps_left;
  std::array<size_t, kMaxItems + 1> starts;
};

bool ClassSequence::parse_counts(std::string_view& rest, Item& item) {
  const auto read = [&](size_t& count) {
    rest.remove_prefix(std::from_chars(rest.begin(), rest.end(), count).ptr - rest.begin());
  };
  if (skip_prefix(rest, "{")) {
    read(item.least);
    item.most = skip_prefix(rest, ",") ? SIZE_MAX : item.least;
    read(item.most);
    return skip_prefix(rest, "}");
  }
  if (rest.empty() || std::string_view("*+?").find(rest[0]) == std::string_view::npos) return true;
  item.least = rest[0] == '+' ? 1 : 0;
  item.most = rest[0] == '?' ? 1 : SIZE_MAX;
  rest.remove_prefix(1);
  return true;
}

// A count after a group or after another count is no atom, and so is refused.
std::optional<ClassSequence> ClassSequence::parse(std::string_view rest, const Members& members) {
  ClassSequence sequence;
  auto& items = sequence.items_;
  sequence.groups_.emplace_back();
  sequence.at_start_ = skip_prefix(rest, "^");
  std::vector<size_t> open;  // Group numbers; 0 for one that does not capture.
  while (!rest.empty() && !(sequence.at_end_ = rest == "$")) {
    if (skip_prefix(rest, "(?:")) {
      open.push_back(0);
    } else if (skip_prefix(rest, "(")) {
      if (rest.starts_with("?P<")) rest.remove_prefix(rest.find('>') + 1);
      open.push_back(sequence.groups_.size());
      sequence.groups_.emplace_back(items.size(), 0);
    } else if (!open.empty() && skip_prefix(rest, ")")) {
      sequence.groups_[open.back()].second = items.size();
      open.pop_back();
    } else {
      const std::string_view atom = rest.substr(0, atom_size(rest));
      if (atom.empty() || items.size() == kMaxItems) return std::nullopt;
      rest.remove_prefix(atom.size());
      Item& item = items.emplace_back();
      item.bytes.fill(atom.size() == 1 && atom != "." ? Outcome::Missing : Outcome::Unknown);
      std::ranges::transform(members(atom), item.bytes.begin(), [](bool is_member) {
        return is_member ? Outcome::Found : Outcome::Missing;
      });
      for (size_t byte = 0; byte < 128; ++byte)
        item.nibbles[byte % 16] |= item.bytes[byte] == Outcome::Found ? 1 << (byte / 16) : 0;
      if (!parse_counts(rest, item)) return std::nullopt;
    }
  }
  if (items.empty()) return std::nullopt;
  sequence.groups_[0] = {0, items.size()};
  for (size_t i = 0; i + 1 < items.size(); ++i) {
    bool overlaps = items[i + 1].least == 0;
    for (size_t byte = 0; byte < 128; ++byte)
      overlaps |=
          items[i].bytes[byte] == Outcome::Found && items[i + 1].bytes[byte] == Outcome::Found;
    items[i].may_give_back = overlaps && items[i].least < items[i].most;
  }
  return sequence;
}

ClassSequence::Outcome ClassSequence::match(Attempt& attempt, size_t item, size_t at) const {
  const std::string_view text = attempt.text;
  for (; item < items_.size(); ++item) {
    const Item& own = items_[item];
    const size_t start = attempt.starts[item] = at;
    const size_t limit = start + std::min(own.most, text.size() - start);
    Outcome last = Outcome::Missing;
    while (at < limit && (last = own.bytes[static_cast<uint8_t>(text[at])]) == Outcome::Found) ++at;
    attempt.steps_left -= static_cast<ptrdiff_t>(at - start) + 1;
    if (last == Outcome::Unknown || attempt.steps_left < 0) return Outcome::Unknown;
    if (at - start < own.least) return Outcome::Missing;
    for (; own.may_give_back && at > start + own.least; --at) {
      if (const Outcome rest = match(attempt, item + 1, at); rest != Outcome::Missing) return rest;
    }
  }
  attempt.starts[item] = at;
  return at_end_ && at < text.size() ? Outcome::Missing : Outcome::Found;
}

ClassSequence::Outcome ClassSequence::find_by_backtracking(Attempt& attempt, size_t from) const {
  const std::string_view text = attempt.text;
  attempt.steps_left = static_cast<ptrdiff_t>(text.size() - from + items_.size()) * kStepsForByte;
  const Item& first = items_[0];
  for (size_t start = from, last = at_start_ ? 0 : text.size(); start <= last; ++start) {
    while (first.least > 0 && start < last &&
           first.bytes[static_cast<uint8_t>(text[start])] == Outcome::Missing) {
      ++start;
    }
    if (const Outcome outcome = match(attempt, 0, start); outcome != Outcome::Missing)
      return outcome;
  }
  return Outcome::Missing;
}

// Bit-parallel matching. A backward pass over the items finds the positions from which the rest of
// the pattern can match. In a forward pass, each item then takes the longest run that ends at one.
template <typename Classifier>
ClassSequence::Outcome ClassSequence::find_by_positions(const Classifier& classifier,
                                                        Attempt& attempt, size_t from,
                                                        bool needs_groups) const {
  const std::string_view text = attempt.text;
  const uint64_t end = uint64_t{1} << text.size();
  std::array<uint64_t, kMaxItems> members;
  std::array<uint64_t, kMaxItems> can_follow;
  uint64_t possible = at_end_ ? end : end | (end - 1);
  for (size_t i = items_.size(); i-- > 0;) {
    const Item& item = items_[i];
    uint64_t runs = members[i] = classifier.members(item.nibbles) & (end - 1);
    can_follow[i] = possible;
    for (size_t count = 0; count < std::min(item.least, kShortText); ++count)
      possible = runs & (possible >> 1);
    if (item.most - item.least < kShortText) {
      for (size_t count = item.least; count < item.most; ++count)
        possible |= runs & (possible >> 1);
      continue;
    }
#pragma GCC unroll 6
    for (size_t step = 1; step < kShortText; step *= 2) {
      possible |= runs & (possible >> step);
      runs &= runs >> step;
    }
  }
  possible = (at_start_ ? possible & 1 : possible) >> from;
  if (possible == 0 || !needs_groups) return possible == 0 ? Outcome::Missing : Outcome::Found;
  size_t at = attempt.starts[0] = from + std::countr_zero(possible);
  for (size_t i = 0; i < items_.size(); ++i) {
    const size_t reach = at + std::min<size_t>(items_[i].most, std::countr_one(members[i] >> at));
    at = attempt.starts[i + 1] = reach - std::countl_zero(can_follow[i] << (63 - reach));
  }
  return Outcome::Found;
}

ClassSequence::Outcome ClassSequence::find(std::string_view text, size_t from,
                                           std::span<std::string_view> groups) const {
  Attempt attempt;  // NOLINT(*-member-init): it is filled as it goes
  attempt.text = text;
  Outcome outcome = Outcome::Unknown;
  if (!text.empty() && text.size() < kShortText) {
    outcome = with_ascii_classifier(text, Outcome::Unknown, [&](const auto& classifier) {
      return find_by_positions(classifier, attempt, from, !groups.empty());
    });
  }
  if (outcome == Outcome::Unknown) outcome = find_by_backtracking(attempt, from);
  for (size_t i = 0; i < groups.size() && outcome == Outcome::Found; ++i) {
    groups[i] = i >= groups_.size()
                    ? std::string_view()
                    : std::string_view(text.data() + attempt.starts[groups_[i].first],
                                       text.data() + attempt.starts[groups_[i].second]);
  }
  return outcome;
}

}  // namespace frazil
