#include "frazil/io/parquet/bloom_filter.h"

#include <parquet/xxhasher.h>

#include <array>
#include <bit>

#include "frazil/io/parquet/thrift_writer.h"

namespace frazil::parquet_io {
namespace {

using Block = std::array<uint32_t, 8>;

// The format's multipliers, one for each word of a block.
constexpr Block kSalts = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                          0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
// This many values set half a block's bits, at which one test in a hundred matches falsely.
constexpr size_t kValuesInBlock = 24;
// Other readers refuse filters above 128 MiB.
constexpr size_t kMaxBlocks = (size_t{128} << 20) / sizeof(Block);
constexpr size_t kMaxFilterHeaderBytes = 64;

size_t block_of(uint64_t hash, size_t blocks) { return (hash >> 32) * blocks >> 32; }

uint32_t bit_of(uint64_t hash, size_t word) {
  return uint32_t{1} << (static_cast<uint32_t>(hash) * kSalts[word] >> 27);
}

// Of each value's plain encoding, without a string's length.
Vector<uint64_t> hashes_of(const Column& values, const FlatColumn& column) {
  const parquet::XxHasher hasher;
  Vector<uint64_t> hashes(values.size());
  if (values.type().storage() == Storage::View) {
    for (size_t row = 0; row < values.size(); ++row)
      hashes[row] = hasher.Hash(values.string_at(row));
    return hashes;
  }
  Bytes stored;
  append_plain(stored, values, column);
  for (size_t row = 0; row < values.size(); ++row) {
    hashes[row] = hasher.Hash(text_of(stored).substr(row * column.width, column.width));
  }
  return hashes;
}

// Halving the blocks sends the values of each two neighbours to one, so a filter that was sized for
// more distinct values than it got can shrink.
void fold_while_sparse(Vector<Block>& blocks) {
  while (blocks.size() > 1) {
    Vector<Block> folded(blocks.size() / 2);
    size_t bits = 0;
    for (size_t i = 0; i < folded.size(); ++i) {
      for (size_t word = 0; word < kSalts.size(); ++word) {
        folded[i][word] = blocks[2 * i][word] | blocks[2 * i + 1][word];
        bits += std::popcount(folded[i][word]);
      }
    }
    if (bits > folded.size() * sizeof(Block) * 8 / 2) return;
    blocks = std::move(folded);
  }
}

// Zero unless the filter has the one algorithm, hash and compression that the format defines.
size_t parse_filter_bytes(ThriftReader& in) {
  size_t bytes = 0;
  size_t known_choices = 0;
  in.for_each_field(Wire::Struct, [&](int64_t id, Wire wire) {
    if (id == 1) {
      bytes = in.count(wire);
    } else if (id <= 4) {
      in.for_each_field(wire, [&](int64_t choice, Wire inner) {
        known_choices += choice == 1 ? 1 : 0;
        in.skip(inner);
      });
    } else {
      in.skip(wire);
    }
  });
  return known_choices == 3 ? bytes : 0;
}

}  // namespace

bool suits_bloom_filter(const FlatColumn& column) {
  const DataType& type = column.type;
  switch (column.physical) {
    case PhysicalType::Int32:
    case PhysicalType::Int64:
      return column.unit_factor == 1 && !type.is_null() &&
             (type.is_decimal() || type.is_integer() || type.width() == column.width);
    case PhysicalType::Bytes: return type.storage() == Storage::View;
    case PhysicalType::FixedBytes: return type.is_decimal() || type == Binary;
    default: return false;
  }
}

Bytes make_bloom_filter(std::span<const Column> pieces, const FlatColumn& column) {
  size_t count = 0;
  for (const Column& piece : pieces) count += piece.size();
  Vector<Block> blocks(std::min(std::bit_ceil(divide_up(count, kValuesInBlock)), kMaxBlocks),
                       Block{});
  for (const Column& piece : pieces) {
    for (const uint64_t hash : hashes_of(piece, column)) {
      Block& block = blocks[block_of(hash, blocks.size())];
      for (size_t word = 0; word < block.size(); ++word) block[word] |= bit_of(hash, word);
    }
  }
  fold_while_sparse(blocks);

  Bytes out;
  const size_t bytes = blocks.size() * sizeof(Block);
  ThriftWriter::append_struct(out, [&](ThriftWriter& header) {
    header.int32(1, bytes);
    for (const int id : {2, 3, 4}) {
      header.nested(id, [](ThriftWriter& choice) { choice.nested(1, [](ThriftWriter&) {}); });
    }
  });
  out.append({reinterpret_cast<const uint8_t*>(blocks.data()), bytes});
  return out;
}

bool bloom_filter_admits(const InputFile& file, size_t offset, const FlatColumn& column,
                         const Column& values) {
  const Buffer header = file.read(
      offset, std::min(kMaxFilterHeaderBytes, file.size() - std::min(offset, file.size())));
  ThriftReader in(header, "a Bloom filter");
  const size_t bytes = parse_filter_bytes(in);
  if (bytes == 0 || bytes % sizeof(Block) != 0) return true;
  return std::ranges::any_of(hashes_of(values, column), [&](uint64_t hash) {
    Block block;
    file.read(offset + in.position() + block_of(hash, bytes / sizeof(Block)) * sizeof(Block),
              sizeof(Block), block.data());
    for (size_t word = 0; word < block.size(); ++word) {
      if ((block[word] & bit_of(hash, word)) == 0) return false;
    }
    return true;
  });
}

}  // namespace frazil::parquet_io
