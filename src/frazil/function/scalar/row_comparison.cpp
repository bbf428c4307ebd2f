#include "frazil/function/scalar/row_comparison.h"

#include <bit>

#include "frazil/column/objects.h"
#include "frazil/column/row_bytes.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/platform/block_comparison.h"

namespace frazil {
namespace {

using Test = BlockTest;

template <Test kTest, typename T>
bool holds(T left, T right) {
  if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, Half>) {
    return holds<kTest>(ordered_bits(left), ordered_bits(right));
  } else {
    return kTest == Test::Equal ? left == right : left < right;
  }
}

template <Test kTest, typename T>
Bitmap compare_numbers(const Column& left_column, const Column& right_column, uint64_t flip) {
  const size_t rows = left_column.size();
  const Blocks<T> left(left_column);
  const Blocks<T> right(right_column);
  Vector<uint64_t> words(divide_up(rows, 64));
  size_t done = 0;
  if constexpr (sizeof(T) <= 8 && !std::is_same_v<T, Half>) {
    done = compare_blocks_with_simd<kTest, T>({left[0], left_column.is_constant()},
                                              {right[0], right_column.is_constant()}, rows / 64,
                                              flip, words.data());
  }
  for (size_t w = done; w < words.size(); ++w) {
    const size_t count = std::min<size_t>(64, rows - w * 64);
    if constexpr (sizeof(T) == 16 && kTest == Test::Equal) {
      const EqualHalves halves = equal_halves(left[w], right[w], count);
      words[w] = (halves.heads & halves.tails) ^ flip;
    } else {
      words[w] = Bitmap::word_of_tests(
                     0, count,
                     [a = left[w], b = right[w]](size_t i) { return holds<kTest>(a[i], b[i]); }) ^
                 flip;
    }
  }
  return Bitmap(words.release());
}

bool may_hold_long_text(const Column& column) {
  return column.is_constant() ? !column.base().views()->is_inline() : column.heaps() != nullptr;
}

// Short strings are equal exactly when their views are. Long ones are read only when their sizes
// and prefixes agree.
Bitmap equal_strings(const Column& left_column, const Column& right_column, uint64_t flip) {
  const size_t rows = left_column.size();
  const Blocks<View> left(left_column);
  const Blocks<View> right(right_column);
  const Buffer* left_heaps = stored(left_column).heap_data();
  const Buffer* right_heaps = stored(right_column).heap_data();
  const bool both_long = may_hold_long_text(left_column) && may_hold_long_text(right_column);
  return Bitmap::from_words(rows, [&](size_t w) {
    const auto halves = equal_halves(left[w], right[w], std::min<size_t>(64, rows - w * 64));
    uint64_t word = halves.heads & halves.tails;
    for (uint64_t open = both_long ? halves.heads : 0; open != 0; open &= open - 1) {
      const int i = std::countr_zero(open);
      if (left[w][i].is_inline()) continue;
      const bool equal = left[w][i].text(left_heaps) == right[w][i].text(right_heaps);
      word = (word & ~(uint64_t{1} << i)) | (uint64_t{equal} << i);
    }
    return word ^ flip;
  });
}

Bitmap less_strings(const Column& left_column, const Column& right_column, bool negate) {
  return Bitmap::from_test(
      left_column.size(),
      [left = TextRows(left_column), right = TextRows(right_column), negate](size_t row) {
        const View& a = left.view(row);
        const View& b = right.view(row);
        // Swapped to big-endian, words order as their bytes do; padding with zeros keeps that true.
        if (a.prefix != b.prefix) {
          return (__builtin_bswap32(a.prefix) < __builtin_bswap32(b.prefix)) != negate;
        }
        if (!a.is_inline() || !b.is_inline()) return (left[row] < right[row]) != negate;
        if (a.tail() == b.tail()) return (a.size < b.size) != negate;
        return (__builtin_bswap64(a.tail()) < __builtin_bswap64(b.tail())) != negate;
      });
}

Column encoded(const Column& nested, RowBytes purpose) {
  const Column bytes = encode_rows(stored(nested), purpose);
  return nested.is_constant() ? Column::constant(bytes, nested.size()) : bytes;
}

// Field by field, where two nulls are equal.
Bitmap equal_structs(const Column& left, const Column& right) {
  const size_t rows = left.size();
  const auto field_of = [rows](const Column& structs, size_t index) {
    const Column& field = stored(structs).fields()[index];
    return structs.is_constant() ? Column::constant(field, rows) : field;
  };
  Bitmap all = Bitmap::filled(rows, true);
  for (size_t i = 0; i < left.type().fields().size(); ++i) {
    const std::array pair{field_of(left, i), field_of(right, i)};
    all = Bitmap::from_words(
        rows, [&, equal = equal_rows(pair[0], pair[1]), a = pair[0].row_validity(),
               b = pair[1].row_validity()](size_t w) {
          const uint64_t in_a = a ? a.word(w) : ~uint64_t{0};
          const uint64_t in_b = b ? b.word(w) : ~uint64_t{0};
          return all.word(w) & ((in_a & in_b & equal.word(w)) | (~in_a & ~in_b));
        });
  }
  return all;
}

template <Test kTest>
Bitmap compare(const Column& left, const Column& right, bool negate) {
  FRAZIL_CHECK(left.type() == right.type() && left.size() == right.size());
  constexpr bool kEqual = kTest == Test::Equal;
  const uint64_t flip = negate ? ~uint64_t{0} : 0;
  const DataType& type = left.type();
  if (type.is_null()) return Bitmap::filled(left.size(), false);
  if (kEqual && type.storage() == Storage::Struct && !is_object(type)) {
    const Bitmap equal = equal_structs(left, right);
    return negate ? invert(equal, left.size()) : equal;
  }
  if (type.is_nested()) {
    const RowBytes purpose = kEqual ? RowBytes::Key : RowBytes::Ordered;
    return compare<kTest>(encoded(left, purpose), encoded(right, purpose), negate);
  }
  if (type == Boolean) {
    return Bitmap::from_words(
        left.size(), [a = row_bits(left), b = row_bits(right), flip](size_t w) {
          return (kEqual ? ~(a.word(w) ^ b.word(w)) : ~a.word(w) & b.word(w)) ^ flip;
        });
  }
  if (type.storage() == Storage::View) {
    return kEqual ? equal_strings(left, right, flip) : less_strings(left, right, negate);
  }
  if (type == Float16) return compare_numbers<kTest, Half>(left, right, flip);
  return dispatch_number(type.storage(), [&]<typename T>(T) {
    if constexpr (kEqual && std::is_integral_v<T>) {
      return compare_numbers<kTest, std::make_unsigned_t<T>>(left, right, flip);
    } else {
      return compare_numbers<kTest, T>(left, right, flip);
    }
  });
}

}  // namespace

Bitmap equal_rows(const Column& left, const Column& right, bool negate) {
  return compare<Test::Equal>(left, right, negate);
}

Bitmap less_rows(const Column& left, const Column& right, bool negate) {
  return compare<Test::Less>(left, right, negate);
}

}  // namespace frazil
