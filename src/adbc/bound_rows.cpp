#include "adbc/bound_rows.h"

#include <set>

#include "frazil/api/concat.h"
#include "frazil/api/functions.h"
#include "frazil/arrow/arrow_import.h"
#include "frazil/base/check.h"

namespace frazil::adbc {
namespace {

// A view of a struct's schema, in which the fields' names differ.
class NamedSchema {
 public:
  explicit NamedSchema(const ArrowSchema& given) : view_(given) {
    if (std::string_view(given.format) != "+s")
      throw Refusal(ADBC_STATUS_INVALID_ARGUMENT, "the bound values must be a struct of columns");
    std::set<std::string_view> distinct;
    for (const ArrowSchema* field : std::span(given.children, given.n_children)) {
      distinct.insert(field->name != nullptr ? field->name : "");
      names_.push_back(std::to_string(fields_.size()));
      fields_.push_back(*field);
    }
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (distinct.size() < fields_.size()) fields_[i].name = names_[i].c_str();
      pointers_.push_back(&fields_[i]);
    }
    view_.children = pointers_.data();
  }

  DataFrame no_rows() const { return DataFrame(Table::from_batches(import_schema(view_), {})); }

  DataFrame copy_of(ArrowArray* array) const {
    const Column rows = import_column(view_, array);
    const Batch batch{rows.size(), {rows.fields().begin(), rows.fields().end()}};
    const DataFrame borrowed(Table::from_batches(import_schema(view_), {&batch, 1}));
    return LazyFrame::deserialize(borrowed.lazy().serialize()).collect();
  }

 private:
  ArrowSchema view_;
  std::vector<std::string> names_;
  std::vector<ArrowSchema> fields_;
  std::vector<ArrowSchema*> pointers_;
};

bool is_number(const std::string& name) {
  return name.size() < 10 && name.find_first_not_of("0123456789") == std::string::npos;
}

}  // namespace

DataFrame take_rows(ArrowSchema* schema, ArrowArray* batch) {
  const Released<ArrowSchema> own_schema(schema);
  Released<ArrowArray> own_batch(batch);
  return NamedSchema(own_schema).copy_of(&own_batch);
}

DataFrame take_rows(ArrowArrayStream* stream) {
  Released<ArrowArrayStream> own(stream);
  const auto check = [&](int code) {
    if (code == 0) return;
    const char* const reason = own.get_last_error(&own);
    throw Refusal(ADBC_STATUS_IO, fmt::format("the bound stream failed: {}",
                                              reason != nullptr ? reason : "no reason given"));
  };
  Released<ArrowSchema> stated;
  check(own.get_schema(&own, &stated));
  const NamedSchema schema(stated);
  std::vector<DataFrame> parts{schema.no_rows()};
  while (true) {
    Released<ArrowArray> batch;
    check(own.get_next(&own, &batch));
    if (batch.release == nullptr) return concat(parts);
    parts.push_back(schema.copy_of(&batch));
  }
}

SqlParameters parameters_in(const DataFrame& rows, size_t row,
                            const std::vector<std::string>& names) {
  if (rows.width() != names.size()) {
    throw Refusal(ADBC_STATUS_INVALID_ARGUMENT,
                  fmt::format("the statement has {} parameters, but {} values were bound",
                              names.size(), rows.width()));
  }
  const std::vector<Scalar> values = rows.row(static_cast<int64_t>(row));
  const auto is_column = [&](const std::string& name) {
    return rows.schema().find(name).has_value();
  };
  const bool is_by_name = std::ranges::any_of(
      names, [&](const std::string& name) { return !is_number(name) && is_column(name); });
  SqlParameters parameters;
  for (size_t i = 0; i < names.size(); ++i) {
    const size_t position = is_number(names[i]) ? std::stoul(names[i]) - 1
                            : is_by_name        ? rows.schema().index_of(names[i])
                                                : i;
    if (position < values.size()) parameters.named.emplace(names[i], lit(values[position]));
  }
  return parameters;
}

}  // namespace frazil::adbc
