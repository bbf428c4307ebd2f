#include "frazil/arrow/arrow_import.h"

#include "frazil/arrow/arrow_format.h"
#include "frazil/column/categories.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/extension.h"
#include "frazil/column/gather.h"
#include "frazil/column/label_uses.h"

namespace frazil {
namespace {

void require(bool condition, std::string_view fault) {
  if (!condition) fail<ComputeError>("malformed Arrow array: {}", fault);
}

bool is_zero_padded(const View& view) {
  if (view.size >= View::kInlineSize) return true;
  return (load<uint128_t>(&view) >> (32 + 8 * view.size)) == 0;
}

// Converts a run of one array's rows. `owner` keeps the array's memory alive.
class ArrayImporter {
 public:
  ArrayImporter(const ArrowSchema& schema, const ArrowArray& array,
                const std::shared_ptr<const void>& owner, int64_t first, int64_t rows)
      : schema_(schema),
        array_(array),
        owner_(owner),
        format_(schema.format),
        first_(static_cast<size_t>(array.offset + first)),
        rows_(static_cast<size_t>(rows)) {
    require(array.offset >= 0 && first >= 0 && rows >= 0 && first + rows <= array.length,
            "rows lie outside it");
    require(array.n_children == schema.n_children, "its children differ from its schema's");
    if (rows > 0 && array.null_count != 0 && array.n_buffers > 0 && array.buffers[0] != nullptr) {
      validity_ = bitmap(0);
      if (validity_.count_set(rows_) == rows_) validity_ = {};
    }
  }

  Column import(const DataType& type) const {
    if (rows_ == 0 || type.is_null()) return Column::nulls(type, rows_);
    if (is_extension(type)) return to_extension(import(storage_type(type)), type);
    if (schema_.dictionary != nullptr) return from_dictionary(type);
    switch (type.storage()) {
      case Storage::Bit: return Column::of_bits(rows_, bitmap(1), validity_);
      case Storage::View: return strings(type);
      case Storage::List:
        if (format_[1] == 'v') return from_list_views(type);
        return lists(type);
      case Storage::Array: {
        const size_t size = type.array_size();
        return Column::of_arrays(type, rows_, child(0, type.inner(), first_ * size, rows_ * size),
                                 validity_);
      }
      case Storage::Struct: {
        std::vector<Column> fields;
        for (const Field& field : type.fields()) {
          fields.push_back(child(fields.size(), field.type, first_, rows_));
        }
        return Column::of_structs(type, rows_, std::move(fields), validity_);
      }
      default: return Column::of_values(type, fixed_width(type), validity_);
    }
  }

 private:
  bool is_valid(size_t row) const { return !validity_ || validity_[row]; }

  const char* bytes(int64_t buffer) const {
    require(buffer < array_.n_buffers && array_.buffers[buffer] != nullptr, "a buffer is missing");
    return static_cast<const char*>(array_.buffers[buffer]);
  }

  // A signed integer of 4 or 8 bytes.
  int64_t integer_at(const char* values, size_t width, size_t row) const {
    const char* address = values + (first_ + row) * width;
    return width == 4 ? load<int32_t>(address) : load<int64_t>(address);
  }

  Bitmap bitmap(int64_t buffer) const {
    const size_t shift = first_ % 8;
    return Bitmap(Buffer::copy_of(bytes(buffer) + first_ / 8, divide_up(shift + rows_, 8)), shift);
  }

  Buffer borrow_values(size_t width, size_t count) const {
    const char* start = bytes(1) + first_ * width;
    if (reinterpret_cast<uintptr_t>(start) % width != 0) {
      return Buffer::copy_of(start, count * width);
    }
    return Buffer::borrow(start, count * width, owner_);
  }

  Column child(size_t index, const DataType& type, size_t first, size_t rows) const {
    return ArrayImporter(*schema_.children[index], *array_.children[index], owner_,
                         static_cast<int64_t>(first), static_cast<int64_t>(rows))
        .import(type);
  }

