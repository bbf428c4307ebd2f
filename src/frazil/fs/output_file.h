// Files that are written from start to end, and appear whole or not at all: destroying one before
// publish() leaves its target as it was. Not thread-safe; every failure is an IoError.
#pragma once

#include <filesystem>
#include <functional>

#include "frazil/base/export.h"

namespace frazil {

class OutputFile {
 public:
  OutputFile() = default;
  virtual ~OutputFile() = default;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  size_t size() const { return size_; }
  void write(std::string_view bytes) {
    if (!bytes.empty()) append(bytes);
    size_ += bytes.size();
  }
  virtual void publish() = 0;

 private:
  virtual void append(std::string_view bytes) = 0;

  size_t size_ = 0;
};

// Bytes go to a temporary file in the same folder, which publish() syncs and renames. Where the
// file system allows it, that file has no name until then, so even a killed process leaves nothing.
// A link is followed, and a replaced file keeps its owner, group, mode and access list.
//
// Where a rename is impossible or would lose those, publish() copies the bytes into the old file.
// Pipes and devices are written directly.
FRAZIL_EXPORT std::unique_ptr<OutputFile> local_output(const std::string& path, bool make_folders);

// A new file in a folder that no reader sees yet. It is written in place, and not synced. Errors
// call it `final_path`.
std::unique_ptr<OutputFile> private_output(const std::filesystem::path& path,
                                           std::string final_path);

// Written directly.
std::unique_ptr<OutputFile> stream_output(std::function<void(std::string_view)> write);

// Starts the name of a folder that holds a write's unfinished files.
constexpr std::string_view kStagingPrefix = ".frazil-staging-";

// Makes a folder and those above it, but never a staging folder: one that is missing was dropped by
// its write, and a task that outlives the write must not bring it back.
std::error_code create_folders(const std::filesystem::path& folder);

// Makes the renames in a folder durable, where the file system can.
void sync_folder(const std::filesystem::path& folder);

// Sixteen random hexadecimal digits.
std::string random_token();

}  // namespace frazil
