// For sources that can do less work once they know what a query wants of them.
#pragma once

#include <memory>
#include <span>

namespace frazil {

class Dataset;
struct FieldPath;
struct Scan;

// A Dataset may be this too. Until it is narrowed, only its schema and estimates are used.
class Narrowable {
 public:
  virtual ~Narrowable() = default;

  // The dataset to read instead, with the same schema; null if this one will do. It may leave out
  // the rows that fail the scan's filters, which still run, and all but the `first_rows`.
  virtual std::shared_ptr<const Dataset> narrowed(const Scan& scan, size_t first_rows) const = 0;

  // Whether the scan that narrowed() gets must name only the columns that the query reads.
  virtual bool needs_pruned_columns() const { return false; }
  // Whether a query should rather scan it twice than store its rows, even before those are counted.
  virtual bool is_cheap_to_scan() const { return false; }

  // A narrowed dataset with one more column for each of these fields, which reads only that field.
  // Null if that would save nothing.
  virtual std::shared_ptr<const Dataset> with_fields(std::span<const FieldPath> /*paths*/) const {
    return nullptr;
  }
};

}  // namespace frazil
