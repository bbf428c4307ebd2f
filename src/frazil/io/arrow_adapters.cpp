#include "frazil/io/arrow_adapters.h"

#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/extension_type.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/future.h>

#include <algorithm>

#include "frazil/arrow/arrow_export.h"
#include "frazil/fs/input_file.h"
#include "frazil/io/stored_types.h"

namespace frazil {
namespace {

class ArrowInput final : public arrow::io::RandomAccessFile {
 public:
  using BufferResult = arrow::Result<std::shared_ptr<arrow::Buffer>>;
  using BufferFuture = arrow::Future<std::shared_ptr<arrow::Buffer>>;
  using RandomAccessFile::ReadAsync;
  using RandomAccessFile::ReadAt;

  explicit ArrowInput(std::shared_ptr<const InputFile> file) : file_(std::move(file)) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<int64_t> GetSize() override { return size(); }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Seek(int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }

  // Arrow builds ReadAt on Seek and these, under a lock.
  arrow::Result<int64_t> Read(int64_t bytes, void* out) override {
    bytes = available(bytes);
    ARROW_RETURN_NOT_OK(to_status([&] { file_->read(position_, bytes, out); }));
    position_ += bytes;
    return bytes;
  }
  BufferResult Read(int64_t bytes) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer,
                          arrow::AllocateBuffer(available(bytes), arrow_pool()));
    ARROW_RETURN_NOT_OK(Read(buffer->size(), buffer->mutable_data()));
    return buffer;
  }

  // Arrow would read on threads of its own, which know nothing of the query and may outlive it.
  BufferFuture ReadAsync(const arrow::io::IOContext& /*context*/, int64_t position, int64_t bytes,
                         bool allow_short_read) override {
    return BufferFuture::MakeFinished(ReadAt(position, bytes, allow_short_read));
  }
  BufferFuture ReadAsync(const arrow::io::IOContext& context, int64_t position,
                         int64_t bytes) override {
    return ReadAsync(context, position, bytes, /*allow_short_read=*/true);
  }

 private:
  int64_t size() const { return static_cast<int64_t>(file_->size()); }
  int64_t available(int64_t bytes) const {
    return std::max<int64_t>(0, std::min(bytes, size() - position_));
  }

  std::shared_ptr<const InputFile> file_;
  int64_t position_ = 0;
};

}  // namespace

std::shared_ptr<arrow::io::RandomAccessFile> arrow_input(std::shared_ptr<const InputFile> file) {
  return std::make_shared<ArrowInput>(std::move(file));
}

const arrow::DataType& without_extension(const arrow::DataType& type) {
  if (type.id() != arrow::Type::EXTENSION) return type;
  return without_extension(*static_cast<const arrow::ExtensionType&>(type).storage_type());
}

std::shared_ptr<arrow::Schema> stated_schema(const Schema& schema, bool string_views,
                                             std::vector<size_t>& wide_leaves) {
  Released<ArrowSchema> exported;
  export_schema(schema, &exported);
  for_each_leaf(exported, [&, number = size_t{0}](ArrowSchema& leaf) mutable {
    const std::string_view format = leaf.format;
    if (leaf.dictionary != nullptr && !string_views) leaf.dictionary->format = "U";
    if (format.starts_with('v') && !string_views) leaf.format = format == "vu" ? "U" : "Z";
    if (format.starts_with("_pl")) {
      leaf.format = format == "_pli128" ? "l" : "L";
      wide_leaves.push_back(number);
    }
    ++number;
  });
  return unwrap(arrow::ImportSchema(&exported));
}

}  // namespace frazil
