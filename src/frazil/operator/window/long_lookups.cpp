// Calls in which each row asks about other rows, which may lie anywhere: `gather`, `search_sorted`
// and how often a value occurs. The questions are sent to the part of the rows that can answer
// them, with their own row's number, and the answers are sent back by that.
#include <algorithm>

#include "frazil/algorithm/grouper.h"
#include "frazil/algorithm/row_table.h"
#include "frazil/column/builder.h"
#include "frazil/column/expanded_bytes.h"
#include "frazil/context/budget.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/function/order/searching.h"
#include "frazil/function/rows/picking.h"
#include "frazil/function/segments.h"
#include "frazil/operator/partitions.h"
#include "frazil/operator/row_buckets.h"
#include "frazil/operator/window/long_calls.h"
#include "frazil/operator/window/routed_rows.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

// A row's number, and its place in its bucket.
constexpr size_t kNumberBytes = 16;
// What search_keys() adds to a row.
constexpr size_t kKeyBytes = 32;

struct Lookup {
  // The answers to the flat questions that were sent to one part.
  using Answer = std::function<Column(const Column& questions)>;

  DataType type;
  size_t answer_bytes;
  size_t parts;
  // Fills in the part for each of the flat questions.
  std::function<void(const Column& questions, uint32_t* parts)> route;
  std::function<Answer(size_t part)> load;
};

BoundPtr look_up(LongSegment& segment, const BoundPtr& questions, const Lookup& lookup) {
  const Pieces asked = segment.cut({&questions, 1});
  RoutedRows routed({questions->type, UInt64}, lookup.parts);
  for_each_series(asked, [&](std::span<const size_t> pieces) {
    RoutedRows::Writer writer(routed);
    for (size_t i = 0; i + 1 < pieces.size(); ++i) {
      check_stop();
      const size_t count = pieces[i + 1] - pieces[i];
      const Column own = flatten(segment.read({&questions, 1}, pieces[i], count).columns[0]);
      Vector<uint32_t> parts(count);
      lookup.route(own, parts.data());
      writer.add({count, {own, positions_from(pieces[i], count)}}, parts);
    }
    writer.flush();
  });
  const Pieces bounds = bucket_bounds(asked.back(), lookup.answer_bytes + kNumberBytes);
  RowBuckets buckets({lookup.type}, bounds);
  parallel_for(lookup.parts, [&](size_t part) {
    if (routed.is_empty(part)) return;
    const Lookup::Answer answer = lookup.load(part);
    RowBuckets::Writer writer(buckets);
    routed.drain(part, [&](const Batch& rows) {
      for_each_slice({rows.rows, {answer(rows.columns[0]), rows.columns[1]}}, batch_byte_limit(),
                     [&](Batch answers) { writer.add(std::move(answers)); });
    });
    writer.flush();
  });
  return keep_buckets(segment, lookup.type, buckets, bounds);
}

// The first steps of a binary search, down to ranges of rows that fit in memory.
class SearchTree {
 public:
  struct Range {
    size_t low;
    size_t high;
  };

  SearchTree(const LongSegment& segment, const BoundPtr& sorted, size_t rows, size_t range_rows)
      : rows_(rows), range_rows_(range_rows) {
    ColumnBuilder probes(sorted->type);
    split({0, rows}, [&](size_t row) {
      check_stop();
      probes.append_column(segment.read({&sorted, 1}, row, 1).columns[0]);
    });
    probes_ = search_keys(probes.finish());
  }

  const std::vector<Range>& ranges() const { return ranges_; }

  // A probe lies between each two ranges, so both are found by their rows.
  size_t range_for(const SortedSearch& search, const Column& wanted, size_t row) const {
    Range range{0, rows_};
    while (range.high - range.low > range_rows_) {
      const size_t probe = SortedSearch::middle(range.low, range.high);
      const size_t number =
          std::ranges::lower_bound(ranges_, probe, {}, &Range::high) - ranges_.begin();
      search.comes_before(probes_, number, wanted, row) ? range.low = probe + 1
                                                        : range.high = probe;
    }
    return std::ranges::lower_bound(ranges_, range.low, {}, &Range::low) - ranges_.begin();
  }

