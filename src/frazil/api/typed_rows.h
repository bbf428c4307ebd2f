// A frame's rows as tuples: `for (const auto [id, name] : frame.rows<int, std::string_view>())`.
#pragma once

#include <iterator>
#include <tuple>

#include "frazil/api/series.h"

namespace frazil {

// It shares the frame's values, and a string_view is valid for as long as it lives.
template <typename... Types>
class TypedRows {
 public:
  using Row = std::tuple<Types...>;

  class Iterator {
   public:
    using value_type = Row;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(std::span<const Batch> batches) : rest_(batches) {}

    Row operator*() const { return load(std::index_sequence_for<Types...>()); }
    Iterator& operator++() {
      if (++row_ == rest_[0].rows) *this = Iterator(rest_.subspan(1));
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator& other) const {
      return rest_.size() == other.rest_.size() && row_ == other.row_;
    }

   private:
    template <size_t... kPositions>
    Row load(std::index_sequence<kPositions...> /*positions*/) const {
      return {cpp_values::load<Types>(rest_[0].columns[kPositions], row_)...};
    }

    std::span<const Batch> rest_;
    size_t row_ = 0;
  };

  // There is a type for each column. One with nulls needs an optional.
  explicit TypedRows(const std::vector<Series>& columns) {
    if (columns.size() != sizeof...(Types)) {
      throw ShapeError("`rows` got " + std::to_string(sizeof...(Types)) + " types for " +
                       std::to_string(columns.size()) + " columns; `select` some first");
    }
    Schema schema;
    std::vector<PiecedColumn> values;
    (add<Types>(columns[values.size()], schema, values), ...);
    size_ = columns[0].len();
    if (size_ > 0) batches_ = Table(std::move(schema), std::move(values), size_).to_batches();
  }

  size_t size() const { return size_; }
  Iterator begin() const { return Iterator(batches_); }
  Iterator end() const { return {}; }

 private:
  static_assert(sizeof...(Types) > 0, "give a type for each column");

  template <typename T>
  static void add(const Series& column, Schema& schema, std::vector<PiecedColumn>& values) {
    using Value = typename cpp_values::Plain<T>::Type;
    if (std::is_same_v<T, Value> && column.null_count() > 0) {
      throw InvalidOperationError("column '" + column.name() +
                                  "' has nulls; read it as a std::optional");
    }
    values.push_back(column.cast(cpp_values::dtype_to_load<Value>(column.dtype())).values());
    schema.add({column.name(), values.back().type()});
  }

  std::vector<Batch> batches_;
  size_t size_ = 0;
};

}  // namespace frazil
