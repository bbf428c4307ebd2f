// Writes Arrow IPC, with record batches encoded side by side.
//
// Each column of categories has one dictionary, which grows as labels are met. A file may not
// replace a dictionary, so it gets each at its end; a stream gets it anew whenever it has grown.
#include <arrow/array/builder_binary.h>
#include <arrow/array/util.h>
#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>

#include "frazil/arrow/arrow_export.h"
#include "frazil/column/builder.h"
#include "frazil/column/categories.h"
#include "frazil/column/gather.h"
#include "frazil/column/string_table.h"
#include "frazil/function/cast.h"
#include "frazil/io/arrow_adapters.h"
#include "frazil/io/formats.h"
#include "frazil/io/sink/group_writer.h"
#include "frazil/io/stored_types.h"

namespace frazil::ipc {
namespace {

using arrow::ipc::IpcPayload;

// The footer's length and "ARROW1".
constexpr size_t kTrailerBytes = 10;
constexpr size_t kGatheredBytes = 64 << 10;

// Gathers small pieces. It keeps the file's errors, which Arrow would reduce to their messages.
class ArrowOutput final : public arrow::io::OutputStream {
 public:
  using OutputStream::Write;

  explicit ArrowOutput(OutputFile& file) : file_(file) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<int64_t> Tell() const override {
    return static_cast<int64_t>(file_.size() + gathered_.size());
  }

  arrow::Status Write(const void* data, int64_t size) override {
    const std::string_view bytes(static_cast<const char*>(data), size);
    try {
      if (holds_ || gathered_.size() + bytes.size() <= kGatheredBytes) {
        gathered_ += bytes;
      } else {
        flush();
        file_.write(bytes);
      }
      return arrow::Status::OK();
    } catch (...) {
      error_ = std::current_exception();
      return arrow::Status::IOError("");
    }
  }

  void check(const arrow::Status& status) const {
    if (error_) std::rethrow_exception(error_);
    check_arrow(status);
  }
  // Gathers all that follows, until flush().
  std::string& hold() {
    holds_ = true;
    return gathered_;
  }
  void flush() { file_.write(std::exchange(gathered_, {})); }

 private:
  OutputFile& file_;
  std::string gathered_;
  bool holds_ = false;
  std::exception_ptr error_;
};

// A shared heap would put the strings of other rows into the file.
Column with_own_heaps(const Column& strings) {
  ColumnBuilder builder(strings.type(), strings.size());
  for (size_t row = 0; row < strings.size(); ++row) {
    if (!strings.is_valid(row)) {
      builder.append_nulls();
    } else if (const View& view = strings.views()[row]; view.is_inline()) {
      builder.append_value(view);
    } else {
      builder.append_string(view.text(strings.heap_data()));
    }
  }
  return builder.finish();
}

// The same values as `type`, which has large strings where `data` has views.
std::shared_ptr<arrow::ArrayData> without_views(const std::shared_ptr<arrow::ArrayData>& data,
                                                const std::shared_ptr<arrow::DataType>& type) {
  std::shared_ptr<arrow::ArrayData> result = data->Copy();
  if (arrow::is_binary_view_like(data->type->id())) {
    result->type = arrow::binary_view();
    const arrow::BinaryViewArray views(result);
    arrow::LargeBinaryBuilder builder(arrow_pool());
    for (int64_t row = 0; row < views.length(); ++row) {
      check_arrow(views.IsNull(row) ? builder.AppendNull() : builder.Append(views.GetView(row)));
    }
    result = unwrap(builder.Finish())->data()->Copy();
  }
  for (int i = 0; i < type->num_fields(); ++i) {
    result->child_data[i] = without_views(data->child_data[i], type->field(i)->type());
  }
  result->type = type;
  return result;
}

class IpcWriter final : public GroupWriter {
 public:
  IpcWriter(OutputFile& file, const Schema& schema, IpcLayout layout,
            const IpcWriteOptions& options, arrow::Compression::type codec)
      : GroupWriter(options.record_batch_size),
        types_(schema.dtypes()),
        is_stream_(layout == IpcLayout::Stream),
        has_views_(options.string_views),
        codec_(codec),
        viewed_(storage_schema(schema, true)),
        stored_(storage_schema(schema, has_views_)),
        output_(file) {
    for (const DataType& type : types_) {
      map_leaves(Column::empty(type), [&](const Column& leaf) {
        if (leaf.type().has_categories()) dictionaries_.emplace_back(leaf.type());
        return leaf;
      });
    }
    const auto stated = stated_schema(schema, has_views_, wide_leaves_);
    using namespace arrow::ipc::internal;
    writer_ = unwrap(is_stream_ ? MakePayloadStreamWriter(&output_, write_options())
                                : MakePayloadFileWriter(&output_, stated, write_options()));
    output_.check(writer_->Start());
    IpcPayload payload;
    check_arrow(GetSchemaPayload(*stated, write_options(),
                                 arrow::ipc::DictionaryFieldMapper(*stated), &payload));
    std::string message = std::string(sizeof(uint32_t), '\0') + payload.metadata->ToString();
    widen_integers(message, SchemaIn::Message, wide_leaves_);
    payload.metadata = arrow::Buffer::FromString(message.substr(sizeof(uint32_t)));
    output_.check(writer_->WritePayload(payload));
  }

