#include "frazil/fs/input_file.h"

#include <algorithm>
#include <cstring>

#include "frazil/base/check.h"

namespace frazil {
namespace {

class MemoryFile final : public InputFile {
 public:
  explicit MemoryFile(Buffer bytes) : InputFile(bytes.size()), bytes_(std::move(bytes)) {}

 private:
  void read_within(size_t offset, size_t bytes, void* out) const override {
    std::memcpy(out, bytes_.data() + offset, bytes);
  }

  Buffer bytes_;
};

class OverlaidFile final : public InputFile {
 public:
  OverlaidFile(std::shared_ptr<const InputFile> file, size_t offset, std::string bytes)
      : InputFile(file->size()),
        file_(std::move(file)),
        offset_(offset),
        bytes_(std::move(bytes)) {}

 private:
  void read_within(size_t offset, size_t bytes, void* out) const override {
    file_->read(offset, bytes, out);
    const size_t first = std::max(offset, offset_);
    const size_t end = std::min(offset + bytes, offset_ + bytes_.size());
    if (first < end) {
      bytes_.copy(static_cast<char*>(out) + (first - offset), end - first, first - offset_);
    }
  }

  std::shared_ptr<const InputFile> file_;
  size_t offset_;
  std::string bytes_;
};

}  // namespace

void InputFile::check_range(size_t offset, size_t bytes) const {
  if (offset > size() || bytes > size() - offset) {
    fail<ComputeError>("{} bytes at offset {} lie beyond the end of the file", bytes, offset);
  }
}

void InputFile::read(size_t offset, size_t bytes, void* out) const {
  check_range(offset, bytes);
  if (bytes > 0) read_within(offset, bytes, out);
}

Buffer InputFile::read(size_t offset, size_t bytes) const {
  check_range(offset, bytes);
  Buffer buffer = Buffer::allocate(bytes);
  read(offset, bytes, buffer.data());
  return buffer;
}

ScanFile memory_file(std::string name, Buffer bytes) {
  return {std::move(name),
          [file = std::make_shared<MemoryFile>(std::move(bytes))] { return file; }};
}

void read_in_parts(const InputFile& file, const std::function<void(std::string_view)>& take) {
  constexpr size_t kPartBytes = size_t{4} << 20;
  for (size_t done = 0; done < file.size(); done += kPartBytes) {
    const Buffer part = file.read(done, std::min(kPartBytes, file.size() - done));
    take({part.as<char>(), part.size()});
  }
}

std::shared_ptr<const InputFile> with_bytes_at(std::shared_ptr<const InputFile> file, size_t offset,
                                               std::string bytes) {
  return std::make_shared<OverlaidFile>(std::move(file), offset, std::move(bytes));
}

}  // namespace frazil
