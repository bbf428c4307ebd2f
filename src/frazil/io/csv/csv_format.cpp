// Writes CSV row by row. Common types are spelled in place; others become strings first.
#include <array>
#include <charconv>
#include <cmath>

#include "frazil/column/builder.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/gather.h"
#include "frazil/column/value_text.h"
#include "frazil/function/cast.h"
#include "frazil/function/registry.h"
#include "frazil/function/scalar/zone_clock.h"
#include "frazil/io/csv/detect.h"
#include "frazil/io/formats.h"
#include "frazil/io/text/text_format.h"
#include "frazil/text/number_text.h"

namespace frazil::csv {
namespace {

constexpr size_t kMaxFloatPrecision = 1000;

enum class Quoting : uint8_t { Necessary, Always, NonNumeric, Never };

Quoting quoting_named(const std::string& style) {
  return static_cast<Quoting>(Options{{"quote_style", style}}.choice(
      "quote_style", {"necessary", "always", "non_numeric", "never"}));
}

// `spell(row, text)` appends a valid row's text.
template <typename Spell>
Column spell_rows(const Column& column, const Spell& spell) {
  ColumnBuilder builder(String, column.size());
  std::string text;
  for (size_t row = 0; row < column.size(); ++row) {
    if (!column.is_valid(row)) {
      builder.append_nulls();
      continue;
    }
    text.clear();
    spell(row, text);
    builder.append_string(text);
  }
  return builder.finish();
}

// `out` is empty.
template <typename T>
void spell_float(std::string& out, T value, const CsvWriteOptions& options) {
  if (!std::isfinite(value) || (!options.float_scientific && !options.float_precision)) {
    append_float(out, value);
    return;
  }
  // In fixed notation a large float would show its exact binary value, so it is padded with zeros.
  const bool is_padded = options.float_scientific == false && !options.float_precision &&
                         std::abs(value) >= std::ldexp(T{1}, std::numeric_limits<T>::digits);
  const bool is_scientific = options.float_scientific == true || is_padded;
  const auto format = is_scientific ? std::chars_format::scientific : std::chars_format::fixed;
  std::array<char, 2 * kMaxFloatPrecision> text;  // NOLINT(*-member-init)
  char* const end = options.float_precision
                        ? std::to_chars(text.begin(), text.end(), value, format,
                                        static_cast<int>(*options.float_precision))
                              .ptr
                        : std::to_chars(text.begin(), text.end(), value, format).ptr;
  char* const mark = std::find(text.begin(), end, 'e');
  out.append(text.begin(), mark);
  if (mark == end) return;
  int64_t exponent = 0;
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
  if (is_padded) {
    std::erase(out, '.');
    out.resize(exponent + (value < 0 ? 2 : 1), '0');
  } else {
    append_integer(out += 'e', exponent);
  }
}

Column spell_datetimes(const Column& column) {
  const TimeUnit unit = column.type().time_unit();
  const bool has_zone = !column.type().time_zone().empty();
  ZoneClock clock(column.type());
  return spell_rows(column, [&](size_t row, std::string& text) {
    const int64_t ticks = column.values<int64_t>()[row];
    const int32_t offset = has_zone ? clock.offset_in_whole_minutes_at(ticks) : 0;
    append_datetime(text, ticks, unit, fraction_digits(unit), offset);
    text[text.find(' ')] = 'T';
    if (!has_zone) return;
    append_utc_offset(text, offset);
    text.erase(text.rfind(':'), 1);
  });
}

Column spell_with_format(const Column& column, const std::string& format) {
  const Argument argument{column.type()};
  const Binding binding =
      Registry::instance().bind("dt.to_string", {&argument, 1}, {{"format", format}});
  return flatten(std::get<Elementwise>(binding.implementation)({&column, 1}));
}

class Encoder {
 public:
  explicit Encoder(CsvWriteOptions options)
      : options_(std::move(options)), quoting_(quoting_named(options_.quote_style)) {
    // Otherwise a number or a date might hold one of them.
    const auto is_foreign = [](char character) {
      return std::string_view(",;|\t\"'").find(character) != std::string_view::npos;
    };
    terminator_marks_ = options_.line_terminator;
    std::erase_if(terminator_marks_, [](char mark) { return mark == '\n' || mark == '\r'; });
    spells_in_place_ = is_foreign(options_.separator) && is_foreign(options_.quote_char) &&
                       std::ranges::all_of(terminator_marks_, is_foreign) &&
                       (quoting_ == Quoting::Necessary || quoting_ == Quoting::Never);
    null_ = options_.null_value;
    if (quoting_ == Quoting::Always) null_ = options_.quote_char + null_ + options_.quote_char;
  }

