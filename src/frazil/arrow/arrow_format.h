// How the Arrow C interface spells types: what import and export must agree on.
// The spellings for 128-bit integers and for categories are those of Polars.
#pragma once

#include <array>
#include <string_view>

#include "frazil/column/data_type.h"

namespace frazil {

struct ArrowFormat {
  std::string_view format;
  TypeId id;
};

// Types without parameters. The first entry for a type has our own layout.
inline constexpr auto kArrowFormats = std::to_array<ArrowFormat>({
    {"n", TypeId::Null},         {"b", TypeId::Boolean},       {"c", TypeId::Int8},
    {"s", TypeId::Int16},        {"i", TypeId::Int32},         {"l", TypeId::Int64},
    {"C", TypeId::UInt8},        {"S", TypeId::UInt16},        {"I", TypeId::UInt32},
    {"L", TypeId::UInt64},       {"e", TypeId::Float16},       {"f", TypeId::Float32},
    {"g", TypeId::Float64},      {"vu", TypeId::String},       {"u", TypeId::String},
    {"U", TypeId::String},       {"vz", TypeId::Binary},       {"z", TypeId::Binary},
    {"Z", TypeId::Binary},       {"tdD", TypeId::Date},        {"ttn", TypeId::Time},
    {"ttu", TypeId::Time},       {"ttm", TypeId::Time},        {"tts", TypeId::Time},
    {"_pli128", TypeId::Int128}, {"_plu128", TypeId::UInt128},
});

// Field metadata, made of counted strings such as "3;red". An Enum lists its labels; a Categorical
// has its name, its namespace, and then "u8;", "u16;" or "u32;".
inline constexpr std::string_view kEnumMetadataKey = "_PL_ENUM_VALUES2";
inline constexpr std::string_view kCategoricalMetadataKey = "_PL_CATEGORICAL2";

inline constexpr std::string_view kExtensionNameKey = "ARROW:extension:name";
inline constexpr std::string_view kExtensionMetadataKey = "ARROW:extension:metadata";

}  // namespace frazil
