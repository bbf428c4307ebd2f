#include "frazil/io/scan/file_source.h"

#include <mutex>

#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/column/type_parts.h"
#include "frazil/column/uuid.h"
#include "frazil/context/query_context.h"
#include "frazil/fs/attachments.h"
#include "frazil/fs/known_footers.h"
#include "frazil/fs/opening.h"
#include "frazil/fs/paths.h"
#include "frazil/io/scan/folder_pruning.h"
#include "frazil/io/scan/inputs.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

class FileSource final : public Source {
 public:
  FileSource(std::string format, std::vector<Input> inputs, ScanOptions options,
             OpenFiles open_files)
      : format_(std::move(format)),
        inputs_(std::move(inputs)),
        options_(std::move(options)),
        rules_(options_),
        open_files_(std::move(open_files)) {
    if (options_.hive_partitioning == false && !options_.hive_schema.empty()) {
      fail<ComputeError>("`hive_schema` was given, but `hive_partitioning` is off");
    }
  }

  std::shared_ptr<const Dataset> open() const override {
    const SearchOptions search = search_options(inputs_, options_, first_read(), footers_);
    const auto store = prunable_store();
    if (!store)
      return open_scan(with_first_pipes(expand_inputs(inputs_, options_, search)), {}).dataset;
    const std::string& url = inputs_[0].path;
    const auto found = store->start_search(url, search);
    const auto open = [this, search](std::vector<ScanFile> files,
                                     std::span<const ScanFile> others) {
      return open_scan(numbered(std::move(files), search), others);
    };
    if (std::optional<ScanFile> file = found->object()) return open({*file}, {}).dataset;
    found->listing->read_page();
    const auto tree = std::make_shared<FolderTree>(store, url, search, found->listing);
    if (found->listing->is_complete() || found->listing->objects.empty()) {
      return open(tree->all_files(), {}).dataset;
    }
    return open_by_folders(tree, hive_start(tree->root() + "/").value(), options_, open);
  }

  std::string describe() const override { return format_ + " " + describe_inputs(inputs_); }

 private:
  // A pipe gives its bytes once, so every query reads the one that the first has begun.
  std::vector<ScanFile> with_first_pipes(std::vector<ScanFile> files) const {
    for (ScanFile& file : files) {
      if (!file.pipe) continue;
      const std::scoped_lock lock(mutex_);
      file = pipes_.try_emplace({file.number, file.path}, file).first->second;
    }
    return files;
  }

  FirstRead first_read() const {
    if (format_ == "parquet") return FirstRead::End;
    return format_ == "ipc" ? FirstRead::BothEnds : FirstRead::Start;
  }

  // Null unless the input may be a store's folder of partitions, whose schema one file gives.
  std::shared_ptr<const HttpStore> prunable_store() const {
    if (inputs_.size() != 1 || inputs_[0].host || inputs_[0].bytes ||
        is_local_path(inputs_[0].path) || first_read() == FirstRead::Start || rules_.merge ||
        rules_.insert_missing || !options_.hidden_file_prefix.empty()) {
      return nullptr;
    }
    const std::string& url = inputs_[0].path;
    const std::string root = ObjectStore::searched_folder(url, {.glob = options_.glob}) + "/";
    const std::string glob = url.substr(std::min(root.size(), url.size()));
    // Any other glob might pass over folders whose names would then count for their key's type.
    const bool takes_every_folder = glob.empty() || folder_part(glob) == "**/";
    if (!takes_every_folder || !hive_start(root)) return nullptr;
    return std::dynamic_pointer_cast<const HttpStore>(
        file_system_for(url, options_.storage_options));
  }

  OpenedScan open_scan(const std::vector<ScanFile>& files, std::span<const ScanFile> others) const {
    if (files.empty() && !rules_.declared) {
      fail<ComputeError>("no file was found at {}; pass a schema to read that as no rows",
                         describe_inputs(inputs_));
    }
    const std::vector<HiveColumn> partitions = find_partitions(files, others);
    SchemaRules rules = rules_;
    for (const HiveColumn& column : partitions) rules.partition_columns.push_back(column.name);
    OpenedFiles opened = files.empty() ? OpenedFiles{*rules.declared} : open_files_(files, rules);
    auto by_file = hive_values(partitions, files.size(), options_, opened.schema);
    if (const auto& name = options_.include_file_paths) {
      if (opened.schema.find(*name) || std::ranges::count(rules.partition_columns, *name) > 0) {
        fail<DuplicateError>("`include_file_paths` names '{}', which is a column already", *name);
      }
      ColumnBuilder paths(String);
      for (const ScanFile& file : files) paths.append_string(replace_invalid_utf8(file.path));
      by_file.emplace_back(*name, paths.finish());
    }
    Schema stored = opened.schema;
    return {files_dataset(std::move(opened), std::move(by_file)), std::move(stored)};
  }

  // Where the partitions start in paths such as this one. None if there are to be none.
  std::optional<size_t> hive_start(const std::string& path) const {
    if (options_.hive_partitioning == false) return std::nullopt;
    // If the input is a folder, only the levels below it can be partitions.
    if (inputs_.size() == 1) {
      std::string folder = resolve_path(inputs_[0].path);
      if (!folder.ends_with('/')) folder += '/';
      if (path.starts_with(folder)) return folder.size();
    }
    if (!options_.hive_partitioning && options_.hive_schema.empty()) return std::nullopt;
    return 0;
  }

