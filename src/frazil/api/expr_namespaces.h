// The methods behind `.str()`, `.dt()`, `.struct_()` and `.name()`.
#pragma once

#include "frazil/api/expr.h"

namespace frazil {

class ExprNamespace {
 public:
  explicit ExprNamespace(Expr self) : self_(std::move(self)) {}

 protected:
  const Expr& self() const { return self_; }

 private:
  Expr self_;
};

struct ContainsOptions {
  bool literal = false;
  bool strict = true;  // Whether an invalid pattern is an error, or gives null.
};

class StringExpr : public ExprNamespace {
 public:
  using ExprNamespace::ExprNamespace;

  Expr contains(const Expr& pattern, ContainsOptions options = {}) const;
  Expr starts_with(const Expr& prefix) const;
  Expr ends_with(const Expr& suffix) const;
  Expr slice(const Expr& offset, const Expr& length = std::nullopt) const;
  Expr head(const Expr& count) const;
  Expr tail(const Expr& count) const;
  Expr len_bytes() const;
  Expr len_chars() const;
  Expr to_uppercase() const;
  Expr to_lowercase() const;
  // Without `characters`, these strip white space.
  Expr strip_chars(const Expr& characters = std::nullopt) const;
  Expr strip_chars_start(const Expr& characters = std::nullopt) const;
  Expr strip_chars_end(const Expr& characters = std::nullopt) const;
  Expr strip_prefix(const Expr& prefix) const;
  Expr strip_suffix(const Expr& suffix) const;
};

class DateTimeExpr : public ExprNamespace {
 public:
  using ExprNamespace::ExprNamespace;

  Expr year() const;
  Expr quarter() const;
  Expr month() const;
  Expr day() const;
  Expr ordinal_day() const;
  Expr weekday() const;
  Expr hour() const;
  Expr minute() const;
  Expr second() const;
  Expr millisecond() const;
  Expr microsecond() const;
  Expr nanosecond() const;
  Expr date() const;
  Expr time() const;
};

class StructExpr : public ExprNamespace {
 public:
  using ExprNamespace::ExprNamespace;

  Expr field(std::string name) const;
};

class NameExpr : public ExprNamespace {
 public:
  using ExprNamespace::ExprNamespace;

  Expr keep() const;
  Expr prefix(std::string prefix) const;
  Expr suffix(std::string suffix) const;
};

}  // namespace frazil
