// The errors that frazil throws. They carry Polars' names, and all derive from Error.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "frazil/base/export.h"

namespace frazil {

// The line of the user's program that built a step. Comparisons and hashes of steps ignore it.
struct SourceLocation {
  std::shared_ptr<const std::string> file;
  int line = 0;
};

// What an error is about. Each part is empty where it is not known.
struct ErrorContext {
  std::string expression = {};
  std::string column = {};
  std::string value = {};
  std::vector<std::string> suggestions = {};  // Near spellings of a name that was not found.
  SourceLocation location = {};               // Of the step that failed.
  std::string excerpt = {};  // The line of a SQL statement, with carets under the fault.
};

class FRAZIL_EXPORT Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  // The class name, by which the Python module picks its exception.
  virtual const char* name() const noexcept = 0;
  // The cause, and then the context.
  const char* what() const noexcept override {
    return text_ ? text_->c_str() : std::runtime_error::what();
  }
  const ErrorContext& context() const;

  // Callers add context while the error propagates. After place(), even with an empty location, the
  // error never changes again, so several threads may then share it.
  void explain(ErrorContext context);
  void place(const SourceLocation& location);
  bool is_placed() const { return is_closed_; }

 private:
  void set_context(ErrorContext context);

  std::shared_ptr<const ErrorContext> context_;
  std::shared_ptr<const std::string> text_;
  bool is_closed_ = false;
};
using PolarsError = Error;

#define FRAZIL_DEFINE_ERROR(Name)                                \
  class FRAZIL_EXPORT Name : public Error {                      \
   public:                                                       \
    using Error::Error;                                          \
    const char* name() const noexcept override { return #Name; } \
  }

FRAZIL_DEFINE_ERROR(ColumnNotFoundError);
FRAZIL_DEFINE_ERROR(ComputeError);
FRAZIL_DEFINE_ERROR(DuplicateError);
FRAZIL_DEFINE_ERROR(InvalidOperationError);
FRAZIL_DEFINE_ERROR(NoDataError);
FRAZIL_DEFINE_ERROR(OutOfBoundsError);
FRAZIL_DEFINE_ERROR(SchemaError);
FRAZIL_DEFINE_ERROR(SchemaFieldNotFoundError);
FRAZIL_DEFINE_ERROR(ShapeError);
// SQL that does not parse, or names what does not exist; and SQL that parses but breaks a rule.
FRAZIL_DEFINE_ERROR(SQLInterfaceError);
FRAZIL_DEFINE_ERROR(SQLSyntaxError);
FRAZIL_DEFINE_ERROR(StructFieldNotFoundError);

// An argument that no data could make valid; Python's ValueError.
FRAZIL_DEFINE_ERROR(ArgumentError);
FRAZIL_DEFINE_ERROR(NotImplementedError);
FRAZIL_DEFINE_ERROR(MemoryLimitError);
FRAZIL_DEFINE_ERROR(CancelledError);
FRAZIL_DEFINE_ERROR(QueryTimeoutError);
// A broken invariant: a fault in frazil, never in the query.
FRAZIL_DEFINE_ERROR(InternalError);

#undef FRAZIL_DEFINE_ERROR

// A failed system call; Python's OSError, of the subclass that `code` (an errno) selects.
class FRAZIL_EXPORT IoError : public Error {
 public:
  explicit IoError(const std::string& message, int code = 0) : Error(message), code_(code) {}
  const char* name() const noexcept override { return "IoError"; }
  int code() const noexcept { return code_; }

 private:
  int code_;
};

}  // namespace frazil
