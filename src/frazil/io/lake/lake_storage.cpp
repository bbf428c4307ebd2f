#include "frazil/io/lake/lake_storage.h"

#include <algorithm>

#include "frazil/fs/paths.h"

namespace frazil::lake {
namespace {

// Spark's INT96 timestamps are read as microseconds, since nanoseconds reach only 1677 to 2262.
parquet_io::Int96Rules int96_rules(const LakeSchema& schema) {
  const bool has_nanoseconds = std::ranges::any_of(schema.fields(), [](const LakeField& field) {
    return field.type.id() == TypeId::Datetime && field.type.time_unit() == TimeUnit::Nanoseconds;
  });
  return {.usual_unit = TimeUnit::Microseconds, .may_truncate = !has_nanoseconds};
}

}  // namespace

LakeStorage::LakeStorage(StorageOptions options, const LakeSchema& schema,
                         std::shared_ptr<KnownFooters> footers)
    : options_(std::move(options)),
      search_{.footers = std::move(footers)},
      open_parquet_(parquet_opener(int96_rules(schema))) {}

const FileSystem& LakeStorage::system_for(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const FileSystem>& system = by_root_[url_root(path)];
  if (!system) system = file_system_for(path, options_);
  return *system;
}

ScanFile LakeStorage::find(const ListedFile& file) const {
  const FileSystem& system = system_for(file.path);
  return file.size > 0 ? system.open_sized(file.path, file.size, search_) : system.open(file.path);
}

ScanFile LakeStorage::find_shared(const ListedFile& file) const {
  std::unique_lock lock(mutex_);
  if (const auto known = shared_.find(file.path); known != shared_.end()) return known->second;
  lock.unlock();
  ScanFile found = find(file);
  lock.lock();
  return shared_.try_emplace(file.path, std::move(found)).first->second;
}

void LakeStorage::find_all_shared(std::span<const ListedFile> files) const {
  const SearchOptions search{.glob = false, .first_read = FirstRead::Start};
  std::map<std::string, FileSystem::Finding> findings;
  for (const auto& [path, size] : files) {
    if (size > 0 || findings.contains(path)) continue;
    const FileSystem& system = system_for(path);
    const std::scoped_lock lock(mutex_);
    if (!shared_.contains(path)) findings[path] = system.start_finding(path, search);
  }
  for (const auto& [path, finish] : findings) {
    const std::vector<ScanFile> found = finish();
    const std::scoped_lock lock(mutex_);
    if (found.size() == 1 && found[0].path == path) shared_.try_emplace(path, found[0]);
  }
}

}  // namespace frazil::lake
