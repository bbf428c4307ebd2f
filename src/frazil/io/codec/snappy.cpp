// The format is a length, then elements: literals, and copies of earlier output. Each opens with a
// tag byte, whose low two bits give its kind.
#include "frazil/io/codec/snappy.h"

#include <algorithm>
#include <cstring>

#include "frazil/base/numbers.h"
#include "frazil/platform/snappy_windows.h"

namespace frazil {
namespace {

using enum snappy::Kind;
using snappy::kStep;

constexpr size_t kLongestTagLiteral = 60;
constexpr size_t kLongestCopy = 64;
constexpr size_t kLongestHead = 5;
constexpr size_t kRemembered = 64 << 10;
constexpr size_t kStreamWindow = 4 * kRemembered;

struct Decoder {
  const uint8_t* in;
  const uint8_t* in_end;
  uint8_t* out;
  uint8_t* out_start;
  uint8_t* out_end;

  bool read_number(size_t bytes, size_t& number) {
    if (static_cast<size_t>(in_end - in) < bytes) return false;
    number = 0;
    for (size_t i = 0; i < bytes; ++i) number |= size_t{*in++} << (8 * i);
    return true;
  }

  bool read_length(size_t& length) {
    length = 0;
    for (int shift = 0; shift < 35 && in < in_end; shift += 7) {
      length |= size_t{*in & 0x7fU} << shift;
      if (*in++ < 0x80) return true;
    }
    return false;
  }

  bool copy_literal(size_t length) {
    if (length > kLongestTagLiteral) {
      if (!read_number(length - kLongestTagLiteral, length)) return false;
      ++length;
    }
    if (length > static_cast<size_t>(std::min(in_end - in, out_end - out))) return false;
    std::memcpy(out, in, length);
    in += length;
    out += length;
    return true;
  }

  bool copy_earlier(size_t offset, size_t length) {
    const auto room = static_cast<size_t>(out_end - out);
    if (offset - 1 >= static_cast<size_t>(out - out_start) || length > room) return false;
    const uint8_t* from = out - offset;
    if (room < kLongestCopy + kStep || offset < sizeof(uint64_t)) {
      for (size_t i = 0; i < length; ++i) out[i] = from[i];
    } else if (offset == sizeof(uint64_t)) {
      // A run of one value, which need not be read back.
      const auto value = load<uint64_t>(from);
      for (size_t i = 0; i < kLongestCopy; i += sizeof(value)) store(out + i, value);
    } else if (offset < kStep) {
      for (size_t i = 0; i < length; i += sizeof(uint64_t))
        store(out + i, load<uint64_t>(from + i));
    } else {
      for (size_t i = 0; i < length; i += kStep) std::memcpy(out + i, from + i, kStep);
    }
    out += length;
    return true;
  }

  bool decode_element() {
    const uint8_t tag = *in++;
    size_t offset = 0;
    switch (tag & 3) {
      case Literal: return copy_literal((tag >> 2) + 1);
      case ShortCopy:
        return read_number(1, offset) &&
               copy_earlier(offset + ((tag >> 5) << 8), ((tag >> 2) & 7) + 4);
      default:
        return read_number((tag & 3) == Copy ? 2 : 4, offset) &&
               copy_earlier(offset, (tag >> 2) + 1);
    }
  }
};

// Stops before an element that it cannot decode whole.
struct StoppingDecoder : Decoder {
  bool decode_element() {
    const uint8_t* const start = in;
    if (Decoder::decode_element()) return true;
    in = start;
    return false;
  }
};

}  // namespace

SnappyStream::SnappyStream(size_t size)
    : undecoded_(size), window_(Buffer::allocate(std::min(size, kStreamWindow))) {}

std::optional<size_t> SnappyStream::run(std::string_view& input, std::span<uint8_t> out) {
  if (given_ == decoded_ && !decode_more(input, out.size())) return std::nullopt;
  const size_t count = std::min(out.size(), decoded_ - given_);
  std::memcpy(out.data(), window_.data() + given_, count);
  given_ += count;
  return count;
}

bool SnappyStream::decode_more(std::string_view& input, size_t wanted) {
  if (input.empty()) return true;
  if (decoded_ > 3 * kRemembered && decoded_ + undecoded_ > window_.size()) {
    std::memcpy(window_.data(), window_.data() + decoded_ - kRemembered, kRemembered);
    given_ = decoded_ = kRemembered;
  }
  const auto* const in = reinterpret_cast<const uint8_t*>(input.data());
  uint8_t* const out = window_.data() + decoded_;
  const size_t room = std::min({window_.size() - decoded_, undecoded_, wanted + kLongestCopy});
  StoppingDecoder decoder{{in, in + input.size(), out, window_.data(), out + room}};
  if (size_t length = 0; !std::exchange(has_length_, true)) {
    if (!decoder.read_length(length) || length != undecoded_) return false;
  }
  if (literal_left_ == 0) {
    snappy::decode_with_simd(decoder);
    while (decoder.in < decoder.in_end && decoder.decode_element()) continue;
  }
  if (literal_left_ == 0 && decoder.out == out &&
      static_cast<size_t>(decoder.in_end - decoder.in) >= kLongestHead) {
    // Only a literal can be too long for what there is of the input, or of room.
    const uint8_t tag = *decoder.in++;
    if ((tag & 3) != Literal) return false;
    size_t length = tag >> 2;
    if (length >= kLongestTagLiteral) decoder.read_number(length + 1 - kLongestTagLiteral, length);
    literal_left_ = length + 1;
    if (literal_left_ > undecoded_) return false;
  }
  const size_t count =
      std::min<size_t>({literal_left_, room, static_cast<size_t>(decoder.in_end - decoder.in)});
  std::memcpy(decoder.out, decoder.in, count);
  literal_left_ -= count;
  input.remove_prefix(decoder.in + count - in);
  decoded_ += decoder.out + count - out;
  undecoded_ -= decoder.out + count - out;
  return true;
}

bool decompress_snappy(std::span<const uint8_t> input, std::span<uint8_t> output) {
  Decoder decoder{input.data(), input.data() + input.size(), output.data(), output.data(),
                  output.data() + output.size()};
  size_t length = 0;
  if (!decoder.read_length(length) || length != output.size()) return false;
  if (!snappy::decode_with_simd(decoder)) return false;
  while (decoder.in < decoder.in_end) {
    if (!decoder.decode_element()) return false;
  }
  return decoder.out == decoder.out_end;
}

}  // namespace frazil
