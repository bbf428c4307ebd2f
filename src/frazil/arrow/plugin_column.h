// A column as Polars' compiled plugins pass it: a field and its chunks, in Arrow's C interface.
//
// The receiver copies each ArrowArray without clearing the original, and releases the copies. So
// the column's own `release` frees the field and the structs, but never what the arrays hold.
#pragma once

#include "frazil/arrow/arrow_import.h"

namespace frazil {

struct PluginColumn {
  ArrowSchema* field;
  ArrowArray** chunks;
  size_t chunk_count;
  void (*release)(PluginColumn*);  // May be called on a copy.
  void* private_data;              // Null in the result of a call that failed.
};

// Holds an exported column, and frees all of it unless it is handed over.
class FRAZIL_EXPORT OutgoingColumn {
 public:
  OutgoingColumn(const std::string& name, const Column& values);

  // The receiver must take the result.
  PluginColumn hand_over() &&;

 private:
  struct Parts {
    Released<ArrowSchema> field;
    Released<ArrowArray> chunk;
    ArrowArray handed_chunk = {};
    ArrowArray* chunks = &handed_chunk;
  };

  std::unique_ptr<Parts> parts_ = std::make_unique<Parts>();
};

// Takes the column over, and releases it even on an error.
FRAZIL_EXPORT NamedPieces import_plugin_column(PluginColumn column);

}  // namespace frazil
