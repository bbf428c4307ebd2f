#include "frazil/column/parallel_copy.h"

#include <unordered_map>

#include "frazil/column/dispatch.h"
#include "frazil/column/gather.h"
#include "frazil/context/query_context.h"
#include "frazil/parallel/ranges.h"

namespace frazil {
namespace {

class Assembly {
 public:
  Assembly(const DataType& type, std::span<const Column> pieces) : type_(type), pieces_(pieces) {
    std::unordered_map<const Heaps*, uint32_t> known;
    for (const Column& piece : pieces) {
      first_rows_.push_back(rows_);
      rows_ += piece.size();
      const auto [place, is_new] = known.emplace(piece.heaps().get(), heaps_.size());
      if (is_new && piece.heaps())
        heaps_.insert(heaps_.end(), piece.heaps()->begin(), piece.heaps()->end());
      heap_shifts_.push_back(piece.heaps() ? place->second : 0);
    }
  }

  // Calls `visit(number, first_row)`. A thread takes many neighbouring pieces, so that two seldom
  // write to the same cache line.
  template <typename Visit>
  void for_each_piece(const Visit& visit) const {
    const size_t series = std::min(pieces_.size(), 2 * settings().threads);
    parallel_for(series, [&](size_t own) {
      for (size_t i = own * pieces_.size() / series; i < (own + 1) * pieces_.size() / series; ++i) {
        check_stop();
        visit(i, first_rows_[i]);
      }
    });
  }

  // `place(out, row)` gives the address for a row of all the pieces.
  template <typename Place>
  Column copy_values(Place place, Bitmap validity) {
    Buffer values = Buffer::allocate(rows_ * type_.width());
    for_each_piece([&](size_t number, size_t first) {
      const Column& piece = pieces_[number];
      const auto copy = [&]<typename T>(T* out, const auto& read) {
        const Place own = place;
        for (size_t row = 0, rows = piece.size(); row < rows; ++row)
          *own(out, first + row) = read(row);
      };
      if (const uint32_t shift = heap_shifts_[number]) {
        return copy(values.as<View>(), [=, views = piece.views()](size_t row) {
          View view = views[row];
          view.heap += shift & -static_cast<uint32_t>(!view.is_inline());
          return view;
        });
      }
      dispatch_width(type_.width(), [&]<typename T>(T) {
        copy(values.as<T>(),
             [in = piece.buffer().data()](size_t row) { return load<T>(in + row * sizeof(T)); });
      });
    });
    if (type_.storage() != Storage::View)
      return Column::of_values(type_, std::move(values), std::move(validity));
    return Column::of_views(
        type_, std::move(values),
        heaps_.empty() ? nullptr : std::make_shared<const Heaps>(std::move(heaps_)),
        std::move(validity));
  }

  // By way of bytes, since threads cannot share the words of a bitmap. An absent one is all set.
  Bitmap scatter_bits(const Bitmap& (Column::*bitmap_of)() const, const Indices& places) const {
    Vector<uint8_t> bytes(rows_);
    for_each_piece([&](size_t number, size_t first) {
      const Bitmap& bits = (pieces_[number].*bitmap_of)();
      uint8_t* out = bytes.data();
      const uint32_t* to = places.data() + first;
      for (size_t start = 0, rows = pieces_[number].size(); start < rows; start += 64) {
        uint64_t word = bits ? bits.word(start / 64) : ~uint64_t{0};
        for (size_t row = start, end = std::min(rows, start + 64); row < end; ++row, word >>= 1)
          out[to[row]] = word & 1;
      }
    });
    return Bitmap::from_test(rows_, [all = bytes.data()](size_t row) { return all[row] != 0; });
  }

 private:
  DataType type_;
  std::span<const Column> pieces_;
  size_t rows_ = 0;
  std::vector<size_t> first_rows_;
  Heaps heaps_;
  std::vector<uint32_t> heap_shifts_;
};

}  // namespace

Column concat_in_parallel(const DataType& type, std::span<const Column> pieces) {
  if (type.width() == 0 || pieces.size() < 2) return concat_columns(type, pieces);
  if (Column whole = rejoined(pieces)) return whole;
  return Assembly(type, pieces)
      .copy_values([](auto* out, size_t row) { return out + row; }, concat_validity(pieces));
}

Column scatter_in_parallel(const DataType& type, std::span<const Column> pieces,
                           const Indices& places) {
  if (type.width() == 0 && type != Boolean) {
    Vector<uint32_t> sources(places.size());
    Ranges(places.size()).for_each_row([out = sources.data(), to = places.data()](size_t row) {
      out[to[row]] = static_cast<uint32_t>(row);
    });
    return take(concat_columns(type, pieces), std::move(sources));
  }
  Assembly assembly(type, pieces);
  Bitmap validity;
  if (std::ranges::any_of(pieces, &Column::null_count))
    validity = assembly.scatter_bits(&Column::validity, places);
  if (type == Boolean)
    return Column::of_bits(places.size(), assembly.scatter_bits(&Column::bits, places), validity);
  const auto place = [to = places.data()](auto* out, size_t row) {
    // Each run's next cache line, as there are too many for the processor to follow.
    __builtin_prefetch(reinterpret_cast<char*>(out + to[row]) + 64, 1);
    return out + to[row];
  };
  return assembly.copy_values(place, std::move(validity));
}

}  // namespace frazil
