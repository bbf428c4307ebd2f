// Arrow IPC, in either layout. A file's morsels are runs of its record batches; a stream can only
// be read from its start, and so is one morsel.
#include <arrow/array/array_base.h>
#include <arrow/c/bridge.h>
#include <arrow/extension_type.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>

#include "frazil/arrow/arrow_import.h"
#include "frazil/column/gather.h"
#include "frazil/column/uuid.h"
#include "frazil/io/arrow_adapters.h"
#include "frazil/io/file_kinds.h"
#include "frazil/io/formats.h"
#include "frazil/io/scan/file_source.h"
#include "frazil/io/stored_types.h"
#include "frazil/plan/table_source.h"
#include "frazil/text/utf8.h"

namespace frazil::ipc {
namespace {

using RecordBatchPtr = std::shared_ptr<arrow::RecordBatch>;
using NextBatch = std::function<RecordBatchPtr()>;

// A file ends with its footer, the footer's length, and what it also starts with.
constexpr std::string_view kMagic = "ARROW1";
constexpr size_t kTrailerBytes = sizeof(uint32_t) + kMagic.size();
constexpr size_t kGuessedValueBytes = 8;

template <typename Action>
auto naming_file(const ScanFile& file, const Action& action) {
  try {
    return action();
  } catch (const MemoryLimitError& error) {
    // Running out of memory may mean a corrupt length, and not only a large batch.
    fail<MemoryLimitError>("cannot read Arrow IPC file '{}': {}", file.path, error.what());
  } catch (const DuplicateError& error) {
    fail<DuplicateError>("cannot read Arrow IPC file '{}': {}", file.path, error.what());
  } catch (const ComputeError& error) {
    fail<ComputeError>("cannot read Arrow IPC file '{}': {}", file.path, error.what());
  }
}

std::string read_text(const InputFile& file, size_t offset, size_t size) {
  const Buffer bytes = file.read(offset, size);
  return {bytes.as<char>(), bytes.size()};
}

// Arrow was told that these are 64-bit integers, so it has checked for half their bytes.
void check_wide_buffers(const ArrowSchema& schema, const arrow::ArrayData& data) {
  if (std::string_view(schema.format).starts_with("_pl") && data.length > 0 &&
      data.buffers[1]->size() / int64_t{sizeof(int128_t)} < data.offset + data.length) {
    fail<ComputeError>("a buffer is too short for its values");
  }
  for (int64_t i = 0; i < schema.n_children; ++i) {
    check_wide_buffers(*schema.children[i], *data.child_data.at(i));
  }
}

void mark_uuid_leaves(const arrow::DataType& type, std::vector<bool>& is_uuid) {
  if (type.id() == arrow::Type::EXTENSION) {
    const auto& extension = static_cast<const arrow::ExtensionType&>(type);
    if (extension.extension_name() != kUuidName)
      return mark_uuid_leaves(*extension.storage_type(), is_uuid);
    return is_uuid.push_back(true);
  }
  if (type.num_fields() == 0) is_uuid.push_back(false);
  for (const auto& field : type.fields()) mark_uuid_leaves(*field->type(), is_uuid);
}

class IpcDataset final : public FileDataset {
 public:
  explicit IpcDataset(ScanFile file) : file_(std::move(file)) {
    naming_file(file_, [&] {
      const auto input = file_.open();
      find_schema(*input);
      if (is_stream_) {
        read_schema(*open_stream({})->schema());
        rows_ = input->size() / (kGuessedValueBytes * schema_.size() + 1);
        return;
      }
      const auto reader = open_file({});
      read_schema(*reader->schema());
      batches_ = reader->num_record_batches();
      rows_ = std::max<int64_t>(unwrap(reader->CountRows()), 0);
      morsel_batches_ =
          std::clamp<size_t>(preferred_morsel_rows() * batches_ / (rows_ + 1), 1, batches_ + 1);
    });
  }

  const Schema& schema() const override { return schema_; }
  size_t morsel_count() const override { return divide_up(batches_, morsel_batches_); }
  std::optional<size_t> morsel_rows(size_t /*morsel*/) const override { return std::nullopt; }
  size_t estimated_rows() const override { return rows_; }

