// The one interface through which scans and sinks reach files, wherever those are stored.
//
// A path is a local path or a whole URL, and a folder is named without a last slash. A file is read
// in one version: if that is lost meanwhile, the read throws. A written file appears whole or not
// at all. File systems are thread-safe, and a failed operation throws IoError.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frazil/base/export.h"
#include "frazil/fs/input_file.h"
#include "frazil/fs/output_file.h"
#include "frazil/fs/storage_options.h"

namespace frazil {

class KnownFooters;
class Staging;

struct FileInfo {
  std::string name;  // The path given to stat(), or one relative to the folder given to list().
  size_t size = 0;
  std::string version;    // Changes when the file is written again.
  std::string link = {};  // The outermost symbolic link to a folder that `name` passes through.

  // Whether a scan of the listed folder reads it.
  bool is_data() const;
};

struct SearchOptions {
  bool glob = true;
  // A file system may skip the files whose names start with one of these, rather than fail on them.
  std::span<const std::string> hidden_prefixes = {};
  // Whether the scan has other paths, which would hide that this one found nothing.
  bool is_one_of_many = false;
  FirstRead first_read = FirstRead::End;
  // Where remote files keep their footers for the next query, and look for them.
  std::shared_ptr<KnownFooters> footers = {};

  bool hides(const std::string& path) const;
};

class FRAZIL_EXPORT FileSystem : public std::enable_shared_from_this<FileSystem> {
 public:
  FileSystem() = default;
  virtual ~FileSystem() = default;
  FileSystem(const FileSystem&) = delete;
  FileSystem& operator=(const FileSystem&) = delete;

  // The file at exactly this path, for reads by range.
  virtual ScanFile open(const std::string& path) const = 0;
  // Likewise, for one whose size is known, as from a table's log. It makes no request until it is
  // read.
  virtual ScanFile open_sized(const std::string& path, size_t /*size*/,
                              const SearchOptions& /*options*/ = {}) const {
    return open(path);
  }

  // The files that a path, a folder or a glob stands for, in sorted order.
  //
  // A folder is searched at every depth, except for empty files and hidden names. A glob has *, ?
  // and [...] within a name, and ** for any depth; as in a shell, they match no leading ".". A path
  // that exists as it is spelled is not taken for a glob.
  //
  // Anything that could silently drop or add rows is an error: a dangling link, one of many paths
  // that finds nothing, or the folder of a Delta, Iceberg or Hudi table.
  virtual std::vector<ScanFile> find(const std::string& path,
                                     const SearchOptions& options) const = 0;
  // Starts find() without waiting, so that many paths are looked up side by side. Call the result
  // once, while the file system lives.
  using Finding = std::function<std::vector<ScanFile>()>;
  virtual Finding start_finding(const std::string& path, const SearchOptions& options) const {
    return [=, this] { return find(path, options); };
  }

  // None unless a regular file is there.
  virtual std::optional<FileInfo> stat(const std::string& path) const = 0;

  // All files below a folder, hidden ones too, in sorted order; none if it is missing. Staging
  // folders are left out. A subfolder that may not be read is listed itself, with a last slash.
  virtual std::vector<FileInfo> list(const std::string& folder) const = 0;

  // A file that replaces the one at `path` when it is published.
  virtual std::unique_ptr<OutputFile> create(const std::string& path, bool make_folders) const = 0;

  virtual void remove(const std::string& path) const = 0;
  virtual void remove_all(std::span<const std::string> paths) const {
    for (const std::string& path : paths) remove(path);
  }

  // Atomically moves a file, replacing any at `to`. False, with nothing changed, where that is not
  // possible, as in an object store or across mounts.
  virtual bool rename(const std::string& /*from*/, const std::string& /*to*/) const {
    return false;
  }

  // For detecting a concurrent writer, so as exact as the file system can tell. Empty for no file.
  virtual std::string current_version(const std::string& path) const;

  // The part of a path that ends in the file's extension, as a URL with a query does not.
  virtual std::string name_with_extension(const std::string& path) const { return path; }

  // Starts a write of many files to a folder, which must be as canonical_folder() gives it. By
  // default the files are staged on the local disk, and published with create() and remove(). The
  // result refers to this file system.
  virtual std::unique_ptr<Staging> stage(const std::string& folder) const;
};

// The file system that holds `path`. `host` is one that the calling program supplies for the path,
// as Python does through fsspec; without it, a URL for which needs_host() holds is refused.
FRAZIL_EXPORT std::shared_ptr<const FileSystem> file_system_for(
    const std::string& path, const StorageOptions& options,
    std::shared_ptr<const FileSystem> host = nullptr);

// Whether `path` is a URL for which frazil has no file system of its own.
FRAZIL_EXPORT bool needs_host(const std::string& path);

// Throws what file_system_for() would for the path's spelling alone, without connecting.
void check_path_is_supported(const std::string& path);

}  // namespace frazil
