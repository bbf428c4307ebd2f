// Regular expressions in linear time. The only place that includes RE2.
#pragma once

#include <memory>
#include <string_view>

namespace frazil {

class Regex {
 public:
  // Throws ComputeError for a pattern that is not valid.
  explicit Regex(std::string_view pattern);
  ~Regex();

  bool contains(std::string_view text) const;

 private:
  struct Compiled;
  std::unique_ptr<Compiled> compiled_;
};

}  // namespace frazil
