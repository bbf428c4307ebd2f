// Regular expressions in Polars' syntax and linear time. The only place that includes RE2.
//
// A Regex is not thread-safe: each thread compiles its own, which also keeps them off each other's
// locks.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace frazil {

class Regex {
 public:
  // Throws ComputeError for a pattern that is not valid. A `literal` one matches only itself.
  explicit Regex(std::string_view pattern, bool literal = false);
  ~Regex();

  bool contains(std::string_view text) const;

  // Finds the first match at or after `from`, and fills `groups` from group 0, the whole match.
  // A group that took no part has a null `data()`, so `text` must not have one.
  bool find(std::string_view text, size_t from, std::span<std::string_view> groups) const;

  // Calls `visit()` with `groups` filled for each match in turn, until it returns false.
  template <typename Visit>
  void for_each_match(std::string_view text, std::span<std::string_view> groups,
                      const Visit& visit) const {
    for (bool found = find(text, 0, groups); found && visit();) found = find_next(text, groups);
  }

  // One for each group after group 0; empty for a group without a name.
  std::vector<std::string> group_names() const;

  // Text that every match holds, possibly empty; and whether holding it is enough.
  std::string_view required_literal() const;
  bool is_literal() const;

  // Appends `replacement`, in which $1, $name and ${name} stand for groups and $$ for a dollar.
  void expand(std::string_view replacement, std::span<const std::string_view> groups,
              std::string& out) const;

 private:
  bool find_next(std::string_view text, std::span<std::string_view> groups) const;

  struct Compiled;
  std::unique_ptr<Compiled> compiled_;
};

}  // namespace frazil
