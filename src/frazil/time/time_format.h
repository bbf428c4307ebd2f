// Formats for dates and times, in the syntax of Rust's chrono crate, which Polars uses.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace frazil {

// A local date and time of day, with its zone where that is known.
struct Moment {
  int64_t days = 0;
  int64_t nanoseconds = 0;        // Since midnight.
  std::optional<int32_t> offset;  // Seconds east of UTC.
  std::string_view zone_name;
};

class TimeFormat {
 public:
  // Throws ComputeError for a specifier that does not exist.
  explicit TimeFormat(std::string_view format);

  // Whether it has any of these specifiers, after those that stand for several are expanded.
  bool has(std::string_view letters) const;
  bool has_date() const { return has("YCyGgqmbBdaAwuUWVjs"); }
  bool has_time() const { return has("HIpPMSf.s"); }
  bool has_zone() const { return has("zZ"); }
  // The fixed number of decimals of a second that it has, or zero.
  int decimals() const;

  void write(const Moment& moment, std::string& out) const;
  // Reads from the start of `text`, and removes what it read.
  bool read(std::string_view& text, Moment& out) const;

  struct Item {
    char letter = 0;  // Zero for text, and '.' for a fraction with its point.
    char flag = 0;    // Padding ('-', '_', '0'), or '#' for what may be spelled otherwise.
    int count = 0;    // The digits of a fraction, or the colons of an offset.
    std::string text = {};
  };

 private:
  // Where the digits are in a text that has all of them, if the format is only numbers and signs.
  struct FixedPlaces {
    static constexpr std::string_view kLetters = "YmdHMS";
    // Eight bytes of the text, which may overlap the next.
    struct Word {
      size_t start;
      uint64_t expected;  // With '0' for a digit.
      uint64_t digits;    // One in each byte that is a digit.
    };
    size_t size = 0;  // Zero for any other format.
    std::array<Word, 3> words = {};
    std::array<size_t, kLetters.size()> starts = {};  // SIZE_MAX for a part that is not there.
  };

  void add(std::string_view format);
  void find_fixed_places();
  bool read_at_fixed_places(std::string_view text, Moment& out) const;

  std::vector<Item> items_;
  FixedPlaces fixed_;
};

}  // namespace frazil
