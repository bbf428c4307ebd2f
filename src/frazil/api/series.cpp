#include "frazil/api/series.h"

#include <ostream>

#include "frazil/api/data_frame.h"
#include "frazil/api/rows.h"
#include "frazil/api/series_call.h"
#include "frazil/base/check.h"
#include "frazil/column/extension.h"
#include "frazil/column/format_value.h"
#include "frazil/column/gather.h"
#include "frazil/display/table_text.h"
#include "frazil/engine/engine.h"
#include "frazil/function/cast.h"
#include "frazil/function/exact_cast.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

Column column_of_scalars(std::initializer_list<Scalar> values,
                         const std::optional<DataType>& dtype) {
  DataType type = dtype.value_or(Null);
  for (const Scalar& value : values) {
    if (dtype) break;
    const auto common = supertype(type, value.type());
    if (!common) {
      fail<SchemaError>("a series cannot hold both {} and {} values", type.to_string(),
                        value.type().to_string());
    }
    type = *common;
  }
  ColumnBuilder builder(type, values.size());
  for (const Scalar& value : values) builder.append_column(cast_column(value.column(), type));
  return builder.finish();
}

}  // namespace

Series::Series(std::string name, std::initializer_list<Scalar> values,
               const std::optional<DataType>& dtype)
    : Series(std::move(name), column_of_scalars(values, dtype)) {}

size_t Series::estimated_size() const {
  size_t bytes = 0;
  Column dictionary;
  for (const Column& piece : values_.pieces()) {
    bytes += piece.byte_size();
    if (!piece.is_indexed()) continue;
    if (piece.base().is(dictionary)) bytes -= dictionary.byte_size();
    dictionary = piece.base();
  }
  return bytes;
}

Scalar Series::item(int64_t index) const {
  const auto [piece, row] = values_.locate(resolve_index(index, len()));
  return Scalar::at(values_.pieces()[piece], row);
}

DataFrame Series::to_frame() const {
  return DataFrame(Table(Schema{Field{name_, dtype()}}, {values_}, len()));
}

DataFrame Series::unnest() const {
  if (!is_plain_struct(dtype())) {
    fail<SchemaError>("column '{}' is {}, not a Struct", name_, dtype().to_string());
  }
  const Column structs = values_.contiguous();
  std::vector<Series> columns;
  for (const Field& field : dtype().fields()) {
    columns.emplace_back(field.name, structs.fields()[columns.size()]);
  }
  return DataFrame(columns, len());
}

Series Series::slice(int64_t offset, std::optional<size_t> length) const {
  const RowRange range = resolve_slice(offset, length, len());
  return {name_, values_.slice(range.offset, range.count)};
}

Series Series::tail(size_t count) const {
  return slice(static_cast<int64_t>(len() - std::min(count, len())));
}

Series Series::gather(const Series& indices) const {
  return {name_, ChosenRows(indices.values().contiguous(), len()).pick(values_)};
}

Series Series::scatter(const Series& indices, const Series& values) const {
  if (values.len() != indices.len() && values.len() != 1) {
    fail<ShapeError>("cannot put {} values in {} rows", values.len(), indices.len());
  }
  if (dtype().has_categories() && values.dtype().is_numeric()) {
    fail<InvalidOperationError>("cannot put {} values among the labels of '{}'",
                                values.dtype().to_string(), name_);
  }
  return {
      name_,
      ChosenRows(indices.values().contiguous(), len())
          .replace(values_, PiecedColumn(fit_into(values.values().contiguous(), dtype(), name_)))};
}

Series Series::append(const Series& other) const {
  if (other.dtype() != dtype() && !differs_only_by_nulls(other.dtype(), dtype())) {
    fail<SchemaError>("cannot append {} values to column '{}', which is {}",
                      other.dtype().to_string(), name_, dtype().to_string());
  }
  return {name_, stack(values_, other.cast(dtype()).values_)};
}

Series Series::cast(const DataType& dtype, bool strict) const {
  if (dtype == this->dtype()) return *this;
  return call("cast", {}, {{"dtype", dtype}, {"strict", strict}});
}

Series Series::shrink_dtype() const {
  if (dtype() == Float64) return cast(Float32);
  if (!dtype().is_integer()) return *this;
  const Scalar least = min();
  const Scalar greatest = max();
  const auto narrowest = dtype().is_signed_integer() ? TypeId::Int8 : TypeId::UInt8;
  for (auto id = static_cast<int>(narrowest); id < static_cast<int>(dtype().id()); ++id) {
    const DataType type(static_cast<TypeId>(id));
    if (count() == 0 || (convert_exactly(least, type) && convert_exactly(greatest, type))) {
      return cast(type);
    }
  }
  return *this;
}

Series Series::filter(const Series& mask) const {
  if (mask.len() != len() && mask.len() != 1) {
    fail<ShapeError>("a mask of {} rows cannot filter {} rows", mask.len(), len());
  }
  if (mask.len() == len() && len() <= kFewRows && mask.dtype() == Boolean) {
    return {name_, compact(take(values_.contiguous(), true_rows(mask.values().contiguous())))};
  }
  if (mask.len() == 1) return to_frame().filter(Expr(make_literal(mask[0]))).to_series();
  const DataFrame both({alias("values"), mask.alias("mask")});
  return both.lazy().filter("mask").select("values").collect().to_series().alias(name_);
}

Series Series::sort(bool descending, bool nulls_last) const {
  const SortOptions options{.descending = descending, .nulls_last = nulls_last};
  return to_frame().sort(Expr(make_column(name_)), options).to_series();
}

Series Series::unique(bool maintain_order) const {
  return to_frame().unique({.maintain_order = maintain_order}).to_series();
}

ExprPtr Series::to_literal() const {
  return make_expr("series", {}, {{"values", values_.contiguous()}, {"name", name_}});
}

Series Series::call(const std::string& function, std::span<const ExprPtr> others,
                    const Options& options) const {
  if (others.empty()) return call_function(function, std::array{Operand(*this)}, options);
  std::vector<ExprPtr> arguments{make_column(name_)};
  arguments.insert(arguments.end(), others.begin(), others.end());
  return to_frame().evaluate(Expr(make_expr(function, std::move(arguments), options)));
}

std::string Series::to_string() const { return series_text(name_, values_, print_options()); }

void Series::check_viewable(const DataType& storage) const {
  if (dtype().storage() != storage.storage()) {
    fail<SchemaError>("column '{}' is {}, which is not stored as {}; cast it first", name_,
                      dtype().to_string(), storage.to_string());
  }
  if (null_count() > 0) {
    fail<InvalidOperationError>(
        "column '{}' has nulls, which a span cannot show; fill or drop them, or use `to_vector`",
        name_);
  }
}

std::ostream& operator<<(std::ostream& stream, const Series& series) {
  return stream << series.to_string();
}

std::ostream& operator<<(std::ostream& stream, const Scalar& value) {
  return stream << format_value(value.column(), 0);
}

}  // namespace frazil
