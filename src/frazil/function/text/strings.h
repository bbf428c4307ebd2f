// What the functions of the `str` and `bin` namespaces share. For source files only.
#pragma once

#include "frazil/function/scalar/text_kernel.h"
#include "frazil/text/regex.h"

namespace frazil {

// The casts for a call on String (Binary in the `bin` namespace) whose other arguments have these
// types. Refuses arguments of another kind.
std::vector<DataType> text_casts(const Call& call, std::initializer_list<DataType> others = {});

// Calls `test(row)` on every row, null ones too.
template <typename Test>
Column test_rows(Columns columns, const Test& test) {
  const size_t rows = columns[0].size();
  return Column::of_bits(rows, Bitmap::from_test(rows, test), joint_validity(columns));
}

// Builds columns from parts of one column's strings, without copying the long ones.
class PartWriter {
 public:
  explicit PartWriter(const Column& source) : source_(stored(source)), texts_(source) {}

  size_t size() const { return views_.size(); }
  // `part` lies within the text of `row`, or has a null `data()` to stand for null.
  void add(size_t row, std::string_view part) {
    if (part.data() == nullptr) return add_null();
    views_.push_back(view_of_part(texts_.view(row), texts_[row], part));
  }
  Column finish();

 private:
  void add_null();

  Column source_;
  TextRows texts_;
  Vector<View> views_;
  BitmapBuilder validity_;  // Stops at the last null.
};

// A List for each row that is valid in all columns, of the parts that `split(row, parts)` adds.
Column split_strings(Columns columns, const std::function<void(size_t, PartWriter&)>& split);

// Compiles each row's pattern, and keeps the recent ones. A copy starts empty.
class Patterns {
 public:
  // Checks the pattern (argument 1) at once if it is known. Reads `literal` and `strict`.
  explicit Patterns(const Call& call);
  Patterns(const Patterns& other)
      : literal_(other.literal_), strict_(other.strict_), may_fail_(other.may_fail_) {}
  Patterns& operator=(const Patterns&) = delete;

  bool is_literal() const { return literal_; }
  bool may_fail() const { return may_fail_; }
  // Null for an invalid pattern, unless strict. Valid until the next call.
  const Regex* operator[](std::string_view pattern) {
    return last_ != nullptr && last_->first == pattern ? last_->second.get() : compile(pattern);
  }

 private:
  using Cache = std::unordered_map<std::string, std::unique_ptr<Regex>>;
  const Regex* compile(std::string_view pattern);

  bool literal_;
  bool strict_;
  bool may_fail_;
  Cache cache_;
  const Cache::value_type* last_ = nullptr;
};

// A binding whose `kernel(columns, patterns)` finds each row's pattern in column 1.
Binding with_patterns(const Call& call, DataType type, std::vector<DataType> casts,
                      std::function<Column(Columns, Patterns&)> kernel);

}  // namespace frazil
