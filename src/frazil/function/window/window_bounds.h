// The rows in each row's rolling window: a fixed number of them, or those within a span of an
// index.
#pragma once

#include "frazil/function/closed_ends.h"
#include "frazil/function/segments.h"

namespace frazil {

struct Windows {
  // Window `i` covers positions `starts[i]` up to `ends[i]`, and belongs to position `i`.
  Vector<uint32_t> starts;
  Vector<uint32_t> ends;
  // If asked for, with an index: a position within each window that depends only on the index, and
  // is the same for many neighbours. Results that are put together from the rows before it and
  // those from it on round alike, wherever a long segment is cut into pieces.
  Vector<uint32_t> splits;
  Indices order;  // The row at each position; empty if the positions are the rows.

  Bitmap has_window;  // By row: clear where the index is null, and so the result.

  size_t size() const { return starts.size(); }
  Column to_positions(const Column& by_row) const;
  Column to_rows(const Column& by_position) const;
};

// For a rolling function whose fixed window has no rows: the same call on a window of one null.
std::optional<Binding> bind_empty_window(const Call& call);

// From the options `window_size` and `center`; or, if `window_size` is a duration, from that,
// `offset`, `closed` and an index, which is the call's last argument.
class WindowPlan {
 public:
  explicit WindowPlan(const Call& call);

  bool has_index() const { return !period_.empty(); }
  size_t min_samples() const { return min_samples_; }
  // For a fixed window, its size and how many of its rows come before its own.
  size_t size() const { return size_; }
  size_t before() const { return size_ - 1 - after_; }

  // The option `weights`: one for each row of a fixed window, or none.
  std::vector<double> weights(const DeclaredOptions& options) const;

  Windows windows(Segments arguments, bool with_splits = false) const;
  // Says how far the windows reach, so that a long segment need not be loaded whole.
  Binding in_pieces(Binding binding) const;

 private:
  Column ticks_of(const Column& index) const;
  Windows by_index(const Segmented& index, bool with_splits) const;

  size_t size_ = 1;
  size_t after_ = 0;
  size_t min_samples_;
  DataType tick_type_;
  std::string period_;
  std::string offset_;
  bool refuses_nulls_ = false;  // In the index; the option `refuses_nulls`.
  ClosedEnds ends_;
};

}  // namespace frazil
