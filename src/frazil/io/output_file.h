// A file that is written from start to end, and appears at its path whole or not at all.
//
// Bytes go to a temporary file in the same folder, which publish() syncs and renames. Where the
// file system allows it, that file has no name until then, so even a killed process leaves nothing.
// A link is followed, and a replaced file's permissions are kept. Pipes and devices cannot be
// replaced, and are written directly. Not thread-safe; every failure is an IoError.
#pragma once

#include <filesystem>

namespace frazil {

class OutputFile {
 public:
  OutputFile(const std::filesystem::path& path, bool make_folders);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  size_t size() const { return size_; }
  void write(const void* data, size_t bytes);
  void publish();

 private:
  void open_temporary();
  void check(bool succeeded) const;

  std::filesystem::path target_;
  std::filesystem::path temporary_;  // Empty while the file has no name.
  bool is_direct_ = false;
  int descriptor_ = -1;
  size_t size_ = 0;
};

}  // namespace frazil
