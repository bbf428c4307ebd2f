// A row group that is being read: its open file, and the chunks that its morsels share.
// Thread-safe.
#pragma once

#include <unordered_map>

#include "frazil/io/parquet/chunk.h"
#include "frazil/io/parquet/footer.h"

namespace frazil::parquet_io {

using ChunkLocations = std::shared_ptr<const Vector<ChunkLocation>>;

class OpenRowGroup {
 public:
  // `footer` outlives this. The locations are parsed when they are needed, unless they are given.
  OpenRowGroup(const Footer& footer, size_t group, ChunkLocations locations = nullptr)
      : footer_(footer), group_(group), locations_(std::move(locations)) {}

  const Footer& footer() const { return footer_; }
  size_t index() const { return group_; }
  ChunkLocations locations();
  // It lives as long as this. The reader may hold `held_bytes` for that many leaves.
  Chunk& chunk(size_t leaf, size_t held_bytes, size_t leaves);

 private:
  struct SharedChunk {
    std::shared_ptr<const InputFile> file;
    std::optional<Chunk> chunk;
  };

  const Footer& footer_;
  size_t group_;
  std::mutex mutex_;
  ChunkLocations locations_;
  std::shared_ptr<const InputFile> file_;
  std::unordered_map<size_t, SharedChunk> chunks_;
};

// About what a reader of the chunk holds between windows, if it reads large pages in blocks.
size_t held_by_reader(const ChunkLocation& chunk, bool is_remote);

}  // namespace frazil::parquet_io
