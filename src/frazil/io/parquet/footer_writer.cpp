// Fields are written by the numbers that parquet.thrift gives them.
#include "frazil/io/parquet/footer_writer.h"

#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/column/gather.h"
#include "frazil/io/parquet/thrift_writer.h"

namespace frazil::parquet_io {
namespace {

enum DescriptionPart : uint8_t { kMetadata, kColumnIndex, kOffsetIndex };

// A footer's count of rows, and the start of its list of row groups. The schema comes before them.
Bytes counts_in_thrift(size_t rows, size_t groups) {
  Bytes bytes;
  ThriftWriter out(bytes, 2);
  out.int64(3, rows);
  out.start_list(4, Wire::Struct, groups);
  return bytes;
}

// Where those lie in a footer.
std::pair<size_t, size_t> find_counts(std::string_view footer) {
  const Buffer bytes = Buffer::copy_of(footer.data(), footer.size());
  ThriftReader in(bytes, "a new footer");
  std::pair<size_t, size_t> range;
  in.for_each_field(Wire::Struct, [&](int64_t id, Wire wire) {
    in.skip(wire);
    if (id == 2) range.first = in.position();
    if (id == 4) range.second = in.position();
  });
  return range;
}

}  // namespace

void FooterWriter::add_row_group(const RowGroup& group, std::span<const ChunkDescription> chunks) {
  groups_.push_back(group);
  if (chunks.empty()) return;
  Batch batch{chunks.size()};
  for (const auto part : {&ChunkDescription::metadata, &ChunkDescription::column_index,
                          &ChunkDescription::offset_index}) {
    ColumnBuilder texts(Binary, chunks.size());
    for (const ChunkDescription& chunk : chunks) texts.append_string(text_of(chunk.*part));
    batch.columns.push_back(texts.finish());
  }
  chunks_.append(std::move(batch), 0);
}

void FooterWriter::write_indexes(OutputFile& file, size_t kind) const {
  for (size_t group = 0; group < chunks_.size(); ++group) {
    const Column indexes = flatten(chunks_.read(group, {&kind, 1}).columns[0]);
    std::string all;
    for (size_t chunk = 0; chunk < indexes.size(); ++chunk) all += indexes.string_at(chunk);
    file.write(all);
  }
}

void FooterWriter::write_row_groups(OutputFile& file, size_t column_indexes,
                                    size_t offset_indexes) {
  for (size_t index = 0; index < groups_.size(); ++index) {
    Batch chunks = index < chunks_.size() ? chunks_.take(index) : Batch{0};
    for (Column& part : chunks.columns) part = flatten(part);
    const auto describe = [&](ThriftWriter& out, size_t chunk) {
      const auto point_to = [&](int id, DescriptionPart part, size_t& offset) {
        const size_t size = chunks.columns[part].string_at(chunk).size();
        if (size == 0) return;
        out.int64(id, std::exchange(offset, offset + size));
        out.int32(id + 1, size);
      };
      out.int64(2, 0);  // Required, and no longer used.
      out.nested(3, chunks.columns[kMetadata].string_at(chunk));
      point_to(4, kOffsetIndex, offset_indexes);
      point_to(6, kColumnIndex, column_indexes);
    };
    Bytes bytes;
    ThriftWriter::append_struct(bytes, [&](ThriftWriter& out) {
      out.start_list(1, Wire::Struct, chunks.rows);
      for (size_t chunk = 0; chunk < chunks.rows; ++chunk) {
        out.append_struct([&](ThriftWriter& inner) { describe(inner, chunk); });
      }
      const RowGroup& group = groups_[index];
      out.int64(2, group.uncompressed_bytes);
      out.int64(3, group.rows);
      out.int64(5, group.offset);
      out.int64(6, group.stored_bytes);
    });
    file.write(text_of(bytes));
  }
}

void FooterWriter::write(OutputFile& file, std::string_view without_rows) {
  chunks_.seal();
  const size_t column_indexes = file.size();
  write_indexes(file, kColumnIndex);
  const size_t offset_indexes = file.size();
  write_indexes(file, kOffsetIndex);

  const size_t start = file.size();
  const auto [counts_start, counts_end] = find_counts(without_rows);
  size_t rows = 0;
  for (const RowGroup& group : groups_) rows += group.rows;
  file.write(without_rows.substr(0, counts_start));
  file.write(text_of(counts_in_thrift(rows, groups_.size())));
  write_row_groups(file, column_indexes, offset_indexes);
  std::string rest(without_rows.substr(counts_end));
  const size_t size = file.size() - start + rest.size();
  if (size > INT32_MAX) {
    fail<ComputeError>(
        "a Parquet footer cannot describe {} row groups; give a larger "
        "`row_group_size`, or write several files",
        groups_.size());
  }
  rest.resize(rest.size() + sizeof(uint32_t));
  store(&rest[rest.size() - sizeof(uint32_t)], static_cast<uint32_t>(size));
  file.write(rest += kMagic);
}

}  // namespace frazil::parquet_io
