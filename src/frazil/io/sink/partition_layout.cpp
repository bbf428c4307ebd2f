#include "frazil/io/sink/partition_layout.h"

#include <algorithm>

#include "frazil/column/builder.h"
#include "frazil/io/scan/hive.h"
#include "frazil/io/text/cells.h"
#include "frazil/text/byte_coding.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

std::vector<std::string> parts_of(const std::string& folder) {
  std::vector<std::string> parts;
  for (size_t start = 0, end = 0; (end = folder.find('/', start)) != std::string::npos;
       start = end + 1) {
    parts.push_back(folder.substr(start, end - start));
  }
  return parts;
}

std::string key_of_part(const std::string& part) {
  const size_t mark = part.find('=');
  return mark == std::string::npos ? "" : percent_decode(part.substr(0, mark));
}

// Whether a value of this type has more spellings than its escapes give it.
bool has_spellings(const DataType& type) {
  return type != String && type != Binary && !type.has_categories() && !type.is_null() &&
         can_parse_cells(type);
}

}  // namespace

std::vector<std::string> keys_in(const std::string& folder) {
  std::vector<std::string> keys;
  for (const std::string& part : parts_of(folder)) keys.push_back(key_of_part(part));
  while (!keys.empty() && keys.back().empty()) keys.pop_back();
  return keys;
}

void PartitionLayout::add_existing(const std::string& folder) {
  if (existing_keys_.empty()) existing_keys_ = keys_in(folder);
  std::string above;
  for (const std::string& part : parts_of(folder)) {
    above += part + "/";
    spellings_.try_emplace(identity(above), above);
  }
}

std::string PartitionLayout::respelled(const std::string& folder) {
  if (spellings_.empty()) return folder;
  std::vector<std::string> parts = parts_of(folder);
  if (std::ranges::is_permutation(keys_in(folder), existing_keys_)) {
    std::ranges::sort(parts, {}, [&](const std::string& part) {
      return std::ranges::find(existing_keys_, key_of_part(part));
    });
  }
  std::string spelled;
  for (const std::string& part : parts) {
    spelled += part + "/";
    const auto known = spellings_.find(identity(spelled));
    if (known != spellings_.end()) spelled = known->second;
  }
  return spelled;
}

std::string PartitionLayout::identity(const std::string& folder) {
  std::string whole;
  for (const std::string& part : parts_of(folder)) {
    whole += identity_of_part(part).value_or(part) + "/";
  }
  return whole;
}

std::optional<std::string> PartitionLayout::part_of_another_type(const std::string& folder) {
  for (const std::string& part : parts_of(folder)) {
    if (!identity_of_part(part)) return part;
  }
  return std::nullopt;
}

const std::optional<std::string>& PartitionLayout::identity_of_part(const std::string& part) {
  const auto [entry, is_new] = part_identities_.try_emplace(part, part);
  std::optional<std::string>& identity = entry->second;
  const std::string key = key_of_part(part);
  const std::optional<size_t> column = keys_.find(key);
  if (!is_new || key.empty() || !column) return identity;

  const std::string spelled = part.substr(part.find('=') + 1);
  const std::string text = percent_decode(spelled);
  const DataType& given = keys_[*column].type;
  const DataType type = given.id() == TypeId::Duration ? Int64 : given;
  const std::string null = percent_encode(key);
  if (spelled == kNullPartition) return identity = null;
  if (!has_spellings(type)) return identity = null + "=" + percent_encode(text);
  if (!is_valid_utf8(text)) return identity = std::nullopt;
  ColumnBuilder cell(String);
  cell.append_string(text);
  const ParsedCells parsed = parse_strings(cell.finish(), type, {});
  if (!parsed.failures.empty()) return identity = std::nullopt;
  if (!parsed.values.is_valid(0)) return identity = null;
  identity = hive_folder({&key, 1}, {&parsed.values, 1}, 0);
  identity->pop_back();
  return identity;
}

}  // namespace frazil
