// Fields are read by the numbers that parquet.thrift gives them.
#include "frazil/io/parquet/footer.h"

#include <array>

#include "frazil/base/check.h"
#include "frazil/context/settings.h"
#include "frazil/fs/remote_file.h"
#include "frazil/io/file_kinds.h"
#include "frazil/io/parquet/thrift.h"
#include "frazil/plan/file_dataset.h"

namespace frazil::parquet_io {
namespace {

constexpr size_t kTrailerBytes = sizeof(uint32_t) + kMagic.size();
// A scan keeps its footers' bytes up to one part in this many of the memory limit.
constexpr size_t kKeptFootersPart = 32;
constexpr size_t kKeptRemoteFootersPart = 8;  // Reading one again is a round trip.
constexpr const char* kFooterSubject = "its footer";

size_t footer_size(const InputFile& file) {
  if (file.size() < kMagic.size() + kTrailerBytes) {
    fail<ComputeError>("it has only {} bytes, too few for a Parquet file", file.size());
  }
  const Buffer trailer = file.read(file.size() - kTrailerBytes, kTrailerBytes);
  const std::string_view magic(trailer.as<char>() + sizeof(uint32_t), kMagic.size());
  if (magic == "PARE") fail<ComputeError>("it is encrypted, which is not supported");
  if (magic != kMagic) {
    if (const std::string kind = describe_file_kind(file);
        !kind.empty() && !kind.starts_with("a Parquet"))
      fail<ComputeError>("it is {}", kind);
    fail<ComputeError>("it does not end with PAR1: it is cut short, or not Parquet");
  }
  const auto size = load<uint32_t>(trailer.data());
  if (size > file.size() - kMagic.size() - kTrailerBytes) {
    fail<ComputeError>("its footer claims {} bytes, more than the file has", size);
  }
  return size;
}

void parse_statistics(ThriftReader& in, Wire outer, StoredStatistics& statistics) {
  in.for_each_field(outer, [&](int64_t id, Wire wire) {
    switch (id) {
      case 1: statistics.old_bounds[1] = in.text(wire); break;
      case 2: statistics.old_bounds[0] = in.text(wire); break;
      case 3:
        if (const int64_t count = in.integer(wire); count >= 0) statistics.null_count = count;
        break;
      case 5: statistics.new_bounds[1] = in.text(wire); break;
      case 6: statistics.new_bounds[0] = in.text(wire); break;
      default: in.skip(wire);
    }
  });
}

void parse_chunk_details(ThriftReader& in, Wire outer, ChunkLocation& chunk,
                         StoredStatistics* statistics) {
  int64_t dictionary_offset = 0;
  in.for_each_field(outer, [&](int64_t id, Wire wire) {
    switch (id) {
      case 1: chunk.physical = in.enumerator<PhysicalType>(wire); break;
      case 2:
        in.for_each_element(wire, [&](size_t /*index*/, Wire element) {
          chunk.has_shared_prefixes |= in.enumerator<Encoding>(element) == Encoding::DeltaBytes;
        });
        break;
      case 4:
        if (const size_t codec = in.count(wire);
            codec < kStoredCodecs.size() && kStoredCodecs[codec]) {
          chunk.codec = *kStoredCodecs[codec];
        } else {
          chunk.refusal = "its compression is LZO or unknown, which is not supported";
        }
        break;
      case 5: chunk.level_count = in.count(wire); break;
      case 6: chunk.uncompressed_size = in.integer(wire); break;
      case 7: chunk.stored_size = in.integer(wire); break;
      case 9: chunk.offset = in.integer(wire); break;
      case 11: dictionary_offset = in.integer(wire); break;
      case 12:
        statistics != nullptr ? parse_statistics(in, wire, *statistics) : in.skip(wire);
        break;
      case 14: chunk.bloom_filter.offset = in.integer(wire); break;
      case 15: chunk.bloom_filter.size = in.integer(wire); break;
      default: in.skip(wire);
    }
  });
  // Some writers give an offset of zero for a dictionary that is not there.
  if (dictionary_offset > 0 && static_cast<size_t>(dictionary_offset) < chunk.offset) {
    chunk.stored_dictionary_size = chunk.offset - dictionary_offset;
    chunk.offset = dictionary_offset;
  }
}

ChunkLocation parse_chunk(ThriftReader& in, Wire outer, StoredStatistics* statistics = nullptr) {
  ChunkLocation chunk;
  in.for_each_field(outer, [&](int64_t id, Wire wire) {
    if (id == 1) {
      if (!in.text(wire).empty()) chunk.refusal = "its data lies in another file";
    } else if (id == 3) {
      parse_chunk_details(in, wire, chunk, statistics);
    } else if (id >= 4 && id <= 7) {
      IndexPlace& index = id < 6 ? chunk.offset_index : chunk.column_index;
      (id % 2 == 0 ? index.offset : index.size) = in.integer(wire);
    } else {
      if (id == 8) chunk.refusal = "it is encrypted, which is not supported";
      in.skip(wire);
    }
  });
  return chunk;
}

ChunkLocation parse_chunk_of_leaf(const Buffer& chunks, size_t leaf,
                                  StoredStatistics* statistics = nullptr) {
  ThriftReader in(chunks, kFooterSubject);
  const Wire wire = in.start_list(Wire::List).element;
  for (size_t earlier = 0; earlier < leaf; ++earlier) in.skip(wire);
  return parse_chunk(in, wire, statistics);
}

// What a row group says of itself, to be held against the schema.
struct GroupClaims {
  size_t chunks = 0;
  std::optional<size_t> first_levels;
};

Footer::Group parse_group(ThriftReader& in, Wire outer, GroupClaims& claims) {
  Footer::Group group;
  in.for_each_field(outer, [&](int64_t id, Wire wire) {
    if (id == 1) {
      group.offset = in.position();
      claims.chunks = in.for_each_element(wire, [&](size_t index, Wire element) {
        const ChunkLocation chunk = parse_chunk(in, element);
        if (index == 0 && chunk.refusal == nullptr) claims.first_levels = chunk.level_count;
        group.largest_chunk = std::max(group.largest_chunk, chunk.uncompressed_size);
        group.has_indexes |= chunk.column_index.size > 0 || chunk.bloom_filter.offset > 0;
      });
      group.size = in.position() - group.offset;
    } else if (id == 3) {
      group.rows = in.count(wire);
    } else {
      in.skip(wire);
    }
  });
  return group;
}

void check_leaf_count(ThriftReader& in, Wire outer) {
  size_t leaves = 0;
  in.for_each_element(outer, [&](size_t index, Wire element) {
    bool is_leaf = false;
    in.for_each_field(element, [&](int64_t id, Wire wire) {
      is_leaf |= id == 1;
      in.skip(wire);
    });
    leaves += is_leaf ? 1 : 0;
    // A list takes three elements for its leaf.
    if (leaves > kMaxFileColumns || index > 4 * kMaxFileColumns) check_column_count(SIZE_MAX);
  });
  check_column_count(leaves);
}

template <typename Visit>
void for_each_key_value(ThriftReader& in, Wire outer, const Visit& visit) {
  in.for_each_element(outer, [&](size_t /*index*/, Wire element) {
    std::array<std::string_view, 2> pair;
    in.for_each_field(element, [&](int64_t id, Wire wire) {
      if (id != 1 && id != 2) return in.skip(wire);
      pair[id - 1] = in.text(wire);
    });
    visit(pair[0], pair[1]);
  });
}

}  // namespace

Footer::Footer(ScanFile file, SharedByFooters& shared,
               std::map<std::string, std::string>* key_values)
    : file_(std::move(file)) {
  try {
    read(shared, key_values);
  } catch (const MemoryLimitError& error) {
    fail<MemoryLimitError>("cannot read Parquet file '{}': {}", file_.path, error.what());
  } catch (const ComputeError& error) {
    fail_in_context(error);
  }
}

void Footer::read(SharedByFooters& shared, std::map<std::string, std::string>* key_values) {
  const auto file = file_.open();
  size_ = footer_size(*file);
  offset_ = file->size() - kTrailerBytes - size_;
  const Buffer to_end = file->read(offset_, size_ + kTrailerBytes);
  const Buffer bytes = to_end.slice(0, size_);
  ThriftReader in(bytes, kFooterSubject);
  StoredSchema schema;
  Vector<GroupClaims> claims;
  in.for_each_field(Wire::Struct, [&](int64_t id, Wire wire) {
    const size_t start = in.position();
    if (id == 2 || id == 7) {
      in.require(wire == Wire::List);
      id == 2 ? check_leaf_count(in, wire) : in.skip(wire);
      (id == 2 ? schema.elements : schema.column_orders)
          .assign(bytes.as<char>() + start, in.position() - start);
    } else if (id == 4) {
      in.for_each_element(wire, [&](size_t /*index*/, Wire element) {
        claims.push_back({});
        groups_.push_back(parse_group(in, element, claims.back()));
      });
    } else if (id == 5) {
      for_each_key_value(in, wire, [&](std::string_view key, std::string_view value) {
        if (key == kArrowSchemaKey) schema.arrow_schema = value;
        if (key_values != nullptr) (*key_values)[std::string(key)] = value;
      });
    } else if (id == 6) {
      schema.created_by = in.text(wire);
    } else {
      in.skip(wire);
    }
  });
  in.require(!schema.elements.empty());
  layout_ = shared.layouts.layout_of(std::move(schema));

  for (size_t index = 0; index < groups_.size(); ++index) {
    // A count of rows is answered from here, so hold it against another that the footer has.
    const size_t rows = groups_[index].rows;
    const size_t levels = claims[index].first_levels.value_or(rows);
    const bool is_sound =
        claims[index].chunks == layout_->leaves.size() &&
        (levels == rows || (levels > rows && (layout_->leaves[0].column.max_repetition > 0 ||
                                              !layout_->fields[0].refusal.empty())));
    if (!is_sound) fail<ComputeError>("row group {} disagrees with its columns", index);
  }
  const auto remote = as_remote(file_);
  if (remote) remote->note_footer(to_end);
  const size_t part = remote ? kKeptRemoteFootersPart : kKeptFootersPart;
  if ((shared.kept_bytes += size_) <= settings().memory_limit / part) kept_ = bytes;
}

Buffer Footer::bytes_at(size_t offset, size_t size) const {
  return kept_ ? kept_.slice(offset, size) : file_.open()->read(offset_ + offset, size);
}

Vector<ChunkLocation> Footer::chunks(size_t group) const {
  const Buffer bytes = bytes_at(groups_[group].offset, groups_[group].size);
  ThriftReader in(bytes, kFooterSubject);
  Vector<ChunkLocation> chunks;
  chunks.reserve(layout_->leaves.size());
  in.for_each_element(Wire::List,
                      [&](size_t /*leaf*/, Wire wire) { chunks.push_back(parse_chunk(in, wire)); });
  in.require(chunks.size() == layout_->leaves.size());
  return chunks;
}

ChunkLocation Footer::chunk(size_t group, size_t leaf) const {
  return parse_chunk_of_leaf(bytes_at(groups_[group].offset, groups_[group].size), leaf);
}

std::vector<ChunkStatistics> Footer::statistics(size_t leaf) const {
  const Buffer bytes = bytes_at(0, size_);
  std::vector<ChunkStatistics> all;
  for (const Group& group : groups_) {
    StoredStatistics stored;
    const StoredLeaf& described = layout_->leaves[leaf];
    const bool agrees =
        parse_chunk_of_leaf(bytes.slice(group.offset, group.size), leaf, &stored).physical ==
        described.column.physical;
    all.push_back(agrees ? decode_statistics(described, stored) : ChunkStatistics());
  }
  return all;
}

void Footer::fail_in_context(const Error& error, std::optional<size_t> field) const {
  std::string part;
  if (field) {
    const std::vector<StoredField>& fields = layout_->fields;
    size_t column = *field < layout_->schema.size() ? *field : 0;
    while (fields[column].end_leaf < fields[*field].end_leaf) ++column;
    part = fmt::format("column '{}' of ", layout_->schema[column].name);
  }
  fail<ComputeError>("cannot read {}Parquet file '{}': {}", part, file_.path, error.what());
}

}  // namespace frazil::parquet_io
