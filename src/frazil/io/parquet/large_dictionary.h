// A dictionary of strings that is too large for memory. Writers check a dictionary's size only
// every thousand values or so, and with documents that is hundreds of megabytes. Immutable.
#pragma once

#include "frazil/io/parquet/plain_blocks.h"
#include "frazil/memory/vector.h"

namespace frazil::parquet_io {

class LargeDictionary {
 public:
  // `page` holds that many PLAIN strings.
  LargeDictionary(const StoredRange& page, size_t count);

  // The strings that a page's runs of indices stand for. This outlives the result.
  std::unique_ptr<PlainBlocks> look_up(Buffer index_runs, size_t index_width,
                                       size_t block_bytes) const;

 private:
  class Blocks;

  std::shared_ptr<const InputFile> bytes_;
  Vector<uint32_t> starts_;  // Of each string's length, and then the end.
};

}  // namespace frazil::parquet_io
