#include "frazil/io/scan/columns_in_turns.h"

#include <algorithm>
#include <array>
#include <deque>
#include <unordered_map>
#include <variant>

#include "frazil/column/expanded_bytes.h"
#include "frazil/column/gather.h"
#include "frazil/context/query_context.h"
#include "frazil/store/spilled_batch.h"

namespace frazil {
namespace {

// The pieces of some columns, in order.
class Turn {
 public:
  // `room` is what may still stay in memory.
  void add(Batch piece, size_t& room) {
    if (types_.empty()) types_ = types_of(piece.columns);
    const size_t bytes = expanded_bytes(piece);
    if (QueryContext* query = QueryContext::current(); bytes > room && query != nullptr) {
      for (Column& column : piece.columns) column = flatten(column);
      pieces_.push_back({piece.rows, SpilledBatch(piece, query->spill_file())});
      return;
    }
    room -= std::min(room, bytes);
    // A copy, since a slice would keep its whole page alive.
    pieces_.push_back({piece.rows, compacted(piece.take(Indices::range(0, piece.rows)))});
  }

  // The rows at hand. Turns end their pieces at different rows, so a short rest is joined to the
  // next piece, lest every window be short.
  const Batch& ready() {
    if (pieces_.empty() || 2 * ready_.rows >= pieces_.front().rows) return ready_;
    const auto& [rows, stored] = pieces_.front();
    const auto* spilled = std::get_if<SpilledBatch>(&stored);
    Batch next = spilled != nullptr ? spilled->load(types_, rows) : std::get<Batch>(stored);
    pieces_.pop_front();
    ready_ = ready_.rows == 0 ? std::move(next) : concat_batches(types_, std::array{ready_, next});
    return ready_;
  }

  void advance(size_t rows) {
    window_ = ready_.slice(0, rows);
    ready_ = rows == ready_.rows ? Batch() : ready_.slice(rows, ready_.rows - rows);
  }
  const Batch& window() const { return window_; }

 private:
  struct Piece {
    size_t rows;
    std::variant<Batch, SpilledBatch> stored;
  };

  std::vector<DataType> types_;
  std::deque<Piece> pieces_;
  Batch ready_;
  Batch window_;
};

class TurnsReader final : public MorselReader {
 public:
  void read_turn(MorselReader& reader, std::span<const size_t> columns, size_t piece_bytes,
                 size_t& room) {
    Turn& turn = turns_.emplace_back();
    for (size_t i = 0; i < columns.size(); ++i) places_[columns[i]] = {&turn, i};
    while (const size_t rows = reader.advance(SIZE_MAX)) {
      check_stop();
      Batch window{rows};
      for (const size_t column : columns) window.columns.push_back(reader.read(column, nullptr));
      for_each_slice(std::move(window), piece_bytes,
                     [&](Batch piece) { turn.add(std::move(piece), room); });
    }
  }

  size_t advance(size_t max_rows) override {
    for (Turn& turn : turns_) max_rows = std::min(max_rows, turn.ready().rows);
    for (Turn& turn : turns_) turn.advance(max_rows);
    return max_rows;
  }

  Column read(size_t column, const Indices* rows) override {
    const auto [turn, position] = places_.at(column);
    const Column& all = turn->window().columns[position];
    return rows == nullptr ? all : take(all, *rows);
  }

 private:
  std::deque<Turn> turns_;
  std::unordered_map<size_t, std::pair<const Turn*, size_t>> places_;
};

}  // namespace

std::unique_ptr<MorselReader> read_columns_in_turns(std::span<const size_t> columns,
                                                    std::span<const size_t> held_bytes,
                                                    const ReadRequest& request,
                                                    const OpenColumns& open) {
  size_t all_held = 1;
  for (const size_t bytes : held_bytes) all_held += bytes;
  auto reader = std::make_unique<TurnsReader>();
  size_t room = request.window_bytes;
  for (size_t first = 0, end = 0; first < columns.size(); first = end) {
    size_t held = held_bytes[end++];
    while (end < columns.size() && held + held_bytes[end] <= request.held_bytes / 2) {
      held += held_bytes[end++];
    }
    const auto some = columns.subspan(first, end - first);
    // Half of a window goes by the columns' sizes, and half by their number.
    const size_t half = request.window_bytes / 2;
    const auto piece_bytes = static_cast<size_t>(uint128_t{half} * held / all_held +
                                                 uint128_t{half} * some.size() / columns.size());
    reader->read_turn(*open(some), some, piece_bytes + 1, room);
  }
  return reader;
}

}  // namespace frazil
