#include "frazil/io/parquet/footer_writer.h"

#include <parquet/exception.h>
#include <parquet/schema.h>

#include "frazil/base/check.h"
#include "frazil/column/scalar.h"
#include "frazil/io/parquet/format.h"
#include "frazil/io/parquet/value_encoder.h"

namespace frazil::parquet_io {
namespace {

// About two megabytes in libparquet's form.
constexpr size_t kChunksInBuilder = 2048;

// A footer's fields `num_rows` and the start of `row_groups`, in Thrift's compact protocol.
std::string counts_in_thrift(size_t rows, size_t groups) {
  constexpr uint8_t kNextInt64 = 0x16;
  constexpr uint8_t kNextList = 0x19;
  constexpr uint8_t kOfStructs = 0x0C;
  constexpr size_t kLongList = 15;
  Bytes out;
  out.push_back(kNextInt64);
  append_varint(out, 2 * rows);
  out.push_back(kNextList);
  out.push_back(static_cast<uint8_t>(std::min(groups, kLongList) << 4 | kOfStructs));
  if (groups >= kLongList) append_varint(out, groups);
  return {out.begin(), out.end()};
}

}  // namespace

FooterWriter::FooterWriter(std::shared_ptr<parquet::SchemaDescriptor> schema,
                           std::shared_ptr<parquet::WriterProperties> properties)
    : schema_(std::move(schema)),
      properties_(std::move(properties)),
      builder_(parquet::FileMetaDataBuilder::Make(schema_.get(), properties_)) {}

parquet::RowGroupMetaDataBuilder& FooterWriter::add_row_group(size_t rows) {
  if ((groups_ - stored_groups_) * schema_->num_columns() >= kChunksInBuilder) store_row_groups();
  rows_ += rows;
  ++groups_;
  parquet::RowGroupMetaDataBuilder& group = *builder_->AppendRowGroup();
  group.set_num_rows(static_cast<int64_t>(rows));
  return group;
}

// A footer of the row groups in the builder, which then starts anew.
std::string FooterWriter::take_serialized(
    const std::shared_ptr<const arrow::KeyValueMetadata>& pairs) {
  try {
    return std::exchange(builder_, parquet::FileMetaDataBuilder::Make(schema_.get(), properties_))
        ->Finish(pairs)
        ->SerializeToString();
  } catch (const parquet::ParquetException& error) {
    fail<ComputeError>("cannot write Parquet: {}", error.what());
  }
}

// The row groups are cut out of their footer, where it differs from a footer without any.
void FooterWriter::store_row_groups() {
  const std::string footer = take_serialized();
  if (stored_groups_ == 0) {
    const std::string empty = take_serialized();
    const std::string no_counts = counts_in_thrift(0, 0);
    head_bytes_ = empty.rfind(no_counts);
    FRAZIL_CHECK(head_bytes_ != std::string::npos);
    tail_bytes_ = empty.size() - head_bytes_ - no_counts.size();
  }
  const std::string counts = counts_in_thrift(rows_ - stored_rows_, groups_ - stored_groups_);
  FRAZIL_CHECK(footer.compare(head_bytes_, counts.size(), counts) == 0);
  const size_t start = head_bytes_ + counts.size();
  const Scalar groups(footer.substr(start, footer.size() - start - tail_bytes_), Binary);
  stored_.append({1, {groups.column()}}, 0);
  stored_rows_ = rows_;
  stored_groups_ = groups_;
}

void FooterWriter::write(OutputFile& file,
                         const std::shared_ptr<const arrow::KeyValueMetadata>& pairs) {
  const size_t start = file.size();
  if (stored_groups_ > 0) store_row_groups();
  std::string rest = take_serialized(pairs);
  if (stored_groups_ > 0) {
    file.write(rest.substr(0, head_bytes_) + counts_in_thrift(rows_, groups_));
    stored_.seal();
    for (size_t i = 0; i < stored_.size(); ++i) file.write(stored_.take(i).columns[0].string_at(0));
    rest.erase(0, head_bytes_ + counts_in_thrift(0, 0).size());
  }
  const size_t size = file.size() - start + rest.size();
  if (size > INT32_MAX) {
    fail<ComputeError>(
        "a Parquet footer cannot describe {} row groups; give a larger "
        "`row_group_size`, or write several files",
        groups_);
  }
  rest.resize(rest.size() + sizeof(uint32_t));
  store(&rest[rest.size() - sizeof(uint32_t)], static_cast<uint32_t>(size));
  file.write(rest += kMagic);
}

}  // namespace frazil::parquet_io