 private:
  struct Dictionary {
    explicit Dictionary(DataType type) : type(std::move(type)) {}

    DataType type;
    std::mutex mutex;
    StringTable labels;  // Unless it is an Enum's.
    std::optional<size_t> written;
  };

  // With categories as their codes, and 128-bit integers as bytes.
  static std::shared_ptr<arrow::Schema> storage_schema(const Schema& schema, bool has_views) {
    Released<ArrowSchema> exported;
    export_schema(schema, &exported);
    for_each_leaf(exported, [&](ArrowSchema& leaf) {
      const std::string_view format = leaf.format;
      leaf.dictionary = nullptr;
      if (format.starts_with("_pl")) leaf.format = "w:16";
      if (format.starts_with('v') && !has_views) leaf.format = format == "vu" ? "U" : "Z";
    });
    return unwrap(arrow::ImportSchema(&exported));
  }

  arrow::ipc::IpcWriteOptions write_options() const {
    auto options = arrow::ipc::IpcWriteOptions::Defaults();
    options.memory_pool = arrow_pool();
    options.use_threads = false;
    options.max_recursion_depth = kMaxTypeDepth + 1;
    if (codec_ != arrow::Compression::UNCOMPRESSED)
      options.codec = unwrap(arrow::util::Codec::Create(codec_));
    return options;
  }

  static Column codes_in(Dictionary& dictionary, const Column& column) {
    Vector<uint32_t> codes(column.size());
    if (column.type().id() == TypeId::Enum) {
      std::copy_n(column.values<uint32_t>(), codes.size(), codes.data());
    } else {
      const Column labels = flatten(decode_categories(column));
      const std::scoped_lock lock(dictionary.mutex);
      dictionary.labels.insert(labels, codes.data());
    }
    for (size_t row = 0; row < codes.size(); ++row)
      codes[row] = column.is_valid(row) ? codes[row] : 0;
    return flatten(cast_column(Column::of_values(UInt32, codes.release(), column.validity()),
                               DataType(column.type().categories()->physical())));
  }

