// Each common type has a quick path for its usual spelling. What that leaves over is converted in
// general: numbers by the cast from String, so that both agree on what a number is.
#include "frazil/io/text/cells.h"

#include "frazil/column/builder.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/exact_number.h"
#include "frazil/column/gather.h"
#include "frazil/function/cast.h"
#include "frazil/io/padded_view.h"
#include "frazil/platform/cpu.h"
#include "frazil/text/quick_values.h"

namespace frazil {
namespace {

using namespace quick_values;

void clear_bit(const Bitmap& bits, size_t row) {
  bits.buffer().data()[row / 8] &= ~(1U << (row % 8));
}

class CellParser {
 public:
  CellParser(const char* text, std::span<const Cell> cells, const DataType& type,
             const CellStyle& style)
      : text_(text), cells_(cells), type_(type), style_(style) {}

  ParsedCells run() {
    Column values = parse();
    std::ranges::sort(failures_);
    return {std::move(values), std::move(failures_)};
  }

 private:
  Column parse() {
    if (type_.storage() == Storage::View) return copy_strings(type_);
    if (type_.has_categories()) return categories();
    if (type_ == Boolean) return booleans();
    if (type_ == Date) {
      return fixed_width<int32_t>([](const char* text, size_t size, int32_t& out) {
        return parse_iso_date(text, size, out);
      });
    }
    if (type_.width() == sizeof(int128_t)) return without_quick_path<int128_t>();
    if (type_ == Float16) return without_quick_path<uint16_t>();
    if (is_spelled_as_time()) return without_quick_path<int64_t>();
    // A point that marks thousands must not be read as a decimal one.
    const char point =
        style_.numbers.thousands == style_.numbers.point ? '\0' : style_.numbers.point;
    return dispatch_number(type_.storage(), [&]<typename T>(T) {
      return fixed_width<T>(
          [point, is_guessed = style_.is_guessed](const char* text, size_t size, T& out) {
            if constexpr (std::is_floating_point_v<T>)
              return quick_float(text, size, point, out, is_guessed);
            if constexpr (sizeof(T) <= 8 && std::is_integral_v<T>)
              return quick_integer(text, size, out, is_guessed);
            return false;
          });
    });
  }

  bool is_spelled_as_time() const { return type_.is_temporal() && type_.id() != TypeId::Duration; }

  std::string_view trimmed(size_t row) const {
    const Cell cell = cells_[row];
    return cell.size == Cell::kNull ? "" : trim_spaces({text_ + cell.begin, cell.size});
  }

  void set_null(size_t row) {
    if (!validity_) validity_ = Bitmap::filled(cells_.size(), true);
    clear_bit(validity_, row);
  }

  void set_failed(size_t row) {
    set_null(row);
    failures_.push_back(static_cast<uint32_t>(row));
  }

  template <typename T>
  Column without_quick_path() {
    return fixed_width<T>([](const char*, size_t, T&) { return false; });
  }

  template <typename T, typename Quick>
  Column fixed_width(Quick quick) {
    Vector<T> values(cells_.size());
    Vector<uint32_t> left(cells_.size());
    left.resize(
        vectorized([quick, text = text_, cells = cells_, out = values.data(), rows = left.data()] {
          size_t count = 0;
          for (size_t row = 0; row < cells.size(); ++row) {
            const Cell cell = cells[row];
            if (cell.size == Cell::kNull || !quick(text + cell.begin, cell.size, out[row]))
                [[unlikely]] {
              out[row] = {};
              rows[count++] = static_cast<uint32_t>(row);
            }
          }
          return count;
        }));
    const Buffer buffer = values.release();
    is_spelled_as_time() ? parse_times(left, buffer) : parse_numbers(left, buffer);
    return Column::of_values(type_, buffer, validity_);
  }

