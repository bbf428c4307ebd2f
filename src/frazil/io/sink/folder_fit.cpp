#include "frazil/io/sink/folder_fit.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "frazil/base/check.h"
#include "frazil/fs/table_formats.h"
#include "frazil/io/file_names.h"
#include "frazil/io/formats.h"
#include "frazil/io/scan/unite_schemas.h"
#include "frazil/plan/source.h"

namespace frazil {
namespace {

constexpr size_t kNumberDigits = 8;
constexpr std::string_view kOtherCures = "pass mode='overwrite', or write to another folder";

// As messages name it. Empty unless it is a format that a partitioned write can have.
std::string format_of(std::string_view name) {
  constexpr std::pair<std::string_view, const char*> kLabels[] = {
      {"parquet", "Parquet"}, {"ipc", "IPC"}, {"csv", "CSV"}, {"ndjson", "NDJSON"}};
  const FileName file(name);
  for (const auto& [format, label] : kLabels) {
    if (file.format == format) return label;
  }
  return "";
}

// None for a file that cannot be read, which says nothing of what the folder should hold.
std::optional<Schema> schema_of_file(const std::string& format, const std::string& path,
                                     const StorageOptions& storage_options) {
  const std::vector<Input> file = {{path}};
  const ScanOptions scan = {
      .glob = false, .hive_partitioning = false, .storage_options = storage_options};
  try {
    const auto source = format == "Parquet" ? parquet_source(file, scan) : ipc_source(file, scan);
    return source->open()->schema();
  } catch (const ComputeError&) {
    return std::nullopt;
  } catch (const IoError& error) {
    if (error.code() != EACCES) throw;
    return std::nullopt;
  }
}

std::string describe_keys(std::vector<std::string> keys) {
  if (keys.empty()) return "no keys";
  for (std::string& key : keys) key += key.empty() ? "…" : "=…";
  return fmt::format("the keys {}", fmt::join(keys, "/"));
}

}  // namespace

std::optional<size_t> number_in_name(const std::string& name, const std::string& extension) {
  const std::string_view last = std::string_view(name).substr(name.rfind('/') + 1);
  if (last.size() != kNumberDigits + extension.size() || !last.ends_with(extension)) return {};
  size_t number = 0;
  const char* end = last.data() + kNumberDigits;
  if (std::from_chars(last.data(), end, number, 16).ptr != end) return {};
  return number;
}

FolderFit::FolderFit(const PartitionBy& partitions, const TargetFolder& target,
                     const std::string& extension, const std::vector<FileInfo>& staying)
    : partitions_(partitions), target_(target), format_(format_of("part" + extension)) {
  for (const FileInfo& file : staying) {
    if (const auto table = table_format_of_entry(file.name)) {
      fail<InvalidOperationError>(
          "'{}' holds a table in {} format, which would not list these files; write it with that "
          "format's own function, {}",
          partitions.base_path, *table, kOtherCures);
    }
    if (!file.is_data()) continue;
    const std::vector<std::string> keys = keys_in(folder_part(file.name));
    // Without a mode the folder need not be a table: it may be one that holds the inputs too.
    const bool belongs = partitions.mode ? !keys.empty() || !format_of(file.name).empty()
                         : keys.empty()  ? folder_part(file.name).empty() &&
                                               number_in_name(file.name, extension).has_value()
                                         : !keys[0].empty();
    if (belongs) files_.push_back(&file);
  }
}

std::string FolderFit::shown(const FileInfo& file) const {
  return without_last_slash(partitions_.base_path) + "/" + file.name;
}

void FolderFit::check_keys(const std::vector<std::string>& keys) const {
  for (const FileInfo* file : files_) {
    const std::vector<std::string> existing = keys_in(folder_part(file->name));
    if (existing == keys) continue;
    fail<SchemaError>("this write has {}, but '{}' has {}; use the same keys, {}",
                      describe_keys(keys), shown(*file), describe_keys(existing), kOtherCures);
  }
}

void FolderFit::check_key_types(PartitionLayout& layout,
                                const std::vector<std::string>& new_names) const {
  std::set<std::string> own_parts;
  for (const FileInfo* file : files_) {
    const auto part = layout.part_of_another_type(folder_part(file->name));
    if (!part) continue;
    if (own_parts.empty()) {
      for (const std::filesystem::path name : new_names) own_parts.insert(name.begin(), name.end());
    }
    if (own_parts.contains(*part)) continue;
    const std::string key = keys_in(*part + "/")[0];
    fail<SchemaError>("the key '{}' is {} in this write, but not in '{}'; cast it, {}", key,
                      layout.keys()[layout.keys().index_of(key)].type.to_string(), shown(*file),
                      kOtherCures);
  }
}

void FolderFit::check_columns(const std::string& new_path, const Schema& written,
                              const Schema& keys) const {
  if (files_.empty() || format_.empty()) return;
  std::vector<const FileInfo*> alike = files_;
  std::erase_if(alike, [&](const FileInfo* file) {
    const std::string format = format_of(file->name);
    return !format.empty() && format != format_;
  });
  if (alike.empty()) {
    fail<SchemaError>("this write is {}, but '{}' is {}; use the same format, {}", format_,
                      shown(*files_[0]), format_of(files_[0]->name), kOtherCures);
  }

  if (format_ != "Parquet" && format_ != "IPC") return;  // Text has no types to compare.

  // The file itself tells how the format stores each type.
  std::optional<Schema> own = schema_of_file(format_, new_path, {});
  const auto is_written = [&](const Field& field) { return written.find(field.name).has_value(); };
  if (!own || !std::ranges::all_of(*own, is_written)) return;
  SchemaRules rules(ScanOptions{.schema_mode = partitions_.schema_mode});
  // Columns and fields may come and go, since a scan that merges reads them all unchanged.
  rules.insert_missing = rules.ignore_extra = true;
  rules.casts.missing_struct_fields = "insert";
  rules.casts.extra_struct_fields = "ignore";
  for (const Field& key : keys) {
    rules.partition_columns.push_back(key.name);
    // Scans read a key from the path as the type that any file stores for it.
    if (!own->find(key.name) && !key.type.has_categories()) own->add(key);
  }

  // Each earlier write was checked in the same way, so the first and last files represent all.
  for (const FileInfo* file : std::set{alike.front(), alike.back()}) {
    const auto stored =
        schema_of_file(format_, target_.path_of(file->name), target_.storage_options());
    if (!stored) continue;
    const std::string path = shown(*file);
    const std::string name = "this write";
    try {
      unite_schemas(std::array<FileSchema, 2>{{{path, *stored}, {name, *own}}}, rules);
    } catch (const Error& error) {
      const std::string_view cause = error.what();
      fail<SchemaError>(
          "the folder could no longer be read: {}. Give the rows the folder's types, {}"
          "{}",
          cause.substr(0, cause.find("; pass ")),
          rules.merge ? "" : "pass schema_mode='merge' to PartitionBy and to the folder's scans, ",
          kOtherCures);
    }
  }
}

}  // namespace frazil