  size_t held_bytes(std::span<const size_t> /*columns*/) const override { return 0; }

  std::unique_ptr<MorselReader> open_within(size_t morsel, std::span<const size_t> columns,
                                            const ReadRequest& /*request*/) const override {
    std::vector<int> fields(columns.begin(), columns.end());
    std::ranges::sort(fields);
    // Arrow treats an empty list of fields as all of them.
    if (fields.empty() && !schema_.empty()) fields.push_back(0);
    return naming_file(
        file_, [&] { return std::make_unique<Reader>(*this, fields, batches_of(morsel, fields)); });
  }

 private:
  class Reader final : public MorselReader {
   public:
    Reader(const IpcDataset& dataset, std::vector<int> fields, NextBatch next)
        : dataset_(dataset), fields_(std::move(fields)), next_(std::move(next)) {}

    size_t advance(size_t max_rows) override {
      start_ += rows_;
      while (!batch_ || start_ == static_cast<size_t>(batch_->num_rows())) {
        start_ = rows_ = 0;
        columns_.assign(fields_.size(), {});
        batch_ = nullptr;
        batch_ = naming_file(dataset_.file_, next_);
        if (!batch_) return 0;
        naming_file(dataset_.file_, [&] { check_arrow(batch_->Validate()); });
      }
      return rows_ = std::min(max_rows, batch_->num_rows() - start_);
    }

    Column read(size_t column, const Indices* rows) override {
      const auto at = static_cast<int>(std::ranges::lower_bound(fields_, static_cast<int>(column)) -
                                       fields_.begin());
      if (!columns_[at]) {
        columns_[at] =
            naming_file(dataset_.file_, [&] { return dataset_.import(*batch_, at, column); });
      }
      const Column window = columns_[at].slice(start_, rows_);
      return rows == nullptr ? window : take(window, *rows);
    }

   private:
    const IpcDataset& dataset_;
    std::vector<int> fields_;
    NextBatch next_;
    RecordBatchPtr batch_;
    std::vector<Column> columns_;
    size_t start_ = 0;
    size_t rows_ = 0;
  };

  void find_schema(const InputFile& input) {
    if (input.size() < kTrailerBytes) fail<ComputeError>("it has only {} bytes", input.size());
    const std::string start = read_text(input, 0, kTrailerBytes);
    is_stream_ = !start.starts_with(kMagic);
    size_t size = 0;
    if (is_stream_) {
      const size_t marker = load<uint32_t>(start.data()) == UINT32_MAX ? 4 : 0;
      size = marker + sizeof(uint32_t) + load<uint32_t>(start.data() + marker);
      if (size > input.size()) {
        const std::string kind = marker == 0 ? describe_file_kind(input) : "";
        fail<ComputeError>("it is {}", kind.empty() ? "cut short, or not Arrow IPC" : kind);
      }
    } else {
      const std::string trailer = read_text(input, input.size() - kTrailerBytes, kTrailerBytes);
      size = load<uint32_t>(trailer.data());
      if (!trailer.ends_with(kMagic) || size > input.size() - kTrailerBytes) {
        fail<ComputeError>("it does not end with ARROW1: it is cut short, or damaged");
      }
      narrowed_offset_ = input.size() - kTrailerBytes - size;
    }
    std::string bytes = read_text(input, narrowed_offset_, size);
    wide_integers_ = narrow_integers(bytes, is_stream_ ? SchemaIn::Message : SchemaIn::Footer);
    if (!wide_integers_.empty()) narrowed_ = std::move(bytes);
  }

  void read_schema(const arrow::Schema& stored) {
    size_t leaves = 0;
    for (const auto& field : stored.fields()) {
      first_leaves_.push_back(leaves);
      Released<ArrowSchema> exported = export_field(*field, schema_.size());
      for_each_leaf(exported, [&](ArrowSchema&) { ++leaves; });
      std::vector<bool> is_uuid;
      mark_uuid_leaves(*field->type(), is_uuid);
      try {
        const Field own = import_field(exported);
        schema_.add({own.name, with_uuids(own.type, is_uuid)});
      } catch (const ComputeError& error) {
        refusals_[schema_.size()] = error.what();
        schema_.add({replace_invalid_utf8(field->name()), Binary});
      }
    }
  }

