#include "frazil/io/ipc/array_loader.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>

#include "frazil/arrow/arrow_library.h"
#include "frazil/column/bitmap.h"
#include "frazil/column/string_view.h"
#include "frazil/io/arrow_adapters.h"

namespace frazil::ipc {
namespace {

using Id = arrow::Type;

// Strings are read one by one if the ranges that hold them are this many times their size.
constexpr size_t kScatteredRatio = 4;

class HeldBuffer final : public arrow::Buffer {
 public:
  explicit HeldBuffer(frazil::Buffer bytes)
      : arrow::Buffer(bytes.data(), static_cast<int64_t>(bytes.size())), bytes_(std::move(bytes)) {}

 private:
  frazil::Buffer bytes_;
};

void require_fit(bool fits) {
  if (!fits) fail<ComputeError>("a batch does not fit its schema, or its own offsets");
}

size_t times(size_t count, size_t each) {
  size_t product = 0;
  require_fit(!__builtin_mul_overflow(count, each, &product));
  return product;
}

// The array's own buffers, without its children's.
size_t count_buffers(const arrow::DataType& type, const Message& message, size_t heap_count) {
  if (type.id() == Id::NA || type.id() == Id::RUN_END_ENCODED) return 0;
  const size_t listed = type.layout().buffers.size();
  if (arrow::is_union(type.id())) return message.unions_have_validity ? listed : listed - 1;
  if (!arrow::is_binary_view_like(type.id())) return listed;
  require_fit(heap_count < message.heap_counts.size() &&
              message.heap_counts[heap_count] <= message.buffers.size());
  return listed + message.heap_counts[heap_count];
}

// Reads the buffers of one array, for some of its rows.
class RowsOfArray {
 public:
  RowsOfArray(ArrayLoader& loader, size_t first_buffer, ArrayRows rows)
      : loader_(loader), first_buffer_(first_buffer), rows_(rows) {}

  Buffer bits(size_t buffer) {
    const size_t shift = rows_.first % 8;
    const Buffer bytes = read(buffer, rows_.first / 8, divide_up(shift + rows_.count, 8));
    return shift == 0 ? bytes : Bitmap(bytes, shift).aligned(rows_.count);
  }

  Buffer values(size_t buffer, size_t width) {
    return read(buffer, times(rows_.first, width), times(rows_.count, width));
  }

  // They start at zero. `inner` becomes the bytes or elements that they span.
  template <typename T>
  Buffer offsets(ArrayRows& inner) {
    const Buffer stored = read(1, times(rows_.first, sizeof(T)), times(rows_.count + 1, sizeof(T)));
    using Unsigned = std::make_unsigned_t<T>;
    Vector<Unsigned> own(rows_.count + 1);
    const auto first = load<Unsigned>(stored.data());
    for (size_t i = 0; i < own.size(); ++i)
      own[i] = load<Unsigned>(stored.data() + i * sizeof(T)) - first;
    require_fit(static_cast<T>(first) >= 0 && static_cast<T>(own.back()) >= 0);
    inner = {first, own.back()};
    return own.release();
  }

  Buffer read(size_t buffer, size_t offset, size_t size) {
    charge(size);
    return loader_.body.read(first_buffer_ + buffer, offset, size);
  }

  // The views, and then the parts of the heaps that they use.
  std::vector<Buffer> views(size_t heap_count) {
    const Buffer stored = values(1, sizeof(View));
    std::vector<Buffer> buffers{Buffer::copy_of(stored.data(), stored.size())};
    const std::span views(buffers[0].as<View>(), rows_.count);
    std::vector<Span> spans(heap_count);
    size_t used = 0;
    for (View& view : views) {
      if (view.is_inline()) continue;
      Span* const span = view.heap < heap_count ? &spans[view.heap] : nullptr;
      if (span != nullptr && span->end == 0) span->size = loader_.body.size_of(heap(view.heap));
      // Such a view is sound only in a null row, which validation will tell.
      if (span == nullptr || size_t{view.offset} + view.size > span->size) {
        view.heap = kNoHeap;
        continue;
      }
      span->first = std::min<size_t>(span->first, view.offset);
      span->end = std::max(span->end, size_t{view.offset} + view.size);
      used += view.size;
    }
    size_t spanned = 0;
    for (const Span& span : spans) spanned += span.end - std::min(span.first, span.end);
    if (spanned / kScatteredRatio > used && used <= View::kMaxSize) {
      buffers.push_back(gather_strings(views, used));
      return buffers;
    }
    for (size_t i = 0; i < spans.size(); ++i) {
      if (spans[i].end == 0) continue;
      spans[i].number = static_cast<uint32_t>(buffers.size() - 1);
      buffers.push_back(read(2 + i, spans[i].first, spans[i].end - spans[i].first));
    }
    for (View& view : views) {
      if (view.is_inline() || view.heap == kNoHeap) continue;
      view.offset -= spans[view.heap].first;
      view.heap = spans[view.heap].number;
    }
    return buffers;
  }

 private:
  static constexpr uint32_t kNoHeap = INT32_MAX;

  struct Span {
    size_t size = 0;  // Of the whole heap.
    size_t first = SIZE_MAX;
    size_t end = 0;
    uint32_t number = 0;
  };

  size_t heap(size_t number) const { return first_buffer_ + 2 + number; }

