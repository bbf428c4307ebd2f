// How a folder spells its partitions. Other tools write "month=01" or "city=New York" where frazil
// writes "month=1" or "city=New%20York", and both must mean one partition.
//
// A folder here is relative, and empty or ends in a slash. Not thread-safe.
#pragma once

#include <map>

#include "frazil/column/schema.h"

namespace frazil {

// The key of each level, down to the last that is `name=value`. It is empty for other levels.
std::vector<std::string> keys_in(const std::string& folder);

class PartitionLayout {
 public:
  explicit PartitionLayout(Schema keys) : keys_(std::move(keys)) {}

  const Schema& keys() const { return keys_; }
  void add_existing(const std::string& folder);
  // Rewrites a partition's folder with the key order and value spellings that the target already
  // uses.
  std::string respelled(const std::string& folder);

  // A normal form that is equal for all spellings of the same values. A parent's is a prefix of it.
  std::string identity(const std::string& folder);
  // The first part of `folder` whose value is not of its key's type.
  std::optional<std::string> part_of_another_type(const std::string& folder);

 private:
  // None for a value that is not of its key's type.
  const std::optional<std::string>& identity_of_part(const std::string& part);

  Schema keys_;
  std::vector<std::string> existing_keys_;
  std::map<std::string, std::string> spellings_;  // By identity.
  std::map<std::string, std::optional<std::string>> part_identities_;
};

}  // namespace frazil