  Write encode(std::vector<Batch> batches) override {
    Batch batch = concat_batches(types_, std::exchange(batches, {}));
    size_t dictionary = 0;
    for (Column& column : batch.columns) {
      column = map_leaves(column, [&](const Column& leaf) {
        if (leaf.type().has_categories()) return codes_in(dictionaries_[dictionary++], leaf);
        return leaf.heaps() && has_views_ ? with_own_heaps(leaf) : leaf;
      });
    }
    Released<ArrowArray> exported;
    export_batch(batch, &exported);
    auto rows = unwrap(arrow::ImportRecordBatch(&exported, viewed_));
    if (!has_views_) {
      arrow::ArrayDataVector columns;
      for (int i = 0; i < rows->num_columns(); ++i) {
        columns.push_back(without_views(rows->column_data(i), stored_->field(i)->type()));
      }
      rows = arrow::RecordBatch::Make(stored_, rows->num_rows(), std::move(columns));
    }
    IpcPayload payload;
    check_arrow(GetRecordBatchPayload(*rows, write_options(), &payload));
    return [this, payload = std::move(payload)] {
      if (is_stream_) write_dictionaries();
      output_.check(writer_->WritePayload(payload));
    };
  }

  void write_dictionaries() {
    int64_t id = -1;
    for (Dictionary& dictionary : dictionaries_) {
      ++id;
      const std::scoped_lock lock(dictionary.mutex);
      const Column labels = dictionary.type.id() == TypeId::Enum
                                ? dictionary.type.categories()->labels()
                                : dictionary.labels.strings(String);
      if (std::exchange(dictionary.written, labels.size()) == labels.size()) continue;
      Released<ArrowArray> exported;
      export_column(with_own_heaps(labels), &exported);
      auto array = unwrap(arrow::ImportArray(&exported, arrow::utf8_view()));
      if (!has_views_) array = arrow::MakeArray(without_views(array->data(), arrow::large_utf8()));
      IpcPayload payload;
      check_arrow(GetDictionaryPayload(id, array, write_options(), &payload));
      output_.check(writer_->WritePayload(payload));
    }
  }

  void write_end() override {
    if (!is_stream_) write_dictionaries();
    std::string& end = output_.hold();
    output_.check(writer_->Close());
    if (!is_stream_) {
      const size_t size = load<uint32_t>(end.data() + end.size() - kTrailerBytes);
      std::string footer = end.substr(end.size() - kTrailerBytes - size, size);
      widen_integers(footer, SchemaIn::Footer, wide_leaves_);
      end.replace(end.size() - kTrailerBytes - size, size, footer);
    }
    output_.flush();
  }

  std::vector<DataType> types_;
  bool is_stream_;
  bool has_views_;
  arrow::Compression::type codec_;
  std::shared_ptr<arrow::Schema> viewed_;
  std::shared_ptr<arrow::Schema> stored_;
  std::vector<size_t> wide_leaves_;
  std::deque<Dictionary> dictionaries_;  // In the order of their ids.
  ArrowOutput output_;
  std::unique_ptr<arrow::ipc::internal::IpcPayloadWriter> writer_;
};

class IpcFormat final : public OutputFormat {
 public:
  IpcFormat(IpcLayout layout, IpcWriteOptions options)
      : layout_(layout), options_(std::move(options)) {
    if (options_.record_batch_size == 0)
      fail<ArgumentError>("`record_batch_size` must be at least 1");
    if (options_.compression == "lz4") {
      codec_ = arrow::Compression::LZ4_FRAME;
    } else if (options_.compression == "zstd") {
      codec_ = arrow::Compression::ZSTD;
    } else if (options_.compression != "uncompressed") {
      fail<ArgumentError>("`compression` must be 'uncompressed', 'lz4' or 'zstd', got '{}'",
                          options_.compression);
    }
  }

  std::string extension() const override { return ".ipc"; }

  std::unique_ptr<SinkWriter> open(OutputFile& file, const Schema& schema) const override {
    return std::make_unique<IpcWriter>(file, schema, layout_, options_, codec_);
  }

 private:
  IpcLayout layout_;
  IpcWriteOptions options_;
  arrow::Compression::type codec_ = arrow::Compression::UNCOMPRESSED;
};

}  // namespace
}  // namespace frazil::ipc

namespace frazil {

std::shared_ptr<const OutputFormat> ipc_format(IpcLayout layout, IpcWriteOptions options) {
  return std::make_shared<ipc::IpcFormat>(layout, std::move(options));
}

}  // namespace frazil
