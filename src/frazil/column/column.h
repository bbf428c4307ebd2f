// One contiguous run of values of one type, in Arrow's layout. Immutable, cheap to copy, and safe
// to share between threads.
//
// A column has one of three forms ("any form" in a comment means any of these):
//   flat      its own buffers; the children of a nested column are flat too
//   constant  a one-row flat base, repeated
//   indexed   row numbers into a flat base; its own validity adds nulls to the base's
//
// What a null row holds is arbitrary but safe to read, with two exceptions: the fields of a null
// struct are null, and a null row's category code may be out of range. A Null column has a validity
// bitmap like any other, so code that honours validity needs no case for it.
#pragma once

#include <span>
#include <vector>

#include "frazil/base/export.h"
#include "frazil/column/data_type.h"
#include "frazil/column/indices.h"
#include "frazil/column/string_view.h"

namespace frazil {

class FRAZIL_EXPORT Column {
 public:
  enum class Form : uint8_t { Flat, Constant, Indexed };

  // A placeholder, which may only be assigned to or tested.
  Column() = default;
  explicit operator bool() const { return data_ != nullptr; }

  // `values` holds exactly the rows, and is aligned to the type's width.
  static Column of_values(DataType type, Buffer values, Bitmap validity = {});
  static Column of_bits(size_t size, Bitmap bits, Bitmap validity = {});
  // Set `sparse_heaps` when the views may use only a small part of the heaps; see compact().
  static Column of_views(DataType type, Buffer views, std::shared_ptr<const Heaps> heaps,
                         Bitmap validity = {}, bool sparse_heaps = false);
  // `offsets` holds one int64 more than the rows, ascending; the first need not be zero.
  static Column of_lists(DataType type, Buffer offsets, Column elements, Bitmap validity = {});
  static Column of_arrays(DataType type, size_t size, Column elements, Bitmap validity = {});
  static Column of_structs(DataType type, size_t size, std::vector<Column> fields,
                           Bitmap validity = {});
  static Column nulls(const DataType& type, size_t size);  // Flat.
  static Column empty(const DataType& type) { return nulls(type, 0); }
  static Column constant(const Column& one_row, size_t size);
  // `base` is flat, and every index is within it, those of null rows too.
  static Column indexed(Column base, Indices indices, Bitmap validity = {});

  const DataType& type() const;
  size_t size() const;
  Form form() const;
  bool is_flat() const { return form() == Form::Flat; }
  bool is_constant() const { return form() == Form::Constant; }
  bool is_indexed() const { return form() == Form::Indexed; }
  // Whether both are copies of one column, so that what was computed from one holds for the other.
  bool is(const Column& other) const { return data_ == other.data_; }

  // These work on every form.
  bool is_valid(size_t row) const;
  bool may_have_nulls() const;
  size_t null_count() const;
  Bitmap row_validity() const;  // One bit for each row, or absent.
  size_t byte_size() const;     // Of the buffers that it refers to.
  Column slice(size_t offset, size_t size) const;
  Column relabel(DataType type) const;           // As a type with the same storage.
  Column keep_valid(const Bitmap& valid) const;  // Null wherever `valid` is clear.

  // The buffers of a flat column. An indexed one has validity too.
  const Bitmap& validity() const;
  const Buffer& buffer() const;
  template <typename T>
  const T* values() const {
    return buffer().as<T>();
  }
  const Bitmap& bits() const;
  const View* views() const { return values<View>(); }
  const std::shared_ptr<const Heaps>& heaps() const;  // Null when all strings are short.
  const Buffer* heap_data() const { return heaps() ? heaps()->data() : nullptr; }
  bool has_sparse_heaps() const;
  std::string_view string_at(size_t row) const { return views()[row].text(heap_data()); }
  const int64_t* offsets() const { return values<int64_t>(); }
  const Column& elements() const;  // Of lists and arrays.
  // The first element of a list or array, for rows up to and including size().
  size_t element_offset(size_t row) const;
  Column elements_at(size_t row) const;
  std::span<const Column> fields() const;

  // The parts of a constant or indexed column.
  const Column& base() const;
  const Indices& indices() const;

 private:
  struct Data;
  explicit Column(Data data);

  std::shared_ptr<const Data> data_;
};

struct Column::Data {
  DataType type;
  size_t size = 0;
  Form form = Form::Flat;
  bool sparse_heaps = false;
  Bitmap validity;
  Buffer buffer;
  Bitmap bits;
  Indices indices;
  std::shared_ptr<const Heaps> heaps;
  Column child;  // The base, or the elements.
  std::vector<Column> fields;
};

inline const DataType& Column::type() const { return data_->type; }
inline size_t Column::size() const { return data_->size; }
inline Column::Form Column::form() const { return data_->form; }
inline const Bitmap& Column::validity() const { return data_->validity; }
inline const Buffer& Column::buffer() const { return data_->buffer; }
inline const Bitmap& Column::bits() const { return data_->bits; }
inline const std::shared_ptr<const Heaps>& Column::heaps() const { return data_->heaps; }
inline bool Column::has_sparse_heaps() const { return data_->sparse_heaps; }
inline const Column& Column::elements() const { return data_->child; }
inline std::span<const Column> Column::fields() const { return data_->fields; }
inline const Column& Column::base() const { return data_->child; }
inline const Indices& Column::indices() const { return data_->indices; }

inline bool Column::is_valid(size_t row) const {
  if (validity() && !validity()[row]) return false;
  if (is_flat() || !base().validity()) return true;
  return base().validity()[is_constant() ? 0 : indices()[row]];
}

}  // namespace frazil
