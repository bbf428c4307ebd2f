#include "frazil/io/codec/zip_member.h"

#include <fmt/ranges.h>
#include <minizip/unzip.h>

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/context/query_context.h"
#include "frazil/fs/read_ahead.h"
#include "frazil/io/file_names.h"

namespace frazil {
namespace {

// The library reads its directory a byte at a time, so a window of the file is held for it.
class ArchiveReader {
 public:
  explicit ArchiveReader(const ScanFile& file)
      : file_(read_in_steps(file.open(), kRemoteStep, SIZE_MAX)) {}

  zlib_filefunc64_def functions() {
    return {.zopen64_file = [](void* self, const void*, int) { return self; },
            .zread_file = [](void* self, void*, void* out, uLong size) -> uLong {
              return of(self).read(out, size);
            },
            .ztell64_file = [](void* self, void*) -> ZPOS64_T { return of(self).position_; },
            .zseek64_file = [](void* self, void*, ZPOS64_T offset, int origin) -> long {
              ArchiveReader& reader = of(self);
              if (origin == ZLIB_FILEFUNC_SEEK_CUR) offset += reader.position_;
              if (origin == ZLIB_FILEFUNC_SEEK_END) offset += reader.file_->size();
              reader.position_ = offset;
              return 0;
            },
            .zclose_file = [](void*, void*) { return 0; },
            .zerror_file = [](void* self, void*) { return of(self).failure_ ? 1 : 0; },
            .opaque = this};
  }

  // An exception must not pass through the library's C code.
  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  static constexpr size_t kRemoteStep = 4 << 20;

  static ArchiveReader& of(void* self) { return *static_cast<ArchiveReader*>(self); }

  size_t read(void* out, size_t size) noexcept {
    if (position_ >= file_->size()) return 0;
    size = std::min(size, file_->size() - position_);
    try {
      if (!window_ || position_ < start_ || position_ + size > start_ + window_.size()) {
        check_stop();
        const size_t wanted = std::max(size, ByteStream::kStepBytes);
        window_ = file_->read(position_, std::min(wanted, file_->size() - position_));
        start_ = position_;
      }
    } catch (...) {
      failure_ = std::current_exception();
      return 0;
    }
    std::copy_n(window_.as<char>() + (position_ - start_), size, static_cast<char*>(out));
    position_ += size;
    return size;
  }

  std::shared_ptr<const InputFile> file_;
  size_t position_ = 0;
  size_t start_ = 0;
  Buffer window_;
  std::exception_ptr failure_;
};

class ZipMember final : public ByteStream {
 public:
  struct Entry {
    std::string name;
    unz64_file_pos place;
    unz_file_info64 facts;
  };

  explicit ZipMember(const ScanFile& file) : path_(file.path), reader_(file) {
    zlib_filefunc64_def functions = reader_.functions();
    archive_.reset(unzOpen2_64("", &functions));
    if (!archive_) refuse("it is damaged or cut short");
  }

  std::vector<Entry> entries() {
    std::vector<Entry> all;
    std::string name(UINT16_MAX, '\0');
    for (int result = unzGoToFirstFile(archive_.get()); result != UNZ_END_OF_LIST_OF_FILE;
         result = unzGoToNextFile(archive_.get())) {
      check(result);
      Entry& entry = all.emplace_back();
      check(unzGetCurrentFileInfo64(archive_.get(), &entry.facts, name.data(), name.size(), nullptr,
                                    0, nullptr, 0));
      check(unzGetFilePos64(archive_.get(), &entry.place));
      entry.name = name.substr(0, entry.facts.size_filename);
    }
    return all;
  }

  void open(const Entry& entry) {
    if ((entry.facts.flag & 1) != 0) refuse("it has a password; unpack it first");
    if (entry.facts.compression_method != 0 && entry.facts.compression_method != Z_DEFLATED) {
      refuse(fmt::format("it uses compression method {}, and not deflate; unpack it first",
                         entry.facts.compression_method));
    }
    check(unzGoToFilePos64(archive_.get(), &entry.place));
    check(unzOpenCurrentFile(archive_.get()));
    left_ = entry.facts.uncompressed_size;
  }

  [[noreturn]] void refuse(std::string_view reason) const {
    reader_.rethrow_failure();
    fail<ComputeError>("cannot read the zip archive '{}': {}", path_, reason);
  }

 private:
  struct Close {
    void operator()(void* archive) const { unzClose(archive); }
  };

  int check(int result) const {
    if (result < 0) refuse("it is damaged");
    return result;
  }

  size_t produce(std::span<char> out) override {
    if (left_ == 0) return 0;
    const size_t count =
        check(unzReadCurrentFile(archive_.get(), out.data(),
                                 static_cast<unsigned>(std::min<size_t>(out.size(), INT32_MAX))));
    if (count == 0 || count > left_) refuse("it is damaged");
    left_ -= count;
    if (left_ == 0) check(unzCloseCurrentFile(archive_.get()));  // This compares the checksum.
    return count;
  }

  std::string path_;
  ArchiveReader reader_;
  std::unique_ptr<void, Close> archive_;
  size_t left_ = 0;
};

bool is_added_by_archiver(std::string_view name) {
  const std::string_view last = name.substr(name.rfind('/') + 1);
  return last.empty() || last.starts_with('.') || last == "Thumbs.db" ||
         name.starts_with("__MACOSX/");
}

}  // namespace

std::unique_ptr<ByteStream> open_zip_member(const ScanFile& archive) {
  constexpr size_t kListedNames = 5;
  using Entry = ZipMember::Entry;
  auto member = std::make_unique<ZipMember>(archive);
  std::vector<Entry> files = member->entries();
  const auto marks_document = [](const Entry& entry) {
    return entry.name == "[Content_Types].xml" || entry.name == "mimetype" ||
           entry.name == "xl/workbook.xml";
  };
  if (std::ranges::any_of(files, marks_document)) return nullptr;
  std::erase_if(files, [](const Entry& entry) { return is_added_by_archiver(entry.name); });
  const auto is_other = [](const Entry& entry) { return FileName(entry.name).format.empty(); };
  if (!std::ranges::all_of(files, is_other)) std::erase_if(files, is_other);
  if (files.empty()) member->refuse("it holds no file");
  if (files.size() > 1) {
    std::vector<std::string> names;
    for (const Entry& entry : std::span(files).first(std::min(files.size(), kListedNames)))
      names.push_back(entry.name);
    member->refuse(fmt::format("it holds {} files ({}{}); unpack it, or open the one that you mean",
                               files.size(), fmt::join(names, ", "),
                               files.size() > kListedNames ? ", ..." : ""));
  }
  member->open(files[0]);
  return member;
}

}  // namespace frazil
