// For methods that are made of several steps: columns by their exact names, and columns of their
// own.
#pragma once

#include <algorithm>

#include "frazil/api/frame_options.h"

namespace frazil {

// Exactly that column, even where its name reads as a pattern.
inline Expr exact(const std::string& name) { return Expr(make_column(name)); }

inline std::vector<Expr> exact(const std::vector<std::string>& names) {
  std::vector<Expr> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back(exact(name));
  return columns;
}

// A name that users have no reason to give a column.
inline std::string scratch_name(std::string_view purpose, size_t number = 0) {
  return "__frazil_" + std::string(purpose) + "_" + std::to_string(number);
}

inline bool is_among(const std::string& name, const std::vector<std::string>& names) {
  return std::ranges::find(names, name) != names.end();
}

inline std::vector<std::string> without(std::vector<std::string> names,
                                        const std::vector<std::string>& others) {
  std::erase_if(names, [&](const std::string& name) { return is_among(name, others); });
  return names;
}

}  // namespace frazil
