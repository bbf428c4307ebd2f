// Writes one struct in Thrift's compact protocol. Fields must come in the order of their numbers.
#pragma once

#include <functional>
#include <string_view>

#include "frazil/io/parquet/thrift.h"
#include "frazil/io/parquet/value_encoder.h"

namespace frazil::parquet_io {

class ThriftWriter {
 public:
  using Fields = std::function<void(ThriftWriter&)>;

  // Appends a whole struct: by itself, or as an element of a list.
  static void append_struct(Bytes& out, const Fields& fields);

  // `last_id` is that of the field before, for continuing a struct that was begun elsewhere.
  explicit ThriftWriter(Bytes& out, int last_id = 0) : out_(out), last_id_(last_id) {}

  void boolean(int id, bool value) { start(id, value ? Wire::True : Wire::False); }
  void int32(int id, size_t value);
  void int64(int id, size_t value);
  void text(int id, std::string_view value);
  void nested(int id, const Fields& fields);
  void nested(int id, std::string_view whole_struct);

  // The caller then appends that many elements.
  void start_list(int id, Wire element, size_t count);
  void append_boolean(bool value);
  void append_integer(size_t value) { append_varint(out_, 2 * value); }
  void append_text(std::string_view value);
  void append_struct(const Fields& fields) { append_struct(out_, fields); }

 private:
  void start(int id, Wire wire);

  Bytes& out_;
  int last_id_;
};

inline std::string_view text_of(const Bytes& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace frazil::parquet_io
