#include "frazil/io/arrow_adapters.h"

#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/util/future.h>

#include <cstring>

#include "frazil/arrow/arrow_export.h"
#include "frazil/fs/input_file.h"
#include "frazil/io/stored_types.h"
#include "frazil/memory/allocator.h"

namespace frazil {
namespace {

class CountedPool final : public arrow::MemoryPool {
 public:
  arrow::Status Allocate(int64_t size, int64_t alignment, uint8_t** out) override {
    return to_status([&] {
      FRAZIL_CHECK(size >= 0 && static_cast<size_t>(alignment) <= kAlignment);
      *out = static_cast<uint8_t*>(allocate_block(block_size(size)));
    });
  }

  arrow::Status Reallocate(int64_t old_size, int64_t new_size, int64_t alignment,
                           uint8_t** block) override {
    uint8_t* fresh = nullptr;
    ARROW_RETURN_NOT_OK(Allocate(new_size, alignment, &fresh));
    std::memcpy(fresh, *block, static_cast<size_t>(std::min(old_size, new_size)));
    Free(std::exchange(*block, fresh), old_size, alignment);
    return arrow::Status::OK();
  }

  void Free(uint8_t* block, int64_t size, int64_t /*alignment*/) override {
    free_block(block, block_size(size));
  }

  int64_t bytes_allocated() const override { return static_cast<int64_t>(allocated_bytes()); }
  // The allocator keeps no history.
  int64_t total_bytes_allocated() const override { return 0; }
  int64_t num_allocations() const override { return 0; }
  std::string backend_name() const override { return "frazil"; }

 private:
  static size_t block_size(int64_t size) { return std::max(static_cast<size_t>(size), kAlignment); }
};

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

arrow::MemoryPool* arrow_pool() {
  static auto* pool = new CountedPool;  // Never destroyed: columns may outlive static objects.
  return pool;
}

void check_arrow(const arrow::Status& status) {
  if (status.IsOutOfMemory()) throw MemoryLimitError(status.message());
  if (!status.ok()) throw ComputeError(status.message());
}

}  // namespace frazil