  std::optional<int64_t> parse_time(std::string_view text) const {
    const std::optional<TemporalText> parsed = parse_temporal(text);
    if (!parsed) return std::nullopt;
    if (style_.is_guessed && type_.id() == TypeId::Datetime &&
        (is_finer_than(*parsed, type_) || parsed->has_offset == type_.time_zone().empty())) {
      return std::nullopt;
    }
    return temporal_value(*parsed, type_, style_.dates);
  }

  bool would_change(const std::string& number) const {
    const bool has_sign = number.starts_with('-') || number.starts_with('+');
    if (style_.keeps_leading_zeros && has_leading_zero(number)) return true;
    if (!type_.is_float()) return number.starts_with('+');
    return number.find_first_not_of("0123456789", has_sign ? 1 : 0) == std::string::npos &&
           !integer_survives_as_float(number, type_);
  }

  void parse_times(std::span<const uint32_t> rows, const Buffer& out) {
    const bool is_date = type_ == Date;
    for (const uint32_t row : rows) {
      const std::string_view text = trimmed(row);
      if (text.empty()) {
        set_null(row);
      } else if (const std::optional<int64_t> value = parse_time(text); !value) {
        set_failed(row);
      } else if (is_date) {
        out.as<int32_t>()[row] = static_cast<int32_t>(*value);
      } else {
        out.as<int64_t>()[row] = *value;
      }
    }
  }

  void parse_numbers(std::span<const uint32_t> rows, const Buffer& out) {
    const bool is_plain = style_.numbers.point == '.' && !style_.numbers.thousands;
    std::string plain;
    ColumnBuilder texts(String);
    std::vector<uint32_t> pending;
    for (const uint32_t row : rows) {
      const std::string_view text = trimmed(row);
      if (text.empty()) {
        set_null(row);
        continue;
      }
      if (is_plain) {
        plain = text;
      } else {
        plain = in_plain_style(text, style_.numbers).value_or("");
      }
      if (style_.is_guessed && would_change(plain)) plain.clear();
      texts.append_string(plain);
      pending.push_back(row);
    }
    if (pending.empty()) return;
    const Column numbers = flatten(cast_column(texts.finish(), type_, false));
    const size_t width = type_.width();
    for (size_t i = 0; i < pending.size(); ++i) {
      std::memcpy(out.data() + pending[i] * width, numbers.buffer().data() + i * width, width);
      if (!numbers.is_valid(i)) set_failed(pending[i]);
    }
  }

  Column booleans() {
    const Bitmap bits = Bitmap::from_test(cells_.size(), [&](size_t row) {
      const std::string_view text = trimmed(row);
      const std::optional<bool> value = parse_boolean(text);
      if (!value) text.empty() ? set_null(row) : set_failed(row);
      return value == true;
    });
    return Column::of_bits(cells_.size(), bits, validity_);
  }

  Column categories() {
    const Column labels = copy_strings(String);
    Column codes = flatten(cast_column(labels, type_, false));
    for (size_t row = 0; row < codes.size() && codes.may_have_nulls(); ++row) {
      if (labels.is_valid(row) && !codes.is_valid(row)) set_failed(row);
    }
    return codes;
  }

  Column copy_strings(const DataType& type) {
    size_t long_bytes = 0;
    bool has_nulls = false;
    for (const Cell cell : cells_) {
      has_nulls |= cell.size == Cell::kNull;
      long_bytes += cell.size > View::kInlineSize && cell.size != Cell::kNull ? cell.size : 0;
    }
    if (has_nulls) {
      validity_ = Bitmap::from_test(cells_.size(),
                                    [&](size_t row) { return cells_[row].size != Cell::kNull; });
    }
    const Buffer heap = Buffer::allocate(long_bytes);
    Vector<View> views(cells_.size());
    vectorized([text = text_, cells = cells_, out = views.data(), to = heap.data()] {
      constexpr size_t kStep = 32;  // Both buffers have room for the overshoot.
      uint32_t used = 0;
      for (size_t row = 0; row < cells.size(); ++row) {
        const uint32_t size = cells[row].size == Cell::kNull ? 0 : cells[row].size;
        const char* const from = text + cells[row].begin;
        out[row] = padded_view(from, size, used);
        if (size <= View::kInlineSize) continue;
        for (size_t i = 0; i < size; i += kStep) std::memcpy(to + used + i, from + i, kStep);
        used += size;
      }
    });
    return Column::of_views(type, views.release(),
                            long_bytes > 0 ? std::make_shared<const Heaps>(1, heap) : nullptr,
                            validity_);
  }

