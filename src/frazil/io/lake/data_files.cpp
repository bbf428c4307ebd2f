#include "frazil/io/lake/data_files.h"

#include "frazil/io/lake/deletion_vector.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil::lake {
namespace {

template <typename Action>
void naming_deletes(std::string_view kind, std::string_view path, std::string_view data_path,
                    const Action& action) {
  try {
    action();
  } catch (const MemoryLimitError&) {
    throw;
  } catch (const ComputeError& error) {
    fail<ComputeError>("cannot apply the {} {} to '{}': {}", kind,
                       path.empty() ? "in the log" : fmt::format("in '{}'", path), data_path,
                       error.what());
  }
}

}  // namespace

DataFiles::DataFiles(Listing listing, const std::shared_ptr<const LakeSchema>& schema,
                     std::shared_ptr<KnownFooters> footers)
    : listing_(std::move(listing)),
      storage_(listing_.storage_options, *schema, std::move(footers)),
      mapper_(schema),
      position_deletes_(listing_.position_files.size()) {
  for (const EqualitySet& set : listing_.equality_sets)
    equality_deletes_.emplace_back(set, storage_, recent_);
}

FileDatasets DataFiles::open(std::span<const size_t> files) const {
  std::vector<ScanFile> found(files.size());
  parallel_for(files.size(), [&](size_t i) {
    found[i] = storage_.find({std::string(listing_.paths.string_at(files[i])),
                              static_cast<size_t>(listing_.sizes.values<int64_t>()[files[i]])});
  });
  FileDatasets datasets(files.size());
  parallel_for(files.size(), [&](size_t i) { datasets[i] = open(files[i], found[i]); });
  return datasets;
}

std::shared_ptr<const FileDataset> DataFiles::open(size_t file, const ScanFile& found) const {
  const ParquetFile stored = storage_.open_parquet(found);
  auto dataset = mapper_.mapped(stored, partition_of(file));
  if (listing_.deletes.empty()) return dataset;
  const FileDeletes& deletes = listing_.deletes[file];
  RowTests tests;
  if (deletes.vector || !deletes.position_files.empty()) {
    tests.in_file = [self = shared_from_this(), file, rows = dataset->least_rows(),
                     mask = std::make_shared<Reloadable<RowMask>>()] {
      return mask->get(self->recent_, [&] { return self->mask_of(file, rows); })->live();
    };
  }
  if (!deletes.equality_sets.empty()) add_equality_tests(file, stored, tests);
  if (!tests.in_file && !tests.in_morsel) return dataset;
  return live_rows_of(std::move(dataset), std::move(tests));
}

PartitionRow DataFiles::partition_of(size_t file) const {
  const LakeSchema& schema = mapper_.schema();
  PartitionRow row;
  for (const auto& [name, partition] : listing_.partitions) {
    const std::optional<int32_t> id = schema.fields()[schema.columns().index_of(name)].id;
    // The scan itself gives the columns that are known for all files, but not to equality deletes.
    const bool is_wanted =
        partition.is_known ? partition.is_known[file] : !listing_.equality_sets.empty();
    if (id && is_wanted) row[*id] = partition.values.slice(file, 1);
  }
  return row;
}

RowMask DataFiles::mask_of(size_t file, size_t rows) const {
  const FileDeletes& deletes = listing_.deletes[file];
  const std::string_view data_path = listing_.paths.string_at(file);
  RowMask mask(rows);
  if (const std::optional<DeletionVector>& vector = deletes.vector) {
    naming_deletes("deletion vector", vector->file.path, data_path, [&] {
      const auto input = vector->file.path.empty() ? nullptr : storage_.find(vector->file).open();
      apply_deletion_vector(*vector, input.get(), mask);
    });
  }
  for (const size_t number : deletes.position_files) {
    const ListedFile& listed = listing_.position_files[number];
    naming_deletes("position deletes", listed.path, data_path, [&] {
      position_deletes_[number].apply(storage_, storage_.find(listed), deletes.logged_path, mask);
    });
  }
  return mask;
}

void DataFiles::add_equality_tests(size_t file, const ParquetFile& stored, RowTests& tests) const {
  for (const size_t set : listing_.deletes[file].equality_sets)
    tests.tested.push_back(equality_deletes_[set].keys_in(stored, partition_of(file)));
  tests.in_morsel = [self = shared_from_this(), file, keys = tests.tested](size_t morsel) {
    const FileDeletes& deletes = self->listing_.deletes[file];
    Bitmap live;
    for (size_t i = 0; i < keys.size(); ++i) {
      const EqualityDeletes& set = self->equality_deletes_[deletes.equality_sets[i]];
      live = intersect(live, set.live_rows(*keys[i], morsel, deletes.sequence_number),
                       keys[i]->morsel_rows(morsel).value());
    }
    return live;
  };
}

}  // namespace frazil::lake
