#include "frazil/function/scalar/float_program.h"

#include <bit>
#include <cmath>

#include "frazil/function/scalar/kernel.h"

namespace frazil {
namespace {

using FloatStep = FloatProgram::Step;

// The stack, and a tile of each of a dozen arguments, fit in a first cache of 32 KB.
constexpr size_t kTileRows = 128;
constexpr size_t kMostDepth = 8;
constexpr size_t kMostArguments = 16;
constexpr size_t kMostSteps = 64;
constexpr size_t kTilesAhead = 2;
constexpr size_t kCacheLine = 64;

size_t operand_count(FloatStep step) {
  return step == FloatStep::Read ? 0 : step < FloatStep::Add ? 1 : 2;
}

size_t deepest_stack(std::span<const FloatStep> steps) {
  size_t depth = 0;
  size_t deepest = 0;
  for (const FloatStep step : steps) deepest = std::max(deepest, depth += 1 - operand_count(step));
  return deepest;
}

template <typename T, typename From>
T converted(From value) {
  if constexpr (std::is_same_v<From, int64_t> && std::is_same_v<T, double>) {
    // AVX2 has no such conversion. Each half goes exactly into the digits of a double, and their
    // sum rounds once.
    const auto bits = static_cast<uint64_t>(value);
    const auto high = std::bit_cast<double>((bits >> 32) ^ 0x4530000080000000);
    const auto low = std::bit_cast<double>((bits & UINT32_MAX) | 0x4330000000000000);
    return (high - (0x1p84 + 0x1p63 + 0x1p52)) + low;
  } else {
    return static_cast<T>(value);
  }
}

template <typename T>
struct TileSource {
  TileSource(const Column& column, T* repeated)
      : bytes(stored(column).buffer().data()), row_bytes(column.type().width()) {
    dispatch_number(column.type().storage(), [&]<typename From>(From) {
      if constexpr (sizeof(From) <= sizeof(double) && !std::is_same_v<From, T>) {
        convert = [](const uint8_t* from, size_t rows, T* out) {
          vectorized([=, in = reinterpret_cast<const From*>(from)] {
            for (size_t i = 0; i < rows; ++i) out[i] = converted<T>(in[i]);
          });
        };
      }
    });
    if (!column.is_constant()) return;
    convert != nullptr ? convert(bytes, 1, repeated) : void(*repeated = load<T>(bytes));
    std::fill_n(repeated, std::min(kTileRows, column.size()), *repeated);
    bytes = reinterpret_cast<const uint8_t*>(repeated);
    row_bytes = 0;
    convert = nullptr;
  }
  TileSource() = default;

  // The values are in place, or else in `spare`.
  const T* read(size_t first, size_t rows, T* spare) const {
    const uint8_t* tile = bytes + first * row_bytes;
    for (size_t at = 0; at < kTileRows * row_bytes; at += kCacheLine)
      __builtin_prefetch(tile + kTilesAhead * kTileRows * row_bytes + at);
    if (convert == nullptr) return reinterpret_cast<const T*>(tile);
    convert(tile, rows, spare);
    return spare;
  }

  const uint8_t* bytes = nullptr;
  size_t row_bytes = 0;
  void (*convert)(const uint8_t* from, size_t rows, T* out) = nullptr;
};

template <typename T>
void run_step(FloatStep step, const T* left, const T* right, size_t rows, T* out) {
  const auto each = [=](const auto& operation) {
    for (size_t i = 0; i < rows; ++i) out[i] = operation(left[i], right[i]);
  };
  switch (step) {
    case FloatStep::Read: return;
    case FloatStep::Negate: return each([](T value, T) { return -value; });
    case FloatStep::Absolute: return each([](T value, T) { return std::abs(value); });
    case FloatStep::Square: return each([](T value, T) { return value * value; });
    case FloatStep::SquareRoot: return each([](T value, T) { return std::sqrt(value); });
    case FloatStep::Add: return each(std::plus<T>());
    case FloatStep::Subtract: return each(std::minus<T>());
    case FloatStep::Multiply: return each(std::multiplies<T>());
    case FloatStep::Divide: return each(std::divides<T>());
  }
}

template <typename T>
void run_tiles(std::span<const FloatStep> steps, const TileSource<T>* sources, size_t first,
               size_t end, T* result) {
  vectorized([=] {
    alignas(kCacheLine) T tiles[kMostDepth][kTileRows];
    const T* stack[kMostDepth];
    for (size_t row = first; row < end; row += kTileRows) {
      const size_t rows = std::min(kTileRows, end - row);
      const TileSource<T>* source = sources;
      size_t depth = 0;
      for (const FloatStep& step : steps) {
        const size_t operands = operand_count(step);
        depth -= operands;
        T* out = &step == &steps.back() ? result + row : tiles[depth];
        if (operands == 0) {
          stack[depth++] = (source++)->read(row, rows, out);
          continue;
        }
        run_step(step, stack[depth], stack[depth + operands - 1], rows, out);
        stack[depth++] = out;
      }
    }
  });
}

}  // namespace

FloatProgram::FloatProgram(Step step, DataType type)
    : type_(std::move(type)), steps_(operand_count(step) + 1, Step::Read) {
  steps_.back() = step;
}

bool FloatProgram::reads(const DataType& type) {
  return (type.is_integer() && type.width() <= sizeof(double)) || type == Float32 ||
         type == Float64;
}

bool FloatProgram::take_in(size_t argument, const FloatProgram& inner) {
  if (inner.type_ != type_) return false;
  std::vector<Step> steps;
  size_t number = 0;
  for (const Step step : steps_) {
    if (step == Step::Read && number++ == argument) {
      steps.insert(steps.end(), inner.steps_.begin(), inner.steps_.end());
    } else {
      steps.push_back(step);
    }
  }
  if (steps.size() > kMostSteps || deepest_stack(steps) > kMostDepth ||
      std::cmp_greater(std::ranges::count(steps, Step::Read), kMostArguments)) {
    return false;
  }
  steps_ = std::move(steps);
  return true;
}

Column FloatProgram::operator()(Columns arguments) const {
  if (steps_.size() == 1 && arguments[0].type() == type_) return arguments[0];
  const size_t rows = arguments[0].size();
  return dispatch_float(type_.storage(), [&]<typename T>(T) {
    alignas(kCacheLine) T constants[kMostArguments][kTileRows];
    TileSource<T> sources[kMostArguments];
    for (size_t i = 0; i < arguments.size(); ++i)
      sources[i] = TileSource<T>(arguments[i], constants[i]);
    Vector<T> result(rows);
    // Operators also convert whole tables' columns.
    for (size_t first = 0; first < rows; first += kRowsBetweenStops) {
      if (first > 0) check_stop();
      run_tiles<T>(steps_, sources, first, std::min(rows, first + kRowsBetweenStops),
                   result.data());
    }
    return Column::of_values(type_, result.release(), joint_validity(arguments));
  });
}

}  // namespace frazil