  std::string header(const Schema& schema) const {
    std::string text = options_.include_bom ? "\xEF\xBB\xBF" : "";
    if (!options_.include_header) return text;
    for (const frazil::Field& field : schema) {
      const Prepared name(Kind::Text, Scalar(field.name).column(),
                          quoting_ != Quoting::Necessary || misleads_detection(field.name));
      const Buffer cell = Buffer::allocate(most_bytes(name) + kMaxNumberBytes);
      text.append(cell.as<char>(), write_cell(cell.as<char>(), name, 0)) += options_.separator;
    }
    if (!schema.empty()) text.pop_back();
    return text + options_.line_terminator;
  }

  // What a cell's text may take beyond twice its value's size.
  size_t cell_bytes() const {
    return null_.size() + options_.float_precision.value_or(0) + kMaxNumberBytes / 2;
  }

  Buffer encode(const Batch& batch) const {
    if (batch.columns.empty()) fail<InvalidOperationError>("CSV cannot hold rows without columns");
    std::vector<Prepared> columns;
    size_t bytes = batch.rows * options_.line_terminator.size() + kMaxNumberBytes;
    for (const Column& column : batch.columns) {
      columns.push_back(prepare(column));
      bytes += most_bytes(columns.back());
    }
    const Buffer buffer = Buffer::allocate(bytes);
    char* out = buffer.as<char>();
    const char separator = options_.separator;
    for (size_t row = 0; row < batch.rows; ++row) {
      for (const Prepared& column : columns) {
        out = write_cell(out, column, row);
        *out++ = separator;
      }
      --out;
      for (const char character : options_.line_terminator) *out++ = character;
    }
    return buffer.slice(0, out - buffer.as<char>());
  }

 private:
  enum class Kind : uint8_t { Integer, Float, Date, Text };

  struct Prepared {
    Prepared(Kind kind, Column flat, bool always_quotes = false)
        : kind(kind),
          always_quotes(always_quotes),
          has_nulls(flat.may_have_nulls()),
          values(flat.buffer().data()),
          heaps(flat.heap_data()),
          column(std::move(flat)) {}

    template <typename T>
    const T& at(size_t row) const {
      return reinterpret_cast<const T*>(values)[row];
    }

    Kind kind;
    bool always_quotes;
    bool has_nulls;
    const uint8_t* values;
    const Buffer* heaps;
    Column column;
  };

  // Unquoted, such a name could pass for several, or for padding, when the file is read again.
  bool misleads_detection(std::string_view name) const {
    return options_.separator == ',' &&
           (name.starts_with(' ') || name.starts_with("```") ||
            name.find_first_of(kDetectedSeparators) != std::string_view::npos);
  }

  Prepared prepare(const Column& column) const {
    const DataType& type = column.type();
    if (spells_in_place_) {
      if (type.is_integer() && (type.width() < 8 || type == Int64)) {
        return {Kind::Integer, flatten(cast_column(column, Int64))};
      }
      if (type == Float64 && !options_.float_scientific && !options_.float_precision &&
          !options_.decimal_comma) {
        return {Kind::Float, column};
      }
      if (type == Date && !options_.date_format) return {Kind::Date, column};
    }
    return {Kind::Text, spell(column),
            quoting_ == Quoting::Always || (quoting_ == Quoting::NonNumeric && !type.is_numeric())};
  }

  Column spell(const Column& column) const {
    const DataType& type = column.type();
    if (type.is_float() || type.is_decimal()) return spell_fractions(column);
    if (type == Date && options_.date_format)
      return spell_with_format(column, *options_.date_format);
    if (type == Time) {
      if (options_.time_format) return spell_with_format(column, *options_.time_format);
      return spell_rows(column, [&](size_t row, std::string& text) {
        append_time(text, column.values<int64_t>()[row], 9);
      });
    }
    if (type.id() != TypeId::Datetime) return flatten(cast_column(column, String));
    return options_.datetime_format ? spell_with_format(column, *options_.datetime_format)
                                    : spell_datetimes(column);
  }

  Column spell_fractions(const Column& given) const {
    const Column column = given.type() == Float16 ? flatten(cast_column(given, Float32)) : given;
    const DataType& type = column.type();
    return spell_rows(column, [&](size_t row, std::string& text) {
      if (type.is_decimal()) {
        append_decimal(text, column.values<int128_t>()[row], type.scale());
      } else {
        dispatch_float(type.storage(), [&]<typename T>(T) {
          spell_float(text, column.values<T>()[row], options_);
        });
      }
      if (options_.decimal_comma) std::ranges::replace(text, '.', ',');
    });
  }

