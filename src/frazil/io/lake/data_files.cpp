#include "frazil/io/lake/data_files.h"

#include "frazil/context/settings.h"
#include "frazil/fs/opening.h"
#include "frazil/fs/remote_file.h"
#include "frazil/io/lake/deletion_vector.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil::lake {
namespace {

// The deletes of this many remote files are fetched at once, within a part of the memory limit.
constexpr size_t kFilesInRound = 256;
constexpr size_t kFetchedDeletesPart = 16;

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
  const bool has_remote_deletes =
      !listing_.deletes.empty() && std::ranges::any_of(found, &ScanFile::is_remote);
  const size_t round = has_remote_deletes ? kFilesInRound : files.size();
  for (size_t first = 0; first < files.size(); first += round) {
    const size_t count = std::min(round, files.size() - first);
    const FetchedRanges held =
        has_remote_deletes ? fetch_deletes(files.subspan(first, count)) : FetchedRanges();
    open_side_by_side(std::span(found).subspan(first, count), [&](size_t i) {
      datasets[first + i] = open(files[first + i], found[first + i]);
    });
  }
  return datasets;
}

FetchedRanges DataFiles::fetch_deletes(std::span<const size_t> files) const {
  std::vector<ListedFile> holders;
  std::map<std::string, std::vector<ByteRange>> wanted;
  size_t bytes = 0;
  const auto want = [&](const ListedFile& file, ByteRange range) {
    if (bytes + range.size > settings().memory_limit / kFetchedDeletesPart) return;
    bytes += range.size;
    if (!wanted.contains(file.path)) holders.push_back(file);
    wanted[file.path].push_back(range);
  };
  for (const size_t file : files) {
    const FileDeletes& deletes = listing_.deletes[file];
    if (const auto& vector = deletes.vector; vector && !vector->file.path.empty())
      want(vector->file, {vector->offset, vector->size + kVectorFrameBytes});
    for (const size_t number : deletes.position_files) {
      const ListedFile& listed = listing_.position_files[number];
      if (!wanted.contains(listed.path)) want(listed, {0, listed.size});
    }
  }
  storage_.find_all_shared(holders);
  FetchedRanges held;
  const auto tally = std::make_shared<FetchTally>();
  for (const ListedFile& holder : holders) {
    const auto remote = as_remote(storage_.find_shared(holder));
    if (!remote) continue;
    std::vector<ByteRange>& ranges = wanted[holder.path];
    // A place that the file lacks is reported when it is read.
    std::erase_if(ranges, [&](const ByteRange& range) { return range.end() > remote->size(); });
    std::ranges::move(remote->fetch(merge_neighbours(ranges), tally), std::back_inserter(held));
  }
  return held;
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
      const auto input =
          vector->file.path.empty() ? nullptr : storage_.find_shared(vector->file).open();
      apply_deletion_vector(*vector, input.get(), mask);
    });
  }
  for (const size_t number : deletes.position_files) {
    const ListedFile& listed = listing_.position_files[number];
    naming_deletes("position deletes", listed.path, data_path, [&] {
      position_deletes_[number].apply(storage_, storage_.find_shared(listed), deletes.logged_path,
                                      mask);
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
