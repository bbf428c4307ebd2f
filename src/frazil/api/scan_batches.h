// Queries that start from a program's own reader, or from another library's stream.
#pragma once

#include "frazil/api/data_frame.h"
#include "frazil/base/export.h"

struct ArrowArrayStream;

namespace frazil {

// What one run of a query wants of its source. A source may give more columns and more rows.
struct SourceRequest {
  std::optional<std::vector<std::string>> with_columns;  // None: all. They cover the predicate's.
  std::optional<Expr> predicate;
  std::optional<size_t> n_rows;  // Never beside a predicate.
  size_t batch_size;
};

// Gives none at the end. All calls to one of these are on one thread, which may be any.
using NextFrame = std::function<std::optional<DataFrame>()>;

struct IoSourceOptions {
  bool validate_schema = false;  // Without it, columns are cast to the schema's types.
  std::string explain_name = "io source";
};

// `start` is called each time that the query runs.
FRAZIL_EXPORT LazyFrame register_io_source(std::function<NextFrame(const SourceRequest&)> start,
                                           Schema schema, IoSourceOptions options = {});

// The batches of a stream of structs, one at a time. Copies share the stream.
class FRAZIL_EXPORT ArrowStreamReader {
 public:
  explicit ArrowStreamReader(ArrowArrayStream* stream);  // Takes it over.

  const Schema& schema() const;
  std::optional<DataFrame> next() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// `open` gives the stream anew each time that the query runs.
FRAZIL_EXPORT LazyFrame scan_arrow_c_stream(std::function<ArrowStreamReader()> open, Schema schema);

}  // namespace frazil