  // The rows of `files`, and then those of `others`.
  std::vector<HiveColumn> find_partitions(std::span<const ScanFile> files,
                                          std::span<const ScanFile> others) const {
    if (options_.hive_partitioning == false) return {};
    std::vector<HiveColumn> columns;
    if (files.empty()) {
      for (const Field& field : options_.hive_schema)
        columns.push_back({field.name, Column::empty(String)});
      return columns;
    }
    const std::optional<size_t> start = hive_start(files[0].path);
    if (start) columns = find_hive_columns(files, *start, rules_.insert_missing);
    if (!start || others.empty()) return columns;
    std::vector<ScanFile> all(files.begin(), files.end());
    all.insert(all.end(), others.begin(), others.end());
    return find_hive_columns(all, *start, /*may_differ=*/true);
  }

  std::string format_;
  std::vector<Input> inputs_;
  ScanOptions options_;
  SchemaRules rules_;
  OpenFiles open_files_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<size_t, std::string>, ScanFile> pipes_;
  std::shared_ptr<KnownFooters> footers_ = std::make_shared<KnownFooters>();
  // The options only name it, so it must be kept for as long as they are.
  std::shared_ptr<const Attachment> attachment_ = attachment_of(options_.storage_options);
};

Schema unite_open_files(std::span<const ScanFile> files, const FileDatasets& datasets,
                        const SchemaRules& rules) {
  std::vector<FileSchema> schemas;
  for (size_t i = 0; i < files.size(); ++i) {
    if (datasets[i]) schemas.push_back({files[i].path, datasets[i]->schema()});
  }
  return unite_schemas(schemas, rules);
}

OpenedFiles open_all(std::span<const ScanFile> files, const SchemaRules& rules,
                     const OpenFile& open) {
  FileDatasets datasets(files.size());
  open_side_by_side(files, [&](size_t i) { datasets[i] = open(files[i]); });
  Schema schema = unite_open_files(files, datasets, rules);
  return {std::move(schema), std::move(datasets)};
}

// A later file may have values for a Null column, or plain bytes where this has UUIDs.
bool may_give_way(const DataType& type) {
  return has_part(type, [](const DataType& part) { return part.is_null() || is_uuid(part); });
}

// Opens only the files that settle the schema: mostly the first, and none if the schema is declared
// and partitions may prune it. A damaged one is passed over, and fails only the queries that reach
// it.
OpenedFiles open_first(std::span<const ScanFile> files, const SchemaRules& rules,
                       const OpenFile& open) {
  OpenedFiles opened{rules.declared.value_or(Schema())};
  opened.datasets.resize(files.size());
  std::exception_ptr damage;
  bool is_settled = rules.declared && !rules.partition_columns.empty();
  for (size_t i = 0; i < files.size() && !is_settled; ++i) {
    check_stop();
    try {
      open_side_by_side(files.subspan(i, 1), [&](size_t) { opened.datasets[i] = open(files[i]); });
    } catch (const ComputeError&) {
      if (!damage) damage = std::current_exception();
      continue;
    }
    const Schema& stored = opened.datasets[i]->schema();
    if (opened.schema.empty()) opened.schema = stored;
    is_settled = rules.declared || std::ranges::none_of(opened.schema, [&](const Field& field) {
                   const std::optional<size_t> own = stored.find(field.name);
                   return may_give_way(field.type) && (!own || may_give_way(stored[*own].type));
                 });
  }
  if (damage && opened.schema.empty()) std::rethrow_exception(damage);
  opened.schema = unite_open_files(files, opened.datasets, rules);
  if (std::ranges::count(opened.datasets, nullptr) == 0) return opened;
  opened.open_later = [files = std::vector(files.begin(), files.end()), rules, open,
                       first = opened.datasets](std::span<const size_t> wanted,
                                                const std::vector<std::string>& columns) {
    FileDatasets all = first;
    FileDatasets found(wanted.size());
    std::vector<ScanFile> picked;
    for (const size_t file : wanted) picked.push_back(files[file]);
    open_side_by_side(picked, [&](size_t i) { found[i] = all[wanted[i]] = open(picked[i]); });
    SchemaRules asked = rules;
    asked.read_columns.emplace(columns.begin(), columns.end());
    unite_open_files(files, all, asked);  // Only to check them.
    return found;
  };
  return opened;
}

}  // namespace

std::shared_ptr<const Source> file_source(std::string format, std::vector<Input> inputs,
                                          ScanOptions options, OpenFiles open_files) {
  return std::make_shared<FileSource>(std::move(format), std::move(inputs), std::move(options),
                                      std::move(open_files));
}

OpenFiles open_each(OpenFile open) {
  return [open = std::move(open)](std::span<const ScanFile> files, const SchemaRules& rules) {
    // A merged schema needs every file's, whichever a query reads.
    const bool may_wait = !rules.merge || rules.declared;
    return may_wait ? open_first(files, rules, open) : open_all(files, rules, open);
  };
}

}  // namespace frazil