  Buffer fixed_width(const DataType& type) const {
    if (type.is_decimal() && std::ranges::count(format_, ',') == 2 && !format_.ends_with(",128")) {
      return decimals();
    }
    const int64_t factor = arrow_unit_factor(format_);
    if (factor == 1) return borrow_values(type.width(), rows_);
    const size_t width = format_ == "tts" || format_ == "ttm" ? 4 : 8;
    const char* source = bytes(1);
    Vector<int64_t> values(rows_);
    for (size_t row = 0; row < rows_; ++row) {
      const int64_t value = integer_at(source, width, row);
      if (__builtin_mul_overflow(value, factor, &values[row]) && is_valid(row)) {
        fail<ComputeError>("the Arrow value {} is out of range for {}", value, type.to_string());
      }
    }
    return values.release();
  }

  // With at most 38 digits, the upper half of a 256-bit decimal only repeats the sign.
  Buffer decimals() const {
    const char* source = bytes(1);
    const bool is_wide = format_.ends_with(",256");
    const size_t width = format_.ends_with(",32") ? 4 : 8;
    Vector<int128_t> values(rows_);
    for (size_t row = 0; row < rows_; ++row) {
      values[row] = is_wide ? load<int128_t>(source + (first_ + row) * 2 * sizeof(int128_t))
                            : integer_at(source, width, row);
    }
    return values.release();
  }

  Column strings(const DataType& type) const {
    if (format_[0] == 'v') return from_views(type);
    if (format_[0] == 'w') {
      const int64_t size = std::stoll(std::string(format_.substr(2)));
      return from_offsets(type, 1,
                          [&](size_t row) { return static_cast<int64_t>(first_ + row) * size; });
    }
    const char* offsets = bytes(1);
    const size_t width = format_ == "u" || format_ == "z" ? 4 : 8;
    return from_offsets(type, 2, [&](size_t row) { return integer_at(offsets, width, row); });
  }

  template <typename OffsetAt>
  Column from_offsets(const DataType& type, int64_t buffer, const OffsetAt& offset_at) const {
    constexpr auto kMaxHeap = static_cast<int64_t>(View::kMaxSize);
    const int64_t last = offset_at(rows_);
    int64_t start = offset_at(0);
    const char* text = start == last ? "" : bytes(buffer);
    int64_t heap_start = 0;
    Heaps heaps;
    Vector<View> views(rows_);
    for (size_t row = 0; row < rows_; ++row) {
      const int64_t end = offset_at(row + 1);
      require(0 <= start && start <= end && end <= last, "its offsets do not ascend");
      require(end - start <= kMaxHeap, "a string is longer than 2 GiB");
      const std::string_view value(text + start, static_cast<size_t>(end - start));
      if (value.size() > View::kInlineSize && (heaps.empty() || end - heap_start > kMaxHeap)) {
        heap_start = start;
        heaps.push_back(Buffer::borrow(text + start, std::min(last - start, kMaxHeap), owner_));
      }
      views[row] = View::of(value, static_cast<uint32_t>(heaps.size() - 1),
                            static_cast<uint32_t>(start - heap_start));
      start = end;
    }
    return Column::of_views(type, views.release(), share(std::move(heaps)), validity_);
  }

  Column from_views(const DataType& type) const {
    Heaps heaps;
    // After the validity and the views come the heaps, and then the sizes of those.
    for (int64_t heap = 0; heap + 3 < array_.n_buffers; ++heap) {
      const auto size = load<uint64_t>(bytes(array_.n_buffers - 1) + heap * sizeof(int64_t));
      heaps.push_back(Buffer::borrow(array_.buffers[2 + heap], size, owner_));
    }
    Buffer views = borrow_values(sizeof(View), rows_);
    size_t used_bytes = 0;
    for (size_t row = 0; row < rows_; ++row) {
      const View view = views.as<View>()[row];
      const bool is_sound = view.is_inline()
                                ? is_zero_padded(view)
                                : view.heap < heaps.size() &&
                                      size_t{view.offset} + view.size <= heaps[view.heap].size();
      if (is_sound) {
        used_bytes += view.size;
        continue;
      }
      require(view.is_inline() || !is_valid(row), "a string lies outside its buffer");
      if (!views.is_exclusive()) views = Buffer::copy_of(views.data(), views.size());
      views.as<View>()[row] = view.is_inline() ? View::of(view.text(nullptr)) : View{};
    }
    size_t heap_bytes = 0;
    for (const Buffer& heap : heaps) heap_bytes += heap.size();
    return Column::of_views(type, std::move(views), share(std::move(heaps)), validity_,
                            /*sparse_heaps=*/used_bytes < heap_bytes / 2);
  }

