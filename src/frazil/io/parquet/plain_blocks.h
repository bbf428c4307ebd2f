// Turns a page's values, in any encoding but a dictionary's, into PLAIN ones, a block at a time.
// So a page that is huge, or that expands a thousandfold, is never in memory at once.
#pragma once

#include <functional>
#include <memory>

#include "frazil/io/codec/range_stream.h"
#include "frazil/io/parquet/format.h"

namespace frazil::parquet_io {

struct PlainBlock {
  Buffer bytes;  // As decode_plain() takes them.
  size_t count;
};

class PlainBlocks {
 public:
  virtual ~PlainBlocks() = default;

  // At least one value, and at most `count`, which the page must still have.
  virtual PlainBlock next(size_t count) = 0;
  // Passes over that many values and says so, if that is quicker than decoding them.
  virtual bool skip(size_t /*count*/) { return false; }
};

struct EncodedValues {
  const FlatColumn& column;
  Encoding encoding;
  size_t count;
  size_t block_bytes;                      // Only a single value makes a block much larger.
  std::function<RangeStream()> open = {};  // Each stream starts at the first value.
};

// Throws ComputeError for an encoding that the column cannot have.
std::unique_ptr<PlainBlocks> plain_blocks(const EncodedValues& values);

[[noreturn]] void fail_encoding(Encoding encoding);

}  // namespace frazil::parquet_io
