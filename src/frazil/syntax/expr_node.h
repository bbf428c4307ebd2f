// An expression as the user wrote it: a name, arguments and options. Immutable, and shared freely.
//
// Most names are functions of the registry. These belong to the syntax itself:
//   col       option `name`
//   lit       option `value` (a one-row Column); `untyped` if it may adapt to what it meets
//   series    options `values` (a Column) and `name`
//   alias     one argument; option `name`, or else `prefix`, `suffix` or `keep`, which work on
//             the name of the column that it reads
//   selector  see selector.h
//   argument  option `index`: in what a Rewrite returns, an argument of the rewritten call
#pragma once

#include "frazil/base/error.h"
#include "frazil/base/export.h"
#include "frazil/syntax/options.h"

namespace frazil {

struct FRAZIL_EXPORT ExprNode {
  ~ExprNode();

  std::string name;
  std::vector<ExprPtr> arguments;
  Options options;
  size_t hash = 0;
  size_t depth = 1;
  uint32_t inner_depth = 0;  // Of expressions within options, such as that of `list.eval`.
  bool has_selector = false;
};

inline constexpr size_t kMaxExpressionDepth = 1'000'000;

FRAZIL_EXPORT ExprPtr make_expr(std::string name, std::vector<ExprPtr> arguments = {},
                                Options options = {});
FRAZIL_EXPORT ExprPtr make_column(std::string name);  // Exactly that name: never a pattern.
FRAZIL_EXPORT ExprPtr make_literal(const Scalar& value, bool untyped = false);
FRAZIL_EXPORT ExprPtr make_argument(size_t index);

// For fold_tree.
inline std::span<const ExprPtr> arguments_of(const ExprPtr& node) { return node->arguments; }

FRAZIL_EXPORT bool same_expression(const ExprPtr& left, const ExprPtr& right);
FRAZIL_EXPORT std::string to_string(const ExprPtr& expression);

// How a call reads in messages and plans, given its arguments' texts. Long texts are cut short.
FRAZIL_EXPORT std::string describe_call(std::string_view name,
                                        std::span<const std::string> arguments,
                                        const Options& options);

}  // namespace frazil