  static std::shared_ptr<const Heaps> share(Heaps heaps) {
    return heaps.empty() ? nullptr : std::make_shared<const Heaps>(std::move(heaps));
  }

  Column lists(const DataType& type) const {
    const size_t width = format_ == "+L" ? 8 : 4;
    const char* source = bytes(1);
    const int64_t first = integer_at(source, width, 0);
    Buffer buffer;
    if (width == sizeof(int64_t) && first == 0) {
      buffer = borrow_values(width, rows_ + 1);
    } else {
      Vector<int64_t> rebased(rows_ + 1);
      for (size_t row = 0; row <= rows_; ++row) {
        rebased[row] = integer_at(source, width, row) - first;
      }
      buffer = rebased.release();
    }
    const std::span offsets(buffer.as<int64_t>(), rows_ + 1);
    require(std::ranges::is_sorted(offsets), "its offsets do not ascend");
    return Column::of_lists(type, buffer, child(0, type.inner(), first, offsets.back()), validity_);
  }

  Column from_list_views(const DataType& type) const {
    const size_t width = format_ == "+vL" ? 8 : 4;
    const int64_t length = array_.children[0]->length;
    require(length <= static_cast<int64_t>(kMaxColumnRows), "it has too many elements");
    Vector<int64_t> offsets(1, 0);
    Vector<uint32_t> picked;
    for (size_t row = 0; row < rows_; ++row) {
      if (is_valid(row)) {
        const int64_t start = integer_at(bytes(1), width, row);
        const int64_t size = integer_at(bytes(2), width, row);
        require(start >= 0 && size >= 0 && size <= length - start, "a list lies outside it");
        for (int64_t i = 0; i < size; ++i) picked.push_back(static_cast<uint32_t>(start + i));
      }
      offsets.push_back(static_cast<int64_t>(picked.size()));
    }
    Column elements = gather(child(0, type.inner(), 0, length), std::move(picked));
    return Column::of_lists(type, offsets.release(), std::move(elements), validity_);
  }

  Column from_dictionary(const DataType& type) const {
    require(array_.dictionary != nullptr, "its dictionary is missing");
    const ArrayImporter entries(*schema_.dictionary, *array_.dictionary, owner_, 0,
                                array_.dictionary->length);
    const bool has_labels = type.has_categories() && schema_.dictionary->dictionary == nullptr;
    Column values = entries.import(has_labels ? String : type);
    if (has_labels) values = encode_labels(values, type);

    const auto* index_type = std::ranges::find(kArrowFormats, format_, &ArrowFormat::format);
    require(index_type != kArrowFormats.end() && DataType(index_type->id).is_integer(),
            "its dictionary indices are not integers");
    Vector<uint32_t> indices(rows_);
    dispatch_integer(DataType(index_type->id).storage(), [&]<typename T>(T) {
      const char* source = bytes(1) + first_ * sizeof(T);
      for (size_t row = 0; row < rows_; ++row) {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): a negative index becomes too large
        const auto index = static_cast<uint64_t>(load<T>(source + row * sizeof(T)));
        if (index >= values.size()) require(!is_valid(row), "an index is outside its dictionary");
        indices[row] = index < values.size() ? static_cast<uint32_t>(index) : 0;
      }
    });
    return gather(values, std::move(indices), validity_);
  }

