// From a run-time storage to a C++ type. Each calls `visit(T{})`, so write
// `dispatch_number(storage, [&]<typename T>(T) { ... })`. Use these in source files only.
#pragma once

#include <type_traits>

#include "frazil/base/check.h"
#include "frazil/base/numbers.h"
#include "frazil/column/data_type.h"

namespace frazil {

constexpr bool is_integer_storage(Storage storage) {
  return storage >= Storage::Int8 && storage <= Storage::UInt128;
}

template <typename Visit>
decltype(auto) dispatch_integer(Storage storage, Visit&& visit) {
  switch (storage) {
    case Storage::Int8: return visit(int8_t{});
    case Storage::Int16: return visit(int16_t{});
    case Storage::Int32: return visit(int32_t{});
    case Storage::Int64: return visit(int64_t{});
    case Storage::Int128: return visit(int128_t{});
    case Storage::UInt8: return visit(uint8_t{});
    case Storage::UInt16: return visit(uint16_t{});
    case Storage::UInt32: return visit(uint32_t{});
    case Storage::UInt64: return visit(uint64_t{});
    case Storage::UInt128: return visit(uint128_t{});
    default: FRAZIL_UNREACHABLE();
  }
}

// Float16 is left out: functions cast it to Float32 when they bind.
template <typename Visit>
decltype(auto) dispatch_float(Storage storage, Visit&& visit) {
  if (storage == Storage::Float32) return visit(float{});
  FRAZIL_CHECK(storage == Storage::Float64);
  return visit(double{});
}

template <typename Visit>
decltype(auto) dispatch_number(Storage storage, Visit&& visit) {
  if (is_integer_storage(storage)) return dispatch_integer(storage, visit);
  return dispatch_float(storage, visit);
}

// For code that only moves values: the unsigned integer of that many bytes.
template <typename Visit>
decltype(auto) dispatch_width(size_t width, Visit&& visit) {
  switch (width) {
    case 1: return visit(uint8_t{});
    case 2: return visit(uint16_t{});
    case 4: return visit(uint32_t{});
    case 8: return visit(uint64_t{});
    case 16: return visit(uint128_t{});
    default: FRAZIL_UNREACHABLE();
  }
}

}  // namespace frazil
