// The tables and views of a SQLContext. Thread-safe.
#pragma once

#include <mutex>

#include "frazil/api/lazy_frame.h"
#include "frazil/frontend/sql/parse.h"

namespace frazil::sql_frontend {

// A query whose files have become scans, and whose tables are not looked up yet.
struct PreparedQuery {
  std::string text;
  Parameters parameters;
  std::map<std::string, StepPtr> files;  // By the names that stand for them in `text`.
  std::vector<std::string> tables;
  bool has_open_pivot = false;
  std::vector<std::string> column_names = {};  // For its first columns, if a view lists any.
};

class TableCatalog {
 public:
  struct Entry {
    std::string name;
    StepPtr rows;                       // Null for a view,
    std::optional<PreparedQuery> view;  // which reads the tables as they are when it is used.
    bool is_in_memory = false;
  };
  using EntryPtr = std::shared_ptr<const Entry>;

  std::vector<std::string> names() const;
  // By its exact name, or else but for case. Null if there is none.
  EntryPtr find(const Identifier& name) const;
  EntryPtr require(const Identifier& name) const;
  void put(Entry entry);
  // Does nothing, and returns false, if `old` is no longer the entry of its name.
  bool replace(const EntryPtr& old, Entry entry);
  void remove(const std::string& name);

  // The query over the tables as they are now. `options` are for finding the values of a PIVOT.
  LazyFrame open(const PreparedQuery& query, const QueryOptions& options) const;
  // Whether the query names that entry, itself or through views.
  bool reads(const PreparedQuery& query, const Entry& entry, const QueryOptions& options) const;

 private:
  StepPtr open(const PreparedQuery& query, const QueryOptions& options,
               std::vector<const Entry*>& views, std::map<EntryPtr, StepPtr>& opened) const;

  mutable std::mutex mutex_;
  std::map<std::string, EntryPtr> entries_;
};

}  // namespace frazil::sql_frontend