  const ArrowSchema& schema_;
  const ArrowArray& array_;
  const std::shared_ptr<const void>& owner_;
  std::string_view format_;
  size_t first_;
  size_t rows_;
  Bitmap validity_;
};

Column import_rows(const ArrowSchema& schema, const DataType& type, ArrowArray* array,
                   int64_t first, int64_t rows) {
  const auto owner = std::make_shared<const Released<ArrowArray>>(array);
  return ArrayImporter(schema, *owner, owner, first, rows).import(type);
}

class StreamReader {
 public:
  explicit StreamReader(ArrowArrayStream* stream) : stream_(stream) {
    if (stream_.release == nullptr) fail<ArgumentError>("the Arrow stream was already consumed");
    check(stream_.get_schema(&stream_, &schema_));
  }

  const ArrowSchema& schema() const { return schema_; }

  template <typename Visit>
  void for_each_array(const Visit& visit) {
    while (true) {
      Released<ArrowArray> array;
      check(stream_.get_next(&stream_, &array));
      if (array.release == nullptr) return;
      visit(array);
    }
  }

 private:
  void check(int code) {
    if (code == 0) return;
    const char* message = stream_.get_last_error(&stream_);
    fail<ComputeError>("the Arrow stream failed: {}",
                       message != nullptr ? message : std::generic_category().message(code));
  }

  Released<ArrowArrayStream> stream_;
  Released<ArrowSchema> schema_;
};

}  // namespace

Column encode_labels(const Column& labels, const DataType& type) {
  drop_unused_labels();
  const Column codes = flatten(type.categories()->encode(labels));
  if (codes.null_count() != labels.null_count()) {
    size_t row = 0;
    while (codes.is_valid(row) || !labels.is_valid(row)) ++row;
    fail<ComputeError>("the label '{}' is not among its Enum's categories",
                       flatten(labels).string_at(row));
  }
  return codes.relabel(type);
}

Column import_column(const ArrowSchema& schema, ArrowArray* array) {
  Released<ArrowArray> owned(array);
  if (owned.release == nullptr) fail<ArgumentError>("the Arrow array was already consumed");
  return import_rows(schema, import_field(schema).type, &owned, 0, owned.length);
}

Table import_table(ArrowArrayStream* stream) {
  StreamReader reader(stream);
  Schema schema = import_schema(reader.schema());
  std::vector<std::vector<Column>> pieces(schema.size());
  size_t height = 0;
  reader.for_each_array([&](ArrowArray& array) {
    require(array.n_children == reader.schema().n_children, "a batch differs from its schema");
    height += static_cast<size_t>(array.length);
    if (array.null_count != 0 && array.n_buffers > 0 && array.buffers[0] != nullptr) {
      const DataType type = Struct({schema.begin(), schema.end()});
      const Column rows = import_rows(reader.schema(), type, &array, 0, array.length);
      for (size_t i = 0; i < schema.size(); ++i) pieces[i].push_back(rows.fields()[i]);
      return;
    }
    // Each column takes over its own child, so that dropping a column frees it.
    for (size_t i = 0; i < schema.size(); ++i) {
      pieces[i].push_back(import_rows(*reader.schema().children[i], schema[i].type,
                                      array.children[i], array.offset, array.length));
    }
  });
  std::vector<PiecedColumn> columns;
  columns.reserve(schema.size());
  for (size_t i = 0; i < schema.size(); ++i) {
    columns.emplace_back(schema[i].type, std::move(pieces[i]));
  }
  return {std::move(schema), std::move(columns), height};
}

NamedPieces import_pieces(ArrowArrayStream* stream) {
  StreamReader reader(stream);
  Field field = import_field(reader.schema());
  std::vector<Column> pieces;
  reader.for_each_array([&](ArrowArray& array) {
    pieces.push_back(import_rows(reader.schema(), field.type, &array, 0, array.length));
  });
  return {std::move(field.name), PiecedColumn(field.type, std::move(pieces))};
}

}  // namespace frazil
