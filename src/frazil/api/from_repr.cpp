#include "frazil/api/from_repr.h"

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "frazil/api/expr_namespaces.h"
#include "frazil/api/functions.h"
#include "frazil/base/check.h"
#include "frazil/display/printed_table.h"
#include "frazil/text/regex.h"

namespace frazil {
namespace {

// Parses the cells of one printed column, by queries on them.
class CellParser {
 public:
  explicit CellParser(const PrintedColumn& column)
      : label_(column.label), cells_(column.name, column.cells), text_(make_column(column.name)) {}

  Series parse() const {
    return label_.empty() ? inferred() : evaluate(values()).alias(cells_.name());
  }

 private:
  Series evaluate(const Expr& expression) const { return cells_.to_frame().evaluate(expression); }
  bool holds(const Expr& condition) const {
    return evaluate(condition).to_vector<bool>()[0] == true;
  }

  Series inferred() const {
    for (const DataType& type : {Int64, Float64}) {
      Series numbers = cells_.cast(type, /*strict=*/false);
      if (numbers.null_count() == cells_.null_count()) return numbers;
    }
    return cells_;
  }

  Expr values() const {
    if (label_ == "bool") return text_ == "true";
    if (label_ == "date") return text_.str().to_date("%Y-%m-%d");
    if (label_ == "time") return text_.str().to_time("%H:%M:%S%.f");
    if (label_ == "cat" || label_ == "enum") return text_.cast(Categorical());
    if (label_ == kZonedTimestampLabel) {
      return text_.str().to_datetime("%Y-%m-%d %H:%M:%S%.f%#z",
                                     {.time_unit = TimeUnit::Microseconds});
    }
    for (const DataType& type : {String, Binary, Null, Int8, Int16, Int32, Int64, Int128, UInt8,
                                 UInt16, UInt32, UInt64, UInt128, Float16, Float32, Float64}) {
      if (label_ != type.short_name()) continue;
      return (type.is_numeric() ? plain_numbers(type.is_integer()) : text_).cast(type);
    }
    std::array<std::string_view, 3> groups;
    if (Regex(R"(^datetime\[([mnuµμ])s(?:, ?(.+))?\]$)").find(label_, 0, groups)) {
      return datetimes(unit_of(groups[1]), std::string(groups[2]));
    }
    if (Regex(R"(^duration\[([mnuµμ])s()\]$)").find(label_, 0, groups)) {
      return durations(unit_of(groups[1]));
    }
    if (Regex(R"(^decimal\[([0-9]{1,9}|\*), ?([0-9]{1,9})\]$)").find(label_, 0, groups)) {
      const int precision =
          groups[1] == "*" ? kMaxDecimalPrecision : std::stoi(std::string(groups[1]));
      const int scale = std::stoi(std::string(groups[2]));
      return plain_numbers(scale == 0).cast(Decimal(precision, scale));
    }
    fail<NotImplementedError>("`from_repr` cannot read a column of {}", label_);
  }

  static TimeUnit unit_of(std::string_view prefix) {
    if (prefix == "m") return TimeUnit::Milliseconds;
    return prefix == "n" ? TimeUnit::Nanoseconds : TimeUnit::Microseconds;
  }

  // Without the marks between thousands, and with a point before the decimals.
  Expr plain_numbers(bool is_whole) const {
    const Expr digits = text_.str().replace_all("['_ ]", "");
    if (is_whole) return digits.str().replace_all(R"([.,](\d{3}))", "${1}");
    // A float always shows decimals, so its last mark is the decimal one.
    if (!holds(digits.str().contains(",[^.]*$").any())) return digits.str().replace_all(",", "");
    if (holds(digits.str().contains(R"(^-?\d{1,3}(,\d{3})*$)").all())) {
      fail<ArgumentError>("the commas in column '{}' may mark thousands or decimals",
                          cells_.name());
    }
    return digits.str().replace_all(".", "", /*literal=*/true).str().replace(",", ".");
  }

  Expr datetimes(TimeUnit unit, const std::string& zone) const {
    // Wrapping a cell may have added or dropped spaces.
    const Expr joined = text_.str().replace_all(" ", "");
    const Expr clock = joined.str().extract(R"(^([-+]?\d+-[-\d]+:[\d:.]+))");
    Expr naive = clock.str().to_datetime("%Y-%m-%d%H:%M:%S%.f", {.time_unit = unit});
    if (zone.empty()) return naive;
    // Where clocks went back and a time came twice, the zone's abbreviation tells which it is.
    const Expr earliest = naive.dt().replace_time_zone(zone, {.ambiguous = "earliest"});
    const Expr latest = naive.dt().replace_time_zone(zone, {.ambiguous = "latest"});
    const Expr is_earliest = earliest.dt().to_string("%Z") == joined.str().strip_prefix(clock);
    return when(is_earliest).then(earliest).otherwise(latest);
  }

  // From text such as "1d 2h 30ms".
  Expr durations(TimeUnit unit) const {
    constexpr int64_t kSecond = 1'000'000'000;
    constexpr std::pair<const char*, int64_t> kNanoseconds[] = {{"d", 86'400 * kSecond},
                                                                {"h", 3'600 * kSecond},
                                                                {"m", 60 * kSecond},
                                                                {"s", kSecond},
                                                                {"ms", 1'000'000},
                                                                {"[µμu]s", 1'000},
                                                                {"ns", 1}};
    Expr total = text_.str().len_bytes().cast(Int128) * 0;  // Null where the cell is.
    for (const auto& [suffix, size] : kNanoseconds) {
      const Expr count = text_.str().extract(fmt::format(R"((-?\d+){}(?: |$))", suffix));
      total = total + count.cast(Int128).fill_null(0) * size;
    }
    return total.floordiv(kSecond / units_per_second(unit)).cast(Int64).cast(Duration(unit));
  }

  std::string label_;
  Series cells_;
  Expr text_;
};

}  // namespace

std::variant<DataFrame, Series> from_repr(std::string_view text) {
  const PrintedTable table = read_printed_table(text);
  std::vector<Series> columns;
  for (const PrintedColumn& column : table.columns) columns.push_back(CellParser(column).parse());
  if (table.is_series) return columns[0];
  return DataFrame(columns);
}

}  // namespace frazil
