// Infers a column's type, and how it spells its values, from what its cells look like.
#pragma once

#include <array>

#include "frazil/io/text/cells.h"

namespace frazil {

// The ways to spell numbers that can be detected. Of two with one point, the earlier is preferred.
// The first two have no mark between thousands.
inline constexpr auto kNumberStyles =
    std::to_array<NumberStyle>({{'.'}, {','}, {'.', ','}, {',', '.'}, {'.', '\''}, {',', ' '}});

struct InferenceRules {
  // The styles that numbers may have: one at least, and no more than kNumberStyles has.
  std::span<const NumberStyle> styles = std::span(kNumberStyles).first(1);
  bool try_parse_dates = false;
  bool keep_leading_zeros = true;
  // For a column whose type is given, where such cells are faults and say nothing of the others.
  bool ignores_text = false;
};

// The kinds of value in a column, if its numbers are read in one style.
class ValueKinds {
 public:
  void add(const ValueKinds& other) {
    kinds_ |= other.kinds_;
    dates_.add(other.dates_);
  }
  void add_text();

  DataType type() const;  // Null if there is no value.
  const DateOrderEvidence& dates() const { return dates_; }
  // Whether it is text only because its dates could be day-first or month-first.
  bool has_ambiguous_dates() const;

 private:
  friend class CellKinds;

  uint32_t kinds_ = 0;
  DateOrderEvidence dates_;
};

class CellKinds {
 public:
  void add(std::string_view cell, const InferenceRules& rules);
  // Both must have been given the same styles.
  void add(const CellKinds& other);

  // Whether no further cell can change anything.
  bool is_text() const { return is_text_; }
  // Whether some number has a point, or a mark between thousands.
  bool has_marks() const { return has_marks_; }
  // By its position among the rules' styles.
  ValueKinds in_style(size_t style) const;
  // The first of the styles with this point in which all cells are numbers.
  std::optional<size_t> fitting_style(std::span<const NumberStyle> styles, char point) const;

 private:
  ValueKinds common_;  // Of the cells that read the same in every style.
  std::array<uint32_t, kNumberStyles.size()> by_style_{};
  bool has_marks_ = false;
  bool has_iso_dates_ = false;
  bool is_text_ = false;
};

// The type of a column with only this cell, in the first style that makes it a number.
DataType type_of_cell(std::string_view cell, const InferenceRules& rules);

}  // namespace frazil
