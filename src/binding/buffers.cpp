#include "binding/buffers.h"

#include <cmath>

#include "frazil/base/check.h"

namespace frazil::binding {
namespace {

// Below this a copy is cheaper than taking the GIL to give the memory back.
constexpr size_t kLeastBorrowedBytes = size_t{64} << 10;

class ExportedBuffer {
 public:
  explicit ExportedBuffer(nb::handle exporter) {
    if (PyObject_GetBuffer(exporter.ptr(), &view_, PyBUF_C_CONTIGUOUS) != 0) {
      throw nb::python_error();
    }
  }
  ExportedBuffer(const ExportedBuffer&) = delete;
  ExportedBuffer& operator=(const ExportedBuffer&) = delete;
  ~ExportedBuffer() {
    release_with_gil([](void* view) { PyBuffer_Release(static_cast<Py_buffer*>(view)); }, &view_);
  }

  const Py_buffer& view() const { return view_; }

 private:
  Py_buffer view_{};
};

template <typename T, typename Test>
Column keep_where(const Column& column, const Test& test) {
  const T* values = column.values<T>();
  if (std::all_of(values, values + column.size(), test)) return column;
  return column.keep_valid(
      Bitmap::from_test(column.size(), [&](size_t row) { return test(values[row]); }));
}

Column without_missing(const Column& column, bool nan_to_null) {
  const DataType& type = column.type();
  if (type.is_temporal()) {
    return keep_where<int64_t>(column, [](int64_t value) { return value != INT64_MIN; });
  }
  if (!nan_to_null || !type.is_float()) return column;
  if (type == Float16) {
    return keep_where<Half>(column, [](Half value) { return !std::isnan(value.to_float()); });
  }
  const auto is_number = [](double value) { return !std::isnan(value); };
  return type == Float32 ? keep_where<float>(column, is_number)
                         : keep_where<double>(column, is_number);
}

struct OwnedBytes {
  Buffer buffer;
};

int export_bytes(PyObject* self, Py_buffer* view, int flags) {
  const Buffer& buffer = nb::inst_ptr<OwnedBytes>(self)->buffer;
  return PyBuffer_FillInfo(view, self, buffer.data(), static_cast<Py_ssize_t>(buffer.size()), 1,
                           flags);
}

}  // namespace

Column column_from_buffer(nb::handle exporter, const DataType& type, bool nan_to_null) {
  const auto exported = std::make_shared<const ExportedBuffer>(exporter);
  const Py_buffer& view = exported->view();
  const auto bytes = static_cast<size_t>(view.len);
  FRAZIL_CHECK(static_cast<size_t>(view.itemsize) == (type == Boolean ? 1 : type.width()));

  Column column;
  if (type == Boolean) {
    const auto* flags = static_cast<const uint8_t*>(view.buf);
    column = Column::of_bits(bytes, Bitmap::from_test(bytes, [&](size_t i) { return flags[i]; }));
  } else {
    const bool borrows =
        bytes >= kLeastBorrowedBytes && reinterpret_cast<uintptr_t>(view.buf) % type.width() == 0;
    Buffer values =
        borrows ? Buffer::borrow(view.buf, bytes, exported) : Buffer::copy_of(view.buf, bytes);
    column = without_missing(Column::of_values(type, std::move(values)), nan_to_null);
  }
  for (int axis = view.ndim - 1; axis > 0; --axis) {
    size_t rows = 1;
    for (int outer = 0; outer < axis; ++outer) rows *= static_cast<size_t>(view.shape[outer]);
    column = Column::of_arrays(Array(column.type(), static_cast<size_t>(view.shape[axis])), rows,
                               column);
  }
  return column;
}

nb::object buffer_of(const Column& column) {
  Buffer bytes = column.buffer();
  if (column.type() == Boolean) {
    bytes = Buffer::allocate(column.size());
    for (size_t row = 0; row < column.size(); ++row) bytes.data()[row] = column.bits()[row] ? 1 : 0;
  }
  if (!bytes) bytes = Buffer::allocate(0);
  return checked(PyMemoryView_FromObject(nb::cast(OwnedBytes{std::move(bytes)}).ptr()));
}

void bind_buffers(nb::module_& module) {
  static PyType_Slot slots[] = {{Py_bf_getbuffer, reinterpret_cast<void*>(export_bytes)},
                                {0, nullptr}};
  const nb::class_<OwnedBytes> bound(module, "OwnedBytes", nb::type_slots(slots));
}

}  // namespace frazil::binding
