#include "frazil/column/column.h"

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/column/label_uses.h"
#include "frazil/column/objects.h"
#include "frazil/memory/counted.h"

namespace frazil {

Column::Column(Data data) {
  // It is made after the data, so it goes before the codes do.
  struct WithLabels : Counted<Data> {
    explicit WithLabels(Data&& data)
        : Counted(std::move(data), 0), use(*type.categories(), {buffer.as<uint32_t>(), size}) {}

    LabelUse use;
  };
  if (data.type.id() == TypeId::Categorical && data.form == Form::Flat) {
    data_ = std::make_shared<const WithLabels>(std::move(data));
    return;
  }
  const size_t other_bytes = data.fields.capacity() * sizeof(Column);
  data_ = std::make_shared<const Counted<Data>>(std::move(data), other_bytes);
}

Column Column::of_values(DataType type, Buffer values, Bitmap validity) {
  FRAZIL_CHECK(type.width() > 0 && type.storage() != Storage::View);
  const size_t size = values.size() / type.width();
  return Column({.type = std::move(type),
                 .size = size,
                 .validity = std::move(validity),
                 .buffer = std::move(values)});
}

Column Column::of_bits(size_t size, Bitmap bits, Bitmap validity) {
  FRAZIL_CHECK(bits);
  return Column(
      {.type = Boolean, .size = size, .validity = std::move(validity), .bits = std::move(bits)});
}

Column Column::of_views(DataType type, Buffer views, std::shared_ptr<const Heaps> heaps,
                        Bitmap validity, bool sparse_heaps) {
  FRAZIL_CHECK(type.storage() == Storage::View);
  const size_t size = views.size() / sizeof(View);
  return Column({.type = std::move(type),
                 .size = size,
                 .sparse_heaps = sparse_heaps && heaps != nullptr,
                 .validity = std::move(validity),
                 .buffer = std::move(views),
                 .heaps = std::move(heaps)});
}

Column Column::of_lists(DataType type, Buffer offsets, Column elements, Bitmap validity) {
  FRAZIL_CHECK(type.storage() == Storage::List && type.inner() == elements.type());
  FRAZIL_CHECK(offsets.size() >= sizeof(int64_t));
  const size_t size = offsets.size() / sizeof(int64_t) - 1;
  FRAZIL_CHECK(static_cast<size_t>(offsets.as<int64_t>()[size]) <= elements.size());
  return Column({.type = std::move(type),
                 .size = size,
                 .validity = std::move(validity),
                 .buffer = std::move(offsets),
                 .child = flatten(std::move(elements))});
}

Column Column::of_arrays(DataType type, size_t size, Column elements, Bitmap validity) {
  FRAZIL_CHECK(type.storage() == Storage::Array && type.inner() == elements.type());
  FRAZIL_CHECK(elements.size() == size * type.array_size());
  return Column({.type = std::move(type),
                 .size = size,
                 .validity = std::move(validity),
                 .child = flatten(std::move(elements))});
}

Column Column::of_structs(DataType type, size_t size, std::vector<Column> fields, Bitmap validity) {
  FRAZIL_CHECK(type.fields().size() == fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    FRAZIL_CHECK(fields[i].size() == size && fields[i].type() == type.fields()[i].type);
    fields[i] = flatten(fields[i]).keep_valid(validity);
  }
  if (is_object(type)) fields[0] = holding_pools(fields[0]);
  return Column({.type = std::move(type),
                 .size = size,
                 .validity = std::move(validity),
                 .fields = std::move(fields)});
}

Column Column::nulls(const DataType& type, size_t size) {
  Data data{.type = type, .size = size};
  if (size > 0 || type.is_null()) data.validity = Bitmap::filled(size, false);
  switch (type.storage()) {
    case Storage::Null: break;
    case Storage::Bit: data.bits = Bitmap::filled(size, false); break;
    case Storage::List:
      data.buffer = Buffer::zeroed((size + 1) * sizeof(int64_t));
      data.child = empty(type.inner());
      break;
    case Storage::Array: data.child = nulls(type.inner(), size * type.array_size()); break;
    case Storage::Struct:
      for (const Field& field : type.fields()) data.fields.push_back(nulls(field.type, size));
      break;
    default: data.buffer = Buffer::zeroed(size * type.width());
  }
  return Column(std::move(data));
}

Column Column::constant(const Column& one_row, size_t size) {
  FRAZIL_CHECK(one_row.size() == 1);
  Column base = flatten(one_row);
  // Without a needless bitmap, may_have_nulls() is exact for a constant.
  if (base.validity() && base.is_valid(0)) {
    Data valid = *base.data_;
    valid.validity = {};
    base = Column(std::move(valid));
  }
  return Column({.type = one_row.type(), .size = size, .form = Form::Constant, .child = base});
}

Column Column::indexed(Column base, Indices indices, Bitmap validity) {
  FRAZIL_CHECK(base.is_flat() && (base.size() > 0 || indices.empty()));
  return Column({.type = base.type(),
                 .size = indices.size(),
                 .form = Form::Indexed,
                 .validity = std::move(validity),
                 .indices = std::move(indices),
                 .child = std::move(base)});
}

bool Column::may_have_nulls() const { return validity() || (!is_flat() && base().validity()); }

size_t Column::null_count() const {
  return may_have_nulls() ? size() - row_validity().count_set(size()) : 0;
}

Bitmap Column::row_validity() const {
  if (is_flat() || !base().validity()) return validity();
  if (is_constant()) return Bitmap::filled(size(), false);
  return intersect(validity(), gather_bits(base().validity(), indices()), size());
}

size_t Column::byte_size() const {
  size_t bytes = buffer().size() + indices().buffer().size();
  if (validity()) bytes += divide_up(size(), 8);
  if (bits()) bytes += divide_up(size(), 8);
  if (heaps()) {
    for (const Buffer& heap : *heaps()) bytes += heap.size();
  }
  if (data_->child) bytes += data_->child.byte_size();
  for (const Column& field : fields()) bytes += field.byte_size();
  return bytes;
}

Column Column::slice(size_t offset, size_t size) const {
  FRAZIL_CHECK(offset + size <= this->size());
  if (size == this->size()) return *this;
  Data data = *data_;
  data.size = size;
  data.validity = validity().slice(offset);
  data.bits = bits().slice(offset);
  if (is_indexed()) {
    data.indices = indices().slice(offset, size);
  } else if (is_flat() && type().storage() == Storage::List) {
    data.buffer = buffer().slice(offset * sizeof(int64_t), (size + 1) * sizeof(int64_t));
  } else if (is_flat() && type().storage() == Storage::Array) {
    data.child = elements().slice(offset * type().array_size(), size * type().array_size());
  } else if (buffer()) {
    data.buffer = buffer().slice(offset * type().width(), size * type().width());
  }
  for (Column& field : data.fields) field = field.slice(offset, size);
  return Column(std::move(data));
}

Column Column::relabel(DataType type) const {
  if (type == this->type()) return *this;
  FRAZIL_CHECK(type.storage() == this->type().storage());
  Data data = *data_;
  if (data.child) data.child = data.child.relabel(is_flat() ? type.inner() : type);
  for (size_t i = 0; i < data.fields.size(); ++i) {
    data.fields[i] = data.fields[i].relabel(type.fields()[i].type);
  }
  data.type = std::move(type);
  return Column(std::move(data));
}

Column Column::keep_valid(const Bitmap& valid) const {
  if (!valid) return *this;
  if (is_constant()) return indexed(base(), Vector<uint32_t>(size(), 0), valid);
  Data data = *data_;
  data.validity = intersect(validity(), valid, size());
  for (Column& field : data.fields) field = field.keep_valid(valid);
  return Column(std::move(data));
}

size_t Column::element_offset(size_t row) const {
  return buffer() ? static_cast<size_t>(offsets()[row]) : row * type().array_size();
}

Column Column::elements_at(size_t row) const {
  const size_t first = element_offset(row);
  return elements().slice(first, element_offset(row + 1) - first);
}

}  // namespace frazil
