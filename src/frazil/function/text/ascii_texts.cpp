#include "frazil/function/text/ascii_texts.h"

#include "frazil/platform/cpu.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

// Stretches may be this many times as long as the strings in them.
constexpr size_t kMostSpread = 2;

uint32_t long_mask(const View& view) { return -static_cast<uint32_t>(!view.is_inline()); }

// Of eight ASCII bytes. Adding to a byte sets its top bit exactly if it reaches some letter.
uint64_t case_changed(uint64_t bytes, char first) {
  constexpr uint64_t kOnes = kTopBitOfEachByte >> 7;
  const uint64_t are_letters =
      (bytes + (0x80 - first) * kOnes) & ~(bytes + (0x80 - first - 26) * kOnes);
  return bytes ^ (are_letters & kTopBitOfEachByte) >> 2;
}

}  // namespace

std::optional<AsciiTexts> AsciiTexts::of(const Column& flat) {
  const std::span views(flat.views(), flat.size());
  const size_t heap_count = flat.heaps() ? flat.heaps()->size() : 0;
  if (heap_count > views.size()) return std::nullopt;
  const auto [high_bits, long_bytes] = vectorized([views] {
    uint64_t seen = 0;
    uint64_t bytes = 0;
    for (const View& view : views) {
      seen |= view.prefix | ((view.heap | view.offset) & ~long_mask(view));
      bytes += view.size & long_mask(view);
    }
    return std::pair(seen & kTopBitOfEachByte, bytes);
  });
  if (high_bits != 0) return std::nullopt;
  AsciiTexts texts;
  texts.column_ = flat;
  texts.stretches_.resize(heap_count + 1);
  if (long_bytes == 0) return texts;
  for (const View& view : views) {
    Stretch& stretch = texts.stretches_[(view.heap + 1) & long_mask(view)];
    stretch = {std::min(stretch.start, view.offset),
               std::max(stretch.end, view.offset + view.size)};
  }
  size_t spread_bytes = 0;
  for (size_t heap = 0; heap < heap_count; ++heap) {
    const auto [start, end] = texts.stretches_[heap + 1];
    if (start > end) continue;
    if ((spread_bytes += end - start) > kMostSpread * long_bytes ||
        !is_ascii({flat.heap_data()[heap].as<char>() + start, end - start})) {
      return std::nullopt;
    }
  }
  return texts;
}

Column AsciiTexts::with_other_case(char first) const {
  auto heaps = std::make_shared<Heaps>();
  std::vector<uint32_t> numbers(stretches_.size());
  for (size_t i = 1; i < stretches_.size(); ++i) {
    const auto [start, end] = stretches_[i];
    if (start > end) continue;
    numbers[i] = static_cast<uint32_t>(heaps->size());
    vectorized([first, size = end - start, in = column_.heap_data()[i - 1].data() + start,
                out = heaps->emplace_back(Buffer::allocate(end - start)).data()] {
      for (size_t at = 0; at < size; ++at)
        out[at] = in[at] ^ (static_cast<uint8_t>(in[at] - first) < 26 ? 0x20 : 0);
    });
  }
  Vector<View> views(column_.size());
  std::transform(column_.views(), column_.views() + views.size(), views.begin(),
                 [&](const View& view) {
                   const uint32_t is_long = long_mask(view);
                   const uint32_t i = (view.heap + 1) & is_long;
                   const uint64_t tail = case_changed(view.tail(), first);
                   return View{view.size, static_cast<uint32_t>(case_changed(view.prefix, first)),
                               (numbers[i] & is_long) | (static_cast<uint32_t>(tail) & ~is_long),
                               ((view.offset - stretches_[i].start) & is_long) |
                                   (static_cast<uint32_t>(tail >> 32) & ~is_long)};
                 });
  return Column::of_views(column_.type(), views.release(), heaps->empty() ? nullptr : heaps,
                          column_.validity());
}

}  // namespace frazil
