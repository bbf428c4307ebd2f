// A join's build side in memory, with the index that suits its keys: a ranked bitmap for one
// integer key of modest span, else a Grouper for few rows and a RowTable for many. Any number of
// threads may probe it.
#pragma once

#include "frazil/algorithm/grouper.h"
#include "frazil/algorithm/integer_set.h"
#include "frazil/algorithm/row_table.h"
#include "frazil/expr/bound.h"
#include "frazil/operator/join/range_index.h"
#include "frazil/runtime/operator.h"

namespace frazil {

// Every kind of join, whichever side builds, is a choice of which rows come out.
struct JoinLayout {
  // The rows of a side that come out without a partner.
  enum class Unpaired : uint8_t { None, Matched, Unmatched, Marked };

  struct Side {
    std::vector<DataType> types;
    std::vector<size_t> keys;
    std::vector<size_t> passed;  // The columns that come out,
    std::vector<size_t> places;  // and where.
    Unpaired unpaired = Unpaired::None;
    std::vector<size_t> tested;        // The columns that the condition reads,
    std::vector<ColumnId> tested_ids;  // and its names for them.

    bool keeps_unmatched() const {
      return unpaired == Unpaired::Unmatched || unpaired == Unpaired::Marked;
    }
  };

  Side build;
  Side probe;
  bool emits_pairs = true;
  bool nulls_equal = false;
  bool keeps_order = false;
  std::vector<RangeTest> ranges = {};  // Pairs that fail these need not come out.
  std::vector<BoundPtr> condition = {};
  bool is_single = false;
  std::optional<size_t> mark_place = {};

  size_t output_width() const {
    return probe.places.size() + build.places.size() + (mark_place ? 1 : 0);
  }
  // Whether probing takes a TestedProbe.
  bool tests_pairs() const { return is_single || !condition.empty(); }
  // What comes out without a partner, of the passed columns of some rows of `side`.
  Batch unpaired_rows(const Side& side, const Batch& rows, const Bitmap& is_matched) const;
  // A side that is null comes out as nulls. Each has only its passed columns.
  Batch combine(const Batch* probe_rows, const Batch* build_rows) const;
};

class JoinTable {
 public:
  // One worker's scratch space.
  struct Scratch {
    Grouper::Lookup lookup;
    Vector<uint64_t> words;
  };

  // `expected_probes` says how much a large bitmap may cost to be worth it.
  JoinTable(const JoinLayout& layout, const Batch& rows, size_t expected_probes);

  size_t size() const { return passed_.rows; }
  // The values of the only key, if they are integers.
  const std::shared_ptr<const IntegerSet>& key_set() const { return key_set_; }

  // The id of each row's key, or kNoId where nothing matches.
  Vector<uint32_t> find(const Batch& batch, Scratch& scratch);
  // Emits what the batch gives, in its order. `emit` returns false to stop that early.
  void probe(const Batch& batch, Vector<uint32_t> ids, JoinLayout::Unpaired unpaired,
             const std::function<bool(Batch)>& emit) const;
  // After all probing: those of these build rows that come out without a partner.
  Batch unpaired_rows(size_t first, size_t count) const;

 private:
  friend class TestedProbe;

  std::span<const uint32_t> rows_of_key(const uint32_t& id) const {
    if (id == kNoId) return {};
    if (!offsets_.empty()) return {rows_.data() + offsets_[id], rows_.data() + offsets_[id + 1]};
    return {rows_.empty() ? &id : rows_.data() + id, 1};
  }
  bool is_matched(uint32_t id) {
    return std::atomic_ref(matched_[id]).load(std::memory_order_relaxed) != 0;
  }
  void note_matches(const Vector<uint32_t>& ids);
  // With `has_unmatched`, a build row may be kNoId.
  Batch pair_up(const Batch& probe_rows, Vector<uint32_t> probes, Vector<uint32_t> builds,
                bool has_unmatched) const;

  Vector<uint32_t> number_keys(const Batch& rows, size_t expected_probes);
  void list_rows_by_key();
  Batch pair_unique(const Batch& probe_rows, Vector<uint32_t> ids, bool keeps_unmatched) const;
  void pair_repeated(const Batch& probe_rows, const Vector<uint32_t>& ids, bool keeps_unmatched,
                     const std::function<bool(Batch)>& emit) const;

  void pair_in_ranges(const Batch& batch, const Vector<uint32_t>& ids,
                      const std::function<bool(Batch)>& emit) const;

  const JoinLayout& layout_;
  Batch passed_;
  Batch tested_;
  std::shared_ptr<const IntegerSet> key_set_;
  std::optional<Grouper> grouper_;
  std::optional<RowTable> row_table_;
  size_t key_count_ = 0;  // All ids are below this.
  size_t distinct_keys_ = 0;
  Vector<uint32_t> row_keys_;  // The id of each row's key.
  // The rows of key `k` are `rows_[offsets_[k]]` onwards. Without offsets keys are unique, and
  // without rows too a key's id is its row.
  Indices rows_;
  Indices offsets_;
  std::optional<RangeIndex> ranges_;  // Instead of those two.
  Vector<uint8_t> matched_;           // By key, or by row if pairs are tested.
};

}  // namespace frazil
