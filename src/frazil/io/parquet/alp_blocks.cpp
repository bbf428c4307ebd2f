#include "frazil/io/parquet/alp_blocks.h"

#include <parquet/encoding.h>
#include <parquet/exception.h>

#include <algorithm>

#include "frazil/arrow/arrow_library.h"
#include "frazil/io/byte_reader.h"

namespace frazil::parquet_io {
namespace {

template <typename Stored>
class AlpBlocks final : public PlainBlocks {
 public:
  explicit AlpBlocks(const EncodedValues& values)
      : bytes_(values.open().peek(SIZE_MAX)), block_count_(values.block_bytes / sizeof(Value) + 1) {
    call_library([&] {
      decoder_ = parquet::MakeTypedDecoder<Stored>(
          static_cast<parquet::Encoding::type>(Encoding::Alp), nullptr, arrow_pool());
      decoder_->SetData(static_cast<int>(values.count), bytes_.data(),
                        static_cast<int>(bytes_.size()));
    });
  }

  PlainBlock next(size_t count) override {
    count = std::min(count, block_count_);
    const Buffer values = Buffer::allocate(count * sizeof(Value));
    call_library([&] {
      const int wanted = static_cast<int>(count);
      if (decoder_->Decode(values.as<Value>(), wanted) != wanted) throw EndOfBytes();
    });
    return {values, count};
  }

 private:
  using Value = typename Stored::c_type;

  template <typename Call>
  static void call_library(const Call& call) {
    try {
      call();
    } catch (const parquet::ParquetStatusException& error) {
      check_arrow(error.status());
    } catch (const parquet::ParquetException& error) {
      throw ComputeError(error.what());
    }
  }

  Buffer bytes_;
  size_t block_count_;
  std::unique_ptr<parquet::TypedDecoder<Stored>> decoder_;
};

}  // namespace

std::unique_ptr<PlainBlocks> alp_blocks(const EncodedValues& values) {
  if (values.column.physical == PhysicalType::Float)
    return std::make_unique<AlpBlocks<parquet::FloatType>>(values);
  return std::make_unique<AlpBlocks<parquet::DoubleType>>(values);
}

}  // namespace frazil::parquet_io