  size_t most_bytes(const Prepared& prepared) const {
    constexpr size_t kLongestNumber = 26;
    const size_t rows = prepared.column.size();
    if (prepared.kind != Kind::Text) return rows * (std::max(kLongestNumber, null_.size()) + 1);
    size_t bytes = rows * (null_.size() + 3);
    for (size_t row = 0; row < rows; ++row) bytes += 2 * size_t{prepared.at<View>(row).size};
    return bytes;
  }

  char* write_cell(char* out, const Prepared& prepared, size_t row) const {
    if (prepared.has_nulls && !prepared.column.validity()[row]) {
      return null_.empty() ? out : out + null_.copy(out, null_.size());
    }
    switch (prepared.kind) {
      case Kind::Integer: return write_integer(out, prepared.at<int64_t>(row));
      case Kind::Float: return write_float(out, prepared.at<double>(row));
      case Kind::Date: return write_date(out, prepared.at<int32_t>(row));
      default: return write_text(out, prepared.at<View>(row), prepared);
    }
  }

  // Copies a word, and gives a set bit if one of its bytes needs quotes.
  uint64_t copy_word(char* out, const char* from) const {
    constexpr uint64_t kEachByte = 0x0101010101010101;
    const auto word = load<uint64_t>(from);
    store(out, word);
    const auto zero_bytes = [](uint64_t bits) { return (bits - kEachByte) & ~bits; };
    return (zero_bytes(word ^ (kEachByte * static_cast<uint8_t>(options_.separator))) |
            zero_bytes(word ^ (kEachByte * static_cast<uint8_t>(options_.quote_char))) |
            zero_bytes(word ^ (kEachByte * '\n')) | zero_bytes(word ^ (kEachByte * '\r'))) &
           (kEachByte * 0x80);
  }

  // Most text needs no quotes, so it is copied while it is checked.
  char* write_text(char* out, const View& view, const Prepared& prepared) const {
    const std::string_view text = view.text(prepared.heaps);
    // A short string is padded with zeros within its view.
    const size_t last = (view.is_inline() ? View::kInlineSize : text.size()) - 8;
    uint64_t special = 0;
    for (size_t i = 0; i < last; i += 8) special |= copy_word(out + i, text.data() + i);
    if (text.size() > 8) special |= copy_word(out + last, text.data() + last);
    if (!terminator_marks_.empty()) [[unlikely]] {
      if (text.find_first_of(terminator_marks_) != std::string_view::npos) special = 1;
    }
    if (quoting_ == Quoting::Never || (special == 0 && !text.empty() && !prepared.always_quotes)) {
      return out + text.size();
    }
    const char quote = options_.quote_char;
    *out++ = quote;
    for (std::string_view rest = text; !rest.empty();) {
      const size_t found = rest.find(quote);
      const size_t count = found == std::string_view::npos ? rest.size() : found + 1;
      out += rest.copy(out, count);
      if (found != std::string_view::npos) *out++ = quote;
      rest.remove_prefix(count);
    }
    *out++ = quote;
    return out;
  }

  CsvWriteOptions options_;
  Quoting quoting_;
  bool spells_in_place_;
  std::string null_;
  std::string terminator_marks_;  // Those of its bytes that copy_word() does not look for.
};

}  // namespace
}  // namespace frazil::csv

namespace frazil {

std::shared_ptr<const OutputFormat> csv_format(CsvWriteOptions options) {
  if (options.float_precision > csv::kMaxFloatPrecision) {
    fail<ArgumentError>("`float_precision` can be {} at most", csv::kMaxFloatPrecision);
  }
  const TextCompression compression = options.compression;
  const auto encoder = std::make_shared<const csv::Encoder>(std::move(options));
  return text_format(".csv", compression, [encoder](const Schema& schema) {
    for (const auto& [name, type] : schema) {
      if (!type.is_nested() && type != Binary && type.id() != TypeId::Duration) continue;
      fail<ComputeError>(
          "column '{}' is {}, which cannot be written to CSV{}; cast it, or write Parquet", name,
          type.to_string(), type.is_nested() ? ": it has no nested data" : "");
    }
    return TextEncoder{encoder->header(schema), "",
                       [encoder](const Batch& batch, bool) { return encoder->encode(batch); },
                       schema.size() * encoder->cell_bytes()};
  });
}

}  // namespace frazil
