// sample and shuffle.
#include "frazil/function/rows/random.h"

#include <chrono>
#include <numeric>

#include "frazil/function/long_loops.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/segments.h"

namespace frazil {
namespace {

std::atomic<uint64_t>& seed_counter() {
  static std::atomic<uint64_t> counter =
      hash_word(std::chrono::system_clock::now().time_since_epoch().count());
  return counter;
}

void draw_rows(Vector<uint32_t>& rows, size_t size, Draw draw) {
  rows.resize(draw.with_replacement ? draw.count : size);
  if (draw.with_replacement) {
    long_loop(draw.count,
              [&](size_t i) { rows[i] = static_cast<uint32_t>(draw.random.below(size)); });
  } else {
    std::iota(rows.begin(), rows.end(), 0);
    long_loop(draw.count,
              [&](size_t i) { std::swap(rows[i], rows[i + draw.random.below(size - i)]); });
    rows.resize(draw.count);
  }
  if (draw.keeps_order) sort_numbers(rows);
}

// The second argument is the size of the sample. Without one, it is all rows.
struct Sampler {
  bool by_fraction;
  bool with_replacement;
  bool keeps_order;
  std::optional<int64_t> seed;

  Segmented operator()(Segments arguments) const {
    const Segmented& input = arguments[0];
    check_amount(arguments);
    SegmentRandom randoms(seed);
    RowPicker picker;
    StopPacer pacer;
    Vector<uint32_t> rows;
    for (size_t segment = 0; segment < input.count(); ++segment) {
      draw_rows(rows, input.length(segment), draw(arguments, segment, randoms));
      for (const uint32_t row : rows) picker.pick(input.start(segment) + row);
      picker.close_segment();
      pacer.count(1 + input.length(segment));
    }
    return picker.finish(input.values);
  }

  void check_amount(Segments arguments) const {
    if (arguments.size() > 1) require_scalar(arguments[1], by_fraction ? "fraction" : "n");
  }

  Draw draw(Segments arguments, size_t segment, SegmentRandom& randoms) const {
    const size_t size = arguments[0].length(segment);
    if (arguments.size() == 1) return {size, with_replacement, keeps_order, randoms.next()};
    const double amount = arguments[1].values.values<double>()[segment];
    if (!arguments[1].values.is_valid(segment) || !(amount >= 0)) {
      fail<ComputeError>("the size of a sample must not be null or negative");
    }
    const double wanted = by_fraction ? amount * static_cast<double>(size) : amount;
    const auto count =
        size == 0 && with_replacement ? 0 : static_cast<size_t>(std::min(wanted, 1e18));
    if (count > size && !with_replacement) {
      fail<ShapeError>("cannot take a larger sample than the total population: {} from {} values",
                       count, size);
    }
    check_row_count(count);
    return {count, with_replacement, keeps_order, randoms.next()};
  }
};

Binding sampling(const Sampler& sampler, Binding binding) {
  const auto draw = [sampler](Segments outlines) {
    sampler.check_amount(outlines);
    SegmentRandom randoms(sampler.seed);
    return sampler.draw(outlines, 0, randoms);
  };
  return in_pieces(std::move(binding), {Piecewise::Sampled{draw}});
}

Binding bind_sample(const Call& call) {
  if (!call.type(1).is_numeric() && !call.type(1).is_null()) call.refuse();
  const Sampler sampler{call.options.get<bool>("by_fraction"),
                        call.options.get<bool>("with_replacement"),
                        !call.options.get<bool>("shuffle"), seed_of(call.options)};
  return sampling(sampler, fallible(segmentwise(call.type(), ResultLength::Changed, sampler,
                                                {call.type(), Float64})));
}

Binding bind_shuffle(const Call& call) {
  const Sampler sampler{true, false, false, seed_of(call.options)};
  return sampling(sampler,
                  for_each_row(call.type(), [sampler](Segments in) { return sampler(in).values; }));
}

Binding bind_random_words(const Call& call) {
  const std::optional<int64_t> seed = seed_of(call.options);
  const auto resume = [seed, random = std::optional<Random>()](Columns piece) mutable {
    if (!random) random = SegmentRandom(seed).next();
    Vector<uint64_t> words(piece[0].size());
    for (uint64_t& word : words) word = random->next();
    return Column::of_values(UInt64, words.release());
  };
  return in_pieces(for_each_row(UInt64, [seed](Segments in) { return random_words(in[0], seed); }),
                   {Piecewise::Running{resume}});
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("sample", 2, bind_sample, {.options = common_options::sample()});
  // It reads only the seed, but plans stored from C++ hold the other options of `sample` too.
  registry.add("shuffle", 1, bind_shuffle, {.options = common_options::sample()});
  registry.add("random_words", 1, bind_random_words,
               {.options = {common_options::seed()}, .properties = kInternal});
});

}  // namespace

std::optional<int64_t> seed_of(const DeclaredOptions& options) {
  return options.has("seed") ? std::optional(options.get<int64_t>("seed")) : std::nullopt;
}

Column random_words(const Segmented& rows, std::optional<int64_t> seed) {
  SegmentRandom randoms(seed);
  Vector<uint64_t> words(rows.values.size());
  for (size_t segment = 0; segment < rows.count(); ++segment) {
    Random random = randoms.next();
    long_range(rows.start(segment), rows.start(segment + 1),
               [&](size_t row) { words[row] = random.next(); });
  }
  return Column::of_values(UInt64, words.release());
}

void set_random_seed(uint64_t seed) { seed_counter() = hash_word(seed); }
uint64_t draw_seed() { return hash_word(seed_counter()++); }

}  // namespace frazil
