// Digests and hashes of strings and bytes, which are the same in every release.
#include <md5.h>
#include <sha1.h>
#include <sha2.h>

#include <array>

#include "frazil/arrow/xxhash.h"
#include "frazil/function/text/strings.h"

namespace frazil {
namespace {

// As libmd's functions: it writes hexadecimal digits and a terminator, and returns their start.
using Digest = char* (*)(const uint8_t* bytes, size_t size, char* out);

Binding bind_digest(const Call& call, Digest digest) {
  const auto kernel = [digest](Columns columns) {
    std::array<char, SHA256_DIGEST_STRING_LENGTH> digits{};
    return write_strings(columns, String, [&](size_t row, std::string& out) {
      const std::string_view bytes = columns[0].string_at(row);
      out = digest(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), digits.data());
      return true;
    });
  };
  return {String, kernel, text_casts(call)};
}

Binding bind_stable_hash(const Call& call) {
  const auto seed = static_cast<uint64_t>(call.options.get<int64_t>("seed"));
  const auto kernel = [seed](Columns columns) {
    const TextRows texts(columns[0]);
    return map_or_null<uint64_t>(columns, UInt64, [&](size_t row, uint64_t& out) {
      out = xxh64(texts[row], seed);
      return true;
    });
  };
  return {UInt64, kernel, text_casts(call)};
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add = [&](const std::string& name, Digest digest, Properties properties) {
    registry.add(
        name, 1, [digest](const Call& call) { return bind_digest(call, digest); }, properties);
  };
  for (const std::string space : {"str.", "bin."}) {
    add(space + "md5", MD5Data, kPropagatesNulls);
    add(space + "sha256", SHA256Data, kPropagatesNulls);
    registry.add(space + "stable_hash", 1, bind_stable_hash,
                 {.options = {{"seed", 0}}, .properties = kPropagatesNulls});
  }
  add("bin.sha1", SHA1Data, kPropagatesNulls | kInternal);
});

}  // namespace
}  // namespace frazil
