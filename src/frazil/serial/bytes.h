// Numbers, texts, types and columns as bytes.
//
//   number  seven bits a byte, the lowest first; the top bit says that more follow
//   text    its size, and its bytes
//   type    its TypeId, or kExtensionClass; then its parameters, as write_type() lists them
//   column  the count and numbers of its shape; its size; padding to 16; its pieces
//           (store/column_codec.h), little-endian
#pragma once

#include "frazil/store/column_codec.h"

namespace frazil {

class SerialWriter {
 public:
  explicit SerialWriter(Reach reach) : reach_(reach) {}

  void write_number(uint64_t number);
  void write_text(std::string_view text);
  void write_type(const DataType& type);
  // Takes any form. The reader must know its type and size.
  void write_column(const Column& column);
  // Aligned, and without its size.
  void write_block(Buffer bytes);

  size_t size() const { return size_ + loose_.size(); }
  // `header` is a multiple of 16: that many bytes in front are left to fill.
  Buffer finish(size_t header = 0);

 private:
  Reach reach_;
  std::vector<Buffer> blocks_;  // Each is padded to the alignment.
  size_t size_ = 0;
  std::string loose_;
};

// Throws ComputeError for damaged bytes. Columns share them.
class SerialReader {
 public:
  SerialReader(Buffer bytes, Reach reach);

  bool is_at_end() const { return position_ >= bytes_.size(); }

  uint64_t read_number();
  uint64_t read_number_below(uint64_t limit);
  // The number of items that follow, each a byte or more.
  size_t read_count() { return read_number_below(bytes_.size() - position_); }
  std::string read_text();
  DataType read_type(int depth = 0);
  Buffer read_block(size_t size);

  // A column that is decoded only if it is wanted.
  struct StoredColumn {
    Column decode(const DataType& type, size_t rows) const {
      return ColumnDecoder(reach, shape, bytes).next(type, rows);
    }

    Reach reach;
    std::vector<uint64_t> shape;
    Buffer bytes;
  };
  StoredColumn read_column();

 private:
  Buffer bytes_;
  Reach reach_;
  size_t position_ = 0;
};

}  // namespace frazil