  const char* text_;
  std::span<const Cell> cells_;
  const DataType& type_;
  CellStyle style_;
  Bitmap validity_;
  std::vector<uint32_t> failures_;
};

}  // namespace

bool can_parse_cells(const DataType& type) { return !type.is_nested() && !type.is_null(); }

ParsedCells parse_cells(const char* text, std::span<const Cell> cells, const DataType& type,
                        const CellStyle& style) {
  return CellParser(text, cells, type, style).run();
}

ParsedCells parse_strings(const Column& strings, const DataType& type, const CellStyle& style) {
  Vector<char> text(0);
  Vector<Cell> cells;
  for (size_t row = 0; row < strings.size(); ++row) {
    const std::string_view value = strings.string_at(row);
    cells.push_back({static_cast<uint32_t>(text.size()),
                     strings.is_valid(row) ? static_cast<uint32_t>(value.size()) : Cell::kNull});
    text.append(value);
  }
  return parse_cells(text.data(), cells, type, style);
}

std::optional<std::string> in_plain_style(std::string_view number, NumberStyle style) {
  // Spreadsheets put a no-break space, of either width, between thousands.
  std::string spaced;
  if (style.thousands == ' ') {
    spaced = number;
    for (const std::string_view space : {"\u00A0", "\u202F"}) {
      for (size_t at = 0; (at = spaced.find(space, at)) != std::string::npos;)
        spaced.replace(at, space.size(), " ");
    }
    number = spaced;
  }
  const auto is_digit = [&](size_t i) {
    return i < number.size() && number[i] >= '0' && number[i] <= '9';
  };
  std::string plain;
  bool is_past_point = false;
  bool is_grouped = false;
  for (size_t i = 0; i < number.size(); ++i) {
    if (number[i] == style.thousands) {
      // Some count in hundreds after the first thousand, but the last group always has three.
      const bool is_group = is_digit(i - 1) && is_digit(i + 1) && is_digit(i + 2) &&
                            (is_digit(i + 3) ? !is_digit(i + 4)
                                             : i + 3 < number.size() && number[i + 3] == number[i]);
      if (!is_group || is_past_point) return std::nullopt;
      const size_t first = is_digit(0) ? 0 : 1;
      if (!std::exchange(is_grouped, true) && (i - first > 3 || number[first] == '0'))
        return std::nullopt;
    } else if (number[i] == style.point) {
      plain += '.';
      is_past_point = true;
    } else if (number[i] == '.') {
      return std::nullopt;
    } else {
      plain += number[i];
    }
  }
  return plain;
}

bool has_leading_zero(std::string_view number) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  return number.size() > 1 && number[0] == '0' && number[1] >= '0' && number[1] <= '9';
}

std::optional<bool> parse_boolean(std::string_view text) {
  constexpr uint32_t kLowerCase = 0x20202020;
  if (text.size() != 4 && text.size() != 5) return std::nullopt;
  const uint32_t head = load<uint32_t>(text.data()) | kLowerCase;
  if (text.size() == 4) return head == load<uint32_t>("true") ? std::optional(true) : std::nullopt;
  const bool is_false = head == load<uint32_t>("fals") && (text[4] == 'e' || text[4] == 'E');
  return is_false ? std::optional(false) : std::nullopt;
}

std::string_view trim_spaces(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
  return text;
}

}  // namespace frazil
