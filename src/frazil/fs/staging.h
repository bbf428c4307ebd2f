// The files of one write to a folder. They are made in a private local folder, the staging folder,
// and reach the target only in publish(), so a write that fails before then changes nothing. The
// staging folder is removed with this object; one that a killed process left, by a later write.
//
// This class publishes to any file system: it copies each file there and then removes the replaced
// ones. Names are relative to the target. Only create() is thread-safe.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "frazil/fs/file_system.h"
#include "frazil/fs/folder_lock.h"

namespace frazil {

// What publishing is to do to the target folder.
struct FolderChange {
  // How much the write replaces as a whole, and so may swap in with one atomic step.
  enum class Scope : uint8_t { Files, WrittenFolders, WholeFolder };

  const std::vector<std::string>& added;
  const std::vector<FileInfo>& replaced;
  Scope scope = Scope::Files;
  // The empty marker files that the target must hold if it is swapped as a whole.
  std::vector<std::string> markers = {};
  // For an added file, the positions in `replaced` of the files whose permissions it may inherit.
  std::function<std::span<const size_t>(const std::string& name)> predecessors = {};
  // The target as errors should name it.
  std::string shown_folder = {};
};

class Staging {
 public:
  // Makes the staging folder within the local folder `home`. `system` must outlive this.
  Staging(const FileSystem& system, std::string target, const std::filesystem::path& home);
  virtual ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  // Where a staged file is on the local disk.
  std::filesystem::path path_of(const std::string& name) const { return root_ / "files" / name; }
  // Call it for each file's folder first. `folder` is empty or ends in a slash.
  void make_folder(const std::string& folder);
  // Errors name the file `shown_path`.
  std::unique_ptr<OutputFile> create(const std::string& name, std::string shown_path) const;

  // Makes a second private folder, for files that have no name in the target yet.
  std::filesystem::path make_scratch();
  // Moves a file from the scratch folder to a name.
  void adopt(const std::string& path, const std::string& name, const std::string& shown_path) const;

  // Call it once the files are complete, before looking at what the target holds. Where the file
  // system has locks, other writers then cannot publish until the result is dropped.
  [[nodiscard]] virtual std::shared_ptr<void> begin_publishing(
      const std::vector<std::string>& names, const std::string& shown_folder) const;
  // New files appear before old ones are removed.
  virtual void publish(const FolderChange& change) const;
  // Publishes one more staged file, such as a commit's record, which must not appear earlier.
  virtual void publish_one(const std::string& name) const { copy_to_target(name); }

 protected:
  const FileSystem& system() const { return system_; }
  const std::string& target() const { return target_; }
  std::string target_path(const std::string& name) const { return target_ + "/" + name; }
  const std::filesystem::path& root() const { return root_; }
  const FolderLock& root_lock() const { return *lock_; }
  void copy_to_target(const std::string& name) const;

 private:
  // Creates the staged folder at `path`, which stands for the target's folder `counterpart`.
  virtual void create_folder(const std::filesystem::path& path, const std::string& counterpart);

  const FileSystem& system_;
  std::string target_;
  std::filesystem::path root_;
  std::optional<FolderLock> lock_;  // Tells other writers that the folder is not abandoned.
  std::set<std::string> folders_;
};

}  // namespace frazil
