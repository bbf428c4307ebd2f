#include "frazil/io/lake/lake_storage.h"

#include <algorithm>

#include "frazil/fs/paths.h"

namespace frazil::lake {
namespace {

// Spark's INT96 would else fail outside the years that nanoseconds reach.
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

ScanFile LakeStorage::find(const ListedFile& file) const {
  std::unique_lock lock(mutex_);
  std::shared_ptr<const FileSystem>& system = by_root_[url_root(file.path)];
  if (!system) system = file_system_for(file.path, options_);
  lock.unlock();
  return file.size > 0 ? system->open_sized(file.path, file.size, search_)
                       : system->open(file.path);
}

}  // namespace frazil::lake
