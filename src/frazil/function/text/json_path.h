// Paths into JSON values: JSONPath, such as `$.a[*].b`, and JSON Pointer, such as `/a/0/b`.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "frazil/text/json_parser.h"

namespace frazil {

struct PathStep;

class JsonPath {
 public:
  // Throws ComputeError for a text that is no JSONPath.
  static JsonPath parse(std::string_view text);
  // A JSONPath if it starts with $, a pointer if with /, and else one key.
  static JsonPath parse_any(std::string_view text);

  // Whether it can lead to several values.
  bool is_plural() const;
  // Null if there is none.
  const json::Value* first_match(const json::Value& root) const;
  void for_each_match(const json::Value& root,
                      const std::function<void(const json::Value&)>& visit) const;

 private:
  explicit JsonPath(std::vector<PathStep> steps);

  std::shared_ptr<const std::vector<PathStep>> steps_;
};

// Of a repeated key, the last value counts, in the place of the first. Each value follows its key.
std::vector<const json::Value*> member_values(const json::Value& object);

}  // namespace frazil