  Released<ArrowSchema> export_field(const arrow::Field& field, size_t column) const {
    Released<ArrowSchema> exported;
    check_arrow(arrow::ExportField(field, &exported));
    for_each_leaf(exported, [&, number = first_leaves_[column]](ArrowSchema& leaf) mutable {
      const auto found = std::ranges::find(wide_integers_, number++, &WideInteger::leaf);
      if (found == wide_integers_.end()) return;
      if (leaf.dictionary != nullptr ||
          std::string_view(leaf.format) != (found->is_signed ? "l" : "L")) {
        fail<ComputeError>("its 128-bit integers are stored in a way that is not supported");
      }
      leaf.format = found->is_signed ? "_pli128" : "_plu128";
    });
    return exported;
  }

  Column import(const arrow::RecordBatch& batch, int at, size_t column) const {
    if (const auto refusal = refusals_.find(column); refusal != refusals_.end()) {
      fail<ComputeError>("in column '{}', {}; select the other columns", schema_[column].name,
                         refusal->second);
    }
    // Reading alone checks neither offsets, UTF-8 nor dictionary indices.
    check_arrow(batch.column(at)->ValidateFull());
    const Released<ArrowSchema> schema = export_field(*batch.schema()->field(at), column);
    check_wide_buffers(schema, *batch.column_data(at));
    Released<ArrowArray> array;
    check_arrow(arrow::ExportArray(*batch.column(at), &array));
    return conform(import_column(schema, &array), schema_[column].type);
  }

  static arrow::ipc::IpcReadOptions read_options(std::vector<int> fields) {
    auto options = arrow::ipc::IpcReadOptions::Defaults();
    options.memory_pool = arrow_pool();
    options.use_threads = false;
    options.max_recursion_depth = kMaxTypeDepth;
    options.included_fields = std::move(fields);
    return options;
  }

  std::shared_ptr<arrow::io::RandomAccessFile> input() const {
    return arrow_input(with_bytes_at(file_.open(), narrowed_offset_, narrowed_));
  }
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> open_file(std::vector<int> fields) const {
    return unwrap(
        arrow::ipc::RecordBatchFileReader::Open(input(), read_options(std::move(fields))));
  }
  std::shared_ptr<arrow::RecordBatchReader> open_stream(std::vector<int> fields) const {
    return unwrap(
        arrow::ipc::RecordBatchStreamReader::Open(input(), read_options(std::move(fields))));
  }

  NextBatch batches_of(size_t morsel, const std::vector<int>& fields) const {
    if (is_stream_) return [reader = open_stream(fields)] { return unwrap(reader->Next()); };
    return [reader = open_file(fields), next = morsel * morsel_batches_,
            end = std::min((morsel + 1) * morsel_batches_, batches_)]() mutable {
      return next < end ? unwrap(reader->ReadRecordBatch(static_cast<int>(next++))) : nullptr;
    };
  }

  ScanFile file_;
  bool is_stream_ = false;
  std::vector<WideInteger> wide_integers_;
  std::string narrowed_;  // What Arrow is to see of the schema, if it has wide integers.
  size_t narrowed_offset_ = 0;
  Schema schema_;
  std::map<size_t, std::string> refusals_;  // Why a column, which is then Binary, cannot be read.
  std::vector<size_t> first_leaves_;
  size_t batches_ = 1;
  size_t morsel_batches_ = 1;
  size_t rows_ = 0;
};

}  // namespace
}  // namespace frazil::ipc

namespace frazil {

std::shared_ptr<const Source> ipc_source(std::vector<Input> inputs, ScanOptions scan) {
  return file_source("ipc", std::move(inputs), std::move(scan), open_each([](const ScanFile& file) {
                       return std::make_shared<ipc::IpcDataset>(file);
                     }));
}

}  // namespace frazil