 private:
  void split(Range range, const std::function<void(size_t)>& add_probe) {
    if (range.high - range.low <= range_rows_) return ranges_.push_back(range);
    const size_t probe = SortedSearch::middle(range.low, range.high);
    split({range.low, probe}, add_probe);
    add_probe(probe);
    split({probe + 1, range.high}, add_probe);
  }

  size_t rows_;
  size_t range_rows_;
  std::vector<Range> ranges_;
  Column probes_;
};

// The rows are a value, how often it occurs in one piece, and its first row there. Gives the
// first row and the count of each value.
Batch total_counts(BatchStore& part) {
  Grouper values(std::span(part.types()).first(1));
  Vector<uint32_t> counts;
  Vector<uint64_t> firsts;
  for (size_t i = 0; i < part.size(); ++i) {
    check_stop();
    const Batch rows = part.take(i);
    Vector<uint32_t> ids(rows.rows);
    values.insert(std::span(rows.columns).first(1), rows.rows, ids.data());
    counts.resize(values.size(), 0);
    firsts.resize(values.size(), UINT64_MAX);
    for (size_t row = 0; row < rows.rows; ++row) {
      counts[ids[row]] += rows.columns[1].values<uint32_t>()[row];
      firsts[ids[row]] = std::min(firsts[ids[row]], rows.columns[2].values<uint64_t>()[row]);
    }
  }
  return {
      values.size(),
      {Column::of_values(UInt64, firsts.release()), Column::of_values(UInt32, counts.release())}};
}

Batch counts_in_piece(const Batch& values, size_t first_row) {
  const DenseGroups groups = number_rows(values.columns, values.rows);
  Vector<uint32_t> counts(groups.first_rows.size(), 0);
  for (const uint32_t id : groups.ids) ++counts[id];
  Vector<uint64_t> firsts(counts.size());
  for (size_t i = 0; i < firsts.size(); ++i) firsts[i] = first_row + groups.first_rows[i];
  Batch rows = values.take(groups.first_rows);
  rows.columns.push_back(Column::of_values(UInt32, counts.release()));
  rows.columns.push_back(Column::of_values(UInt64, firsts.release()));
  return rows;
}

}  // namespace

BoundPtr gather_long(LongSegment& segment, const BoundPtr& values, const BoundPtr& indices,
                     bool null_on_oob) {
  const size_t size = segment.length(values);
  if (indices->is_literal()) {
    const Column& index = indices->values;
    const auto row = index.is_valid(0) ? gathered_row(index.values<int64_t>()[0], size, null_on_oob)
                                       : std::nullopt;
    return segment.keep(row ? segment.read({&values, 1}, *row, 1).columns[0]
                            : Column::nulls(values->type, 1));
  }
  const size_t row_bytes = segment.row_bytes({&values, 1});
  // Parts as large as fit are fewer to send to.
  const Pieces parts = values->type.storage() >= Storage::View && row_bytes > kKeyBytes * 8
                           ? segment.cut({&values, 1})
                           : even_pieces(size, row_bytes);
  const auto row_for = [&](const Column& wanted, size_t i) {
    return wanted.is_valid(i) ? gathered_row(wanted.values<int64_t>()[i], size, null_on_oob)
                              : std::nullopt;
  };
  const auto route = [&](const Column& wanted, uint32_t* targets) {
    for (size_t i = 0; i < wanted.size(); ++i) {
      const size_t row = row_for(wanted, i).value_or(0);
      targets[i] = std::upper_bound(parts.begin(), parts.end() - 1, row) - parts.begin() - 1;
    }
  };
  const auto load = [&](size_t part) -> Lookup::Answer {
    const size_t first = parts[part];
    const Column own =
        flatten(segment.read({&values, 1}, first, parts[part + 1] - first).columns[0]);
    return [=](const Column& wanted) {
      if (own.size() == 0) return Column::nulls(own.type(), wanted.size());
      Vector<uint32_t> rows(wanted.size());
      const Bitmap found = Bitmap::from_test(rows.size(), [&](size_t i) {
        const std::optional<size_t> row = row_for(wanted, i);
        rows[i] = static_cast<uint32_t>(row.value_or(first) - first);
        return row.has_value();
      });
      return take(own, std::move(rows), found);
    };
  };
  return look_up(segment, indices, {values->type, row_bytes, parts.size() - 1, route, load});
}

