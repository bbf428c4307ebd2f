// Fetches the bytes of a scan's remote files ahead of its workers, in the order of its pieces and
// within a share of the free memory. Neighbouring pieces share requests. Thread-safe.
//
// Columns that only the survivors of a filter need are fetched ahead while that pays. Where few
// pieces have survivors, they are fetched once a piece turns out to have some.
#pragma once

#include <deque>

#include "frazil/parallel/waiting.h"
#include "frazil/plan/file_dataset.h"
#include "frazil/plan/pruning.h"

namespace frazil {

class ScanFetcher {
 public:
  struct Wanted {
    std::span<const ScanPiece> pieces;
    std::vector<size_t> columns;
    std::vector<size_t> filtered_columns;  // Those of `columns` that filters read.
    // As under a `head`. It then runs ahead by no more than has been read already.
    bool may_stop_early;
  };

  // The dataset and the pieces outlive it.
  ScanFetcher(const FileDataset& dataset, Wanted wanted);

  // A worker calls these in turn. The second is for a piece in which a row passed the filters.
  void begin(size_t piece);
  void note_survivors(size_t piece);
  void end(size_t piece);
  // Cancels what has not been read.
  void stop();

 private:
  struct Planned {
    std::shared_ptr<const Fetchable> file;
    std::vector<ByteRange> ranges;
    std::vector<ByteRange> deferred = {};  // All its ranges, if `ranges` are only the filters'.
    size_t bytes = 0;                      // Beyond those of the piece before it.
    size_t optional_bytes = 0;             // Likewise, of the columns that no filter reads.
    FetchedRanges held = {};
    bool has_survivors = false;
    bool has_ended = false;
  };

  size_t window() const;
  Planned plan(size_t piece, size_t most_bytes);
  void top_up(size_t needed_piece);
  void fetch(size_t first, size_t end);
  Planned& at(size_t piece) { return planned_[piece - first_]; }
  size_t planned_end() const { return first_ + planned_.size(); }

  const FileDataset& dataset_;
  Wanted wanted_;
  InterruptibleMutex mutex_;
  std::shared_ptr<FetchTally> tally_ = std::make_shared<FetchTally>();
  std::deque<Planned> planned_;
  size_t first_ = 0;  // The piece that `planned_` starts with.
  FileRanges last_;   // Of the last piece that was planned.
  size_t planned_bytes_ = 0;
  size_t read_bytes_ = 0;
  size_t credit_;  // The optional bytes that may be fetched in vain.
  // The neighbours of a piece may then not be read, so each names exactly its own rows.
  bool has_partial_pieces_ = false;
  size_t hits_ = 0;  // Pieces with survivors.
  size_t misses_ = 0;
  bool is_stopped_ = false;
};

}  // namespace frazil