  void charge(size_t bytes) {
    if (loader_.allowed_bytes == SIZE_MAX) return;
    if (bytes > loader_.allowed_bytes) throw TooManyBytes();
    loader_.allowed_bytes -= bytes;
  }

  Buffer gather_strings(std::span<View> views, size_t bytes) {
    charge(bytes);
    Buffer strings = Buffer::allocate(bytes);
    uint32_t end = 0;
    for (View& view : views) {
      if (view.is_inline() || view.heap == kNoHeap) continue;
      loader_.body.read_scattered(heap(view.heap), view.offset, view.size, strings.data() + end);
      view.heap = 0;
      view.offset = std::exchange(end, end + view.size);
    }
    return strings;
  }

  ArrayLoader& loader_;
  size_t first_buffer_;
  ArrayRows rows_;
};

// All buffers but the validity. `inner` becomes the rows of the children; none stands for all.
std::vector<Buffer> read_rows(RowsOfArray& array, const ArrayShape& shape, size_t buffer_count,
                              std::optional<ArrayRows>& inner) {
  const arrow::DataType& type = without_extension(*shape.type);
  switch (type.id()) {
    case Id::BOOL: return {array.bits(1)};
    case Id::STRUCT: return {};
    case Id::FIXED_SIZE_LIST: {
      const size_t size = static_cast<const arrow::FixedSizeListType&>(type).list_size();
      inner = {times(inner.value().first, size), times(inner.value().count, size)};
      return {};
    }
    case Id::LIST:
    case Id::MAP: return {array.offsets<int32_t>(inner.value())};
    case Id::LARGE_LIST: return {array.offsets<int64_t>(inner.value())};
    case Id::LIST_VIEW:
    case Id::LARGE_LIST_VIEW: {
      const size_t width = type.id() == Id::LIST_VIEW ? sizeof(int32_t) : sizeof(int64_t);
      inner.reset();
      return {array.values(1, width), array.values(2, width)};
    }
    case Id::STRING_VIEW:
    case Id::BINARY_VIEW: return array.views(buffer_count - 2);
    default: break;
  }
  if (arrow::is_base_binary_like(type.id())) {
    ArrayRows text{};
    const Buffer offsets = arrow::is_binary_like(type.id()) ? array.offsets<int32_t>(text)
                                                            : array.offsets<int64_t>(text);
    return {offsets, array.read(2, text.first, text.count)};
  }
  require_fit(type.byte_width() >= 0);
  return {array.values(1, shape.is_wide_integer ? sizeof(int128_t) : type.byte_width())};
}

}  // namespace

std::shared_ptr<arrow::Array> validated(const ArrayPtr& data) {
  std::shared_ptr<arrow::Array> array = arrow::MakeArray(data);
  check_arrow(array->ValidateFull());
  return array;
}

void ArrayPlace::pass(const ArrayShape& shape, const Message& message) {
  const arrow::DataType& type = without_extension(*shape.type);
  ++node;
  buffer += count_buffers(type, message, heap_count);
  if (arrow::is_binary_view_like(type.id())) ++heap_count;
  if (shape.dictionary_id) return;
  for (const ArrayShape& child : shape.children) pass(child, message);
}

ArrayPtr ArrayLoader::load(const ArrayShape& shape, ArrayPlace place,
                           std::optional<ArrayRows> rows) {
  require_fit(place.node < message.nodes.size());
  const auto [length, null_count] = message.nodes[place.node];
  require_fit(!rows || (rows->first <= length && rows->count <= length - rows->first));
  const arrow::DataType& type = without_extension(*shape.type);
  const size_t buffer_count = count_buffers(type, message, place.heap_count);
  const auto data =
      arrow::ArrayData::Make(shape.type, static_cast<int64_t>(rows ? rows->count : length),
                             {nullptr}, static_cast<int64_t>(null_count));
  if (buffer_count == 0) {
    data->null_count = data->length;
    return data;
  }

  Buffer validity;
  std::vector<Buffer> buffers;
  if (!rows) {
    if (null_count > 0) validity = body.read_whole(place.buffer);
    for (size_t i = 1; i < buffer_count; ++i) buffers.push_back(body.read_whole(place.buffer + i));
  } else if (rows->count == 0) {
    data->null_count = 0;
    buffers.resize(type.layout().buffers.size() - 1, Buffer::allocate(0));
    rows->first = 0;
  } else {
    RowsOfArray array(*this, place.buffer, *rows);
    if (null_count > 0) {
      validity = array.bits(0);
      data->null_count = arrow::kUnknownNullCount;
    }
    buffers = read_rows(array, shape, buffer_count, rows);
  }
  if (validity) data->buffers[0] = std::make_shared<HeldBuffer>(std::move(validity));
  for (Buffer& buffer : buffers)
    data->buffers.push_back(std::make_shared<HeldBuffer>(std::move(buffer)));

  if (shape.dictionary_id) {
    data->dictionary = dictionary_of(shape);
    return data;
  }
  ArrayPlace inner{place.node + 1, place.buffer + buffer_count, place.heap_count};
  for (const ArrayShape& child : shape.children) {
    data->child_data.push_back(load(child, inner, rows));
    inner.pass(child, message);
  }
  // Arrow aborts on such a map, rather than report it.
  if (type.id() == Id::MAP) {
    const arrow::ArrayData& entries = *data->child_data[0];
    require_fit(entries.null_count == 0 && entries.child_data[0]->null_count == 0);
  }
  return data;
}

}  // namespace frazil::ipc