BoundPtr search_long(LongSegment& segment, const Bound& call) {
  const BoundPtr& sorted = call.arguments[1];
  const size_t size = segment.length(sorted);
  const auto load_rows = [&](size_t low, size_t high) {
    return flatten(segment.read({&sorted, 1}, low, high - low).columns[0]);
  };
  SortedSearch search(call.declared_options());
  if (size > 0)
    search.find_nulls(load_rows(0, 1).is_valid(0), load_rows(size - 1, size).is_valid(0));
  const size_t range_rows = even_pieces(size, segment.row_bytes({&sorted, 1}) + kKeyBytes)[1];
  const SearchTree tree(segment, sorted, size, range_rows);
  const auto route = [&](const Column& values, uint32_t* targets) {
    const Column wanted = search_keys(values);
    for (size_t row = 0; row < wanted.size(); ++row)
      targets[row] = static_cast<uint32_t>(tree.range_for(search, wanted, row));
  };
  const auto load = [&](size_t part) -> Lookup::Answer {
    const SearchTree::Range range = tree.ranges()[part];
    return [&search, range,
            keys = search_keys(load_rows(range.low, range.high))](const Column& values) {
      const Column wanted = search_keys(values);
      Vector<uint32_t> places(wanted.size());
      search.place_rows(keys, 0, keys.size(), wanted, 0, wanted.size(), places.data());
      for (uint32_t& place : places) place += static_cast<uint32_t>(range.low);
      return Column::of_values(UInt32, places.release());
    };
  };
  return look_up(segment, call.arguments[0],
                 {UInt32, sizeof(uint32_t), tree.ranges().size(), route, load});
}

BoundPtr count_firsts(LongSegment& segment, const BoundPtr& values) {
  const Pieces given = segment.cut({&values, 1});
  check_row_count(given.back());
  Partitions partitions({values->type, UInt32, UInt64}, {0});
  for_each_series(given, [&](std::span<const size_t> pieces) {
    Partitions::Writer writer(partitions);
    for (size_t i = 0; i + 1 < pieces.size(); ++i) {
      check_stop();
      const Batch piece = segment.read({&values, 1}, pieces[i], pieces[i + 1] - pieces[i]);
      writer.add(counts_in_piece(piece, pieces[i]), 0);
    }
    writer.flush();
  });
  partitions.seal();
  const Pieces blocks = even_pieces(given.back(), sizeof(uint32_t));
  RoutedRows counted({UInt64, UInt32}, blocks.size() - 1);
  parallel_for(partitions.size(), [&](size_t index) {
    RoutedRows::Writer writer(counted);
    partitions.for_each_part(index, [&](BatchStore& part) {
      const Batch totals = total_counts(part);
      Vector<uint32_t> targets(totals.rows);
      for (size_t i = 0; i < totals.rows; ++i)
        targets[i] = static_cast<uint32_t>(totals.columns[0].values<uint64_t>()[i] / blocks[1]);
      writer.add(totals, targets);
    });
    writer.flush();
  });
  return segment.keep(UInt32, [&](const LongSegment::Add& add) {
    parallel_for(blocks.size() - 1, [&](size_t block) {
      Vector<uint32_t> counts(blocks[block + 1] - blocks[block], 0);
      counted.drain(block, [&](const Batch& totals) {
        const uint64_t* rows = totals.columns[0].values<uint64_t>();
        for (size_t i = 0; i < totals.rows; ++i)
          counts[rows[i] - blocks[block]] = totals.columns[1].values<uint32_t>()[i];
      });
      add(block, Column::of_values(UInt32, counts.release()));
    });
  });
}

}  // namespace frazil
