#include "frazil/io/csv/column_styles.h"

#include "frazil/base/check.h"
#include "frazil/context/query_context.h"

namespace frazil::csv {
namespace {

// The styles, one for each point, in which all of a column's cells are numbers.
struct Fits {
  Fits(const CellKinds& kinds, std::span<const NumberStyle> styles)
      : with_point(kinds.fitting_style(styles, '.')),
        with_comma(kinds.fitting_style(styles, ',')),
        has_marks(kinds.has_marks()) {}

  bool is_proven() const { return has_marks && with_point.has_value() != with_comma.has_value(); }

  std::optional<size_t> with_point;
  std::optional<size_t> with_comma;
  bool has_marks;
};

struct StyleChoice {
  size_t style = 0;
  bool is_ambiguous = false;
};

// "1,234" and "1.234" are numbers with either point. The second is taken as it reads anywhere else,
// unless the file has decimal commas.
StyleChoice choose_style(const CellKinds& kinds, const Fits& fits, bool has_decimal_commas,
                         const DataType* given) {
  if (!fits.with_point || !fits.with_comma)
    return {fits.with_point.value_or(fits.with_comma.value_or(0))};
  const size_t usual = has_decimal_commas ? *fits.with_comma : *fits.with_point;
  if (kinds.in_style(*fits.with_point).type() == kinds.in_style(*fits.with_comma).type())
    return {usual};
  const bool has_points = kinds.in_style(*fits.with_point).type() == Float64;
  if (given != nullptr && given->is_integer())
    return {has_points ? *fits.with_comma : *fits.with_point};
  if (has_points && !has_decimal_commas) return {usual};
  if (given != nullptr && !has_points && has_decimal_commas) return {usual};
  // In this style the marks are not part of a number, so parsing a given type fails on those cells.
  return {has_points ? size_t{1} : size_t{0}, true};
}

bool proves_decimal_commas(const CsvFile& file) {
  return file.styles.size() > 1 && std::ranges::any_of(file.kinds, [&](const CellKinds& kinds) {
           const Fits fits(kinds, file.styles);
           return fits.is_proven() && fits.with_comma;
         });
}

}  // namespace

InferredColumns infer_columns(std::span<const CsvFile> files, const Schema& names,
                              const Inspector& given) {
  // If a file's own cells fit several styles, it takes the style that the other files show.
  std::vector<CellKinds> pooled(names.size());
  bool has_decimal_commas = false;
  for (const CsvFile& file : files) {
    has_decimal_commas |= proves_decimal_commas(file);
    for (size_t field = 0; field < file.names.size() && file.styles.size() > 1; ++field) {
      if (const auto column = names.find(file.names[field])) pooled[*column].add(file.kinds[field]);
    }
  }

  InferredColumns result{std::vector<InferredColumn>(names.size())};
  std::vector<ValueKinds> values(names.size());
  for (const CsvFile& file : files) {
    check_stop();
    std::vector<CellStyle>& styles = result.styles.emplace_back(file.names.size());
    for (size_t field = 0; field < file.names.size(); ++field) {
      const std::optional<size_t> column = names.find(file.names[field]);
      if (!column) continue;
      const CellKinds& own = file.kinds[field];
      StyleChoice choice;
      if (file.styles.size() > 1) {
        const Fits of_all(pooled[*column], file.styles);
        const bool follows = of_all.is_proven() && !Fits(own, file.styles).is_proven();
        const CellKinds& kinds = follows ? pooled[*column] : own;
        choice = choose_style(kinds, Fits(kinds, file.styles), has_decimal_commas,
                              given.given_type(file.names[field], field));
      }
      styles[field].numbers = file.styles[choice.style];
      values[*column].add(own.in_style(choice.style));
      if (!choice.is_ambiguous) continue;
      values[*column].add_text();
      result.columns[*column].doubt = fmt::format(
          "column '{}' of '{}' is read as text, since the marks in its numbers could be decimal "
          "ones or stand between thousands; pass `decimal_comma` or `thousands_separator` to "
          "choose",
          file.names[field], file.body.source.file.path);
    }
  }

  for (size_t column = 0; column < names.size(); ++column) {
    result.columns[column].type = values[column].type();
    if (!values[column].has_ambiguous_dates()) continue;
    result.columns[column].doubt = fmt::format(
        "column '{}' of '{}' is read as text, since its dates could be day-first or month-first; "
        "give str.to_date or str.to_datetime a format",
        names[column].name, files[0].body.source.file.path);
  }
  for (size_t file = 0; file < files.size(); ++file) {
    for (size_t field = 0; field < files[file].names.size(); ++field) {
      if (const auto column = names.find(files[file].names[field])) {
        result.styles[file][field].dates = values[*column].dates().order();
      }
    }
  }
  return result;
}

}  // namespace frazil::csv
