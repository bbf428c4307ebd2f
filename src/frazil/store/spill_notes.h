// Where a store's spilled batches lie, for as long as nothing reads them. These notes grow with the
// input, so they go to disk too, a page at a time. Not thread-safe.
#pragma once

#include <functional>

#include "frazil/store/spilled_batch.h"

namespace frazil {

class SpillNotes {
 public:
  struct Facts {
    size_t morsel;
    size_t rows;
    size_t bytes;
    size_t first_row;  // Until the store is in order, among the rows as they arrived.
  };

  // Allocates no counted memory.
  void add(const Facts& facts, SpilledBatch batch);
  // Hands all batches back, in any order. Those that never are keep their room on disk until the
  // query ends.
  void take_all(const std::function<void(const Facts&, SpilledBatch)>& visit);

 private:
  static constexpr size_t kNotesInPage = 32;

  struct Place {
    size_t file;  // A position in `files_`.
    SpillFile::Extent extent;
  };
  struct Note {
    Facts facts;
    Place place;
    size_t shape_bytes;
  };

  std::vector<std::shared_ptr<SpillFile>> files_;
  std::vector<Place> pages_;
  std::vector<Note> last_;
};

}  // namespace frazil
