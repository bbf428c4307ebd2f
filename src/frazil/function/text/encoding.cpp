// Between bytes, text and numbers: hex and base64, integers in any base, raw values.
#include <charconv>

#include "frazil/function/cast.h"
#include "frazil/function/text/strings.h"
#include "frazil/text/byte_coding.h"

namespace frazil {
namespace {

Binding bind_coding(const Call& call) {
  const bool is_hex = call.options.choice("encoding") == 0;
  const bool decodes = call.name.ends_with("decode");
  const bool strict = decodes && call.options.get<bool>("strict");
  const DataType& type = decodes ? Binary : String;
  const auto kernel = [=](Columns columns) {
    const TextRows texts(columns[0]);
    return write_strings(columns, type, [&](size_t row, std::string& out) {
      if (!decodes) (is_hex ? encode_hex : encode_base64)(texts[row], out);
      if (!decodes || (is_hex ? decode_hex : decode_base64)(texts[row], out)) return true;
      if (strict) fail<ComputeError>("invalid `{}` encoding found", is_hex ? "hex" : "base64");
      return false;
    });
  };
  return {type, kernel, text_casts(call), strict};
}

Binding bind_to_integer(const Call& call) {
  const auto type = call.options.get<DataType>("dtype");
  if (!type.is_integer())
    fail<InvalidOperationError>("{} is not an integer type", type.to_string());
  const bool strict = call.options.get<bool>("strict");
  const auto kernel = [=](Columns columns) {
    const TextRows texts(columns[0]);
    const Rows<uint32_t> bases(columns[1]);
    const auto parse = [&](size_t row, auto& out) {
      if (!columns[1].is_valid(row)) return false;
      if (bases[row] < 2 || bases[row] > 36)
        fail<ComputeError>("`to_integer` called with invalid base '{}': use 2 to 36", bases[row]);
      std::string_view text = texts[row];
      if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
      const auto [end, error] =
          std::from_chars(text.begin(), text.end(), out, static_cast<int>(bases[row]));
      return end == text.end() && error == std::errc();
    };
    const Column wide = type == Int64     ? map_or_null<int64_t>(columns, type, parse)
                        : type == UInt128 ? map_or_null<uint128_t>(columns, type, parse)
                                          : map_or_null<int128_t>(columns, Int128, parse);
    Column result = cast_column(wide, type, /*strict=*/false);
    if (const auto row = first_lost_row(columns, result); row && strict) {
      fail<ComputeError>("strict integer parsing failed for \"{}\"", texts[*row]);
    }
    return result;
  };
  return {type, kernel, text_casts(call, {UInt32}), /*fallible=*/true};
}

// Null for bytes of another size than the type's.
Column read_raw(const Column& bytes, const DataType& type, size_t size, bool big_endian) {
  std::vector<DataType> levels = {type};
  while (levels.back().id() == TypeId::Array) levels.push_back(levels.back().inner());
  const size_t width = levels.back().width();
  const Buffer raw = Buffer::zeroed(bytes.size() * size);
  const Bitmap validity = Bitmap::from_test(bytes.size(), [&](size_t row) {
    if (!bytes.is_valid(row) || bytes.string_at(row).size() != size) return false;
    char* out = raw.as<char>() + row * size;
    bytes.string_at(row).copy(out, size);
    for (size_t i = 0; big_endian && i < size; i += width) std::reverse(out + i, out + i + width);
    return true;
  });
  Column values = Column::of_values(levels.back(), raw);
  for (size_t level = levels.size() - 1; level-- > 0;) {
    size_t count = bytes.size();
    for (size_t outer = 0; outer < level; ++outer) count *= levels[outer].array_size();
    values = Column::of_arrays(levels[level], count, values);
  }
  return values.keep_valid(validity);
}

DataType with_leaf(const DataType& type, const DataType& leaf) {
  return type.id() == TypeId::Array ? Array(with_leaf(type.inner(), leaf), type.array_size())
                                    : leaf;
}

Binding bind_reinterpret(const Call& call) {
  const auto type = call.options.get<DataType>("dtype");
  size_t count = 1;
  const DataType* leaf = &type;
  for (; leaf->id() == TypeId::Array; leaf = &leaf->inner()) count *= leaf->array_size();
  if (*leaf == Time) {
    // A count that lies outside a day gives null.
    Options options = call.options.given();
    options.set("dtype", with_leaf(type, Int64));
    return rewrite(
        make_lenient_cast(make_expr("bin.reinterpret", {make_argument(0)}, options), type));
  }
  if (count > View::kMaxSize || leaf->is_decimal() ||
      !(leaf->is_numeric() || leaf->is_temporal())) {
    fail<InvalidOperationError>("cannot read bytes as {}", type.to_string());
  }
  const bool big_endian = call.options.choice("endianness") == 1;
  return {type, unary([=, size = count * leaf->width()](const Column& bytes) {
            return read_raw(bytes, type, size, big_endian);
          }),
          text_casts(call)};
}

Binding bind_byte_at(const Call& call) {
  const bool null_on_oob = call.options.get<bool>("null_on_oob");
  const auto kernel = [null_on_oob](Columns columns) {
    const TextRows bytes(columns[0]);
    const Rows<int64_t> indices(columns[1]);
    Column result = map_or_null<uint8_t>(columns, UInt8, [&](size_t row, uint8_t& out) {
      const size_t index = indices[row] < 0 ? indices[row] + bytes[row].size() : indices[row];
      if (index < bytes[row].size()) out = bytes[row][index];
      return index < bytes[row].size();
    });
    if (!null_on_oob && first_lost_row(columns, result))
      fail<ComputeError>("get index is out of bounds");
    return result;
  };
  return {UInt8, kernel, text_casts(call, {Int64}), !null_on_oob};
}

const FunctionFamily kFamily([](Registry& registry) {
  const OptionSpec encoding = required(one_of("encoding", {"hex", "base64"}));
  for (const std::string space : {"str.", "bin."}) {
    registry.add(space + "encode", 1, bind_coding,
                 {.options = {encoding}, .properties = kPropagatesNulls});
    registry.add(space + "decode", 1, bind_coding,
                 {.options = {encoding, {"strict", true}}, .properties = kPropagatesNulls});
  }
  registry.add("str.to_integer", 2, bind_to_integer,
               {.options = {{"dtype", Int64}, {"strict", true}}, .properties = kPropagatesNulls});
  registry.add(
      "str.to_decimal", 1,
      [](const Call& call) {
        text_casts(call);
        const auto scale =
            static_cast<int>(std::clamp<int64_t>(call.options.get<int64_t>("scale"), -1, 99));
        return rewrite(make_lenient_cast(make_argument(0), Decimal(kMaxDecimalPrecision, scale)));
      },
      {.options = {required("scale", OptionKind::Integer)}, .properties = kPropagatesNulls});
  registry.add(
      "bin.reinterpret", 1, bind_reinterpret,
      {.options = {required("dtype", OptionKind::Type), one_of("endianness", {"little", "big"})},
       .properties = kPropagatesNulls});
  registry.add("bin.get", 2, bind_byte_at,
               {.options = {common_options::null_on_oob()}, .properties = kPropagatesNulls});
});

}  // namespace
}  // namespace frazil
