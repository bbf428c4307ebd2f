// sample and shuffle.
#include "frazil/function/rows/random.h"

#include <chrono>
#include <numeric>

#include "frazil/function/segments.h"

namespace frazil {
namespace {

std::atomic<uint64_t>& seed_counter() {
  static std::atomic<uint64_t> counter =
      hash_word(std::chrono::system_clock::now().time_since_epoch().count());
  return counter;
}

struct Sampler {
  bool by_fraction;
  bool with_replacement;
  bool keeps_order;
  std::optional<int64_t> seed;

  Segmented operator()(Segments arguments) const {
    const Segmented& input = arguments[0];
    require_scalar(arguments[1], by_fraction ? "fraction" : "n");
    SegmentRandom randoms(seed);
    RowPicker picker;
    Vector<uint32_t> rows;
    for (size_t segment = 0; segment < input.count(); ++segment) {
      const size_t size = input.length(segment);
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
      draw(rows, size, count, randoms.next());
      for (const uint32_t row : rows) picker.pick(input.start(segment) + row);
      picker.close_segment();
    }
    return picker.finish(input.values);
  }

  void draw(Vector<uint32_t>& rows, size_t size, size_t count, Random random) const {
    rows.resize(with_replacement ? count : size);
    if (with_replacement) {
      for (uint32_t& row : rows) row = static_cast<uint32_t>(random.below(size));
    } else {
      std::iota(rows.begin(), rows.end(), 0);
      for (size_t i = 0; i < count; ++i) std::swap(rows[i], rows[i + random.below(size - i)]);
      rows.resize(count);
    }
    if (keeps_order) std::sort(rows.begin(), rows.end());
  }
};

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("sample", 2,
               [](const Call& call) {
                 if (!call.type(1).is_numeric() && !call.type(1).is_null()) call.refuse();
                 const Sampler sampler{call.options.get<bool>("by_fraction"),
                                       call.options.get<bool>("with_replacement"),
                                       !call.options.get<bool>("shuffle"), seed_of(call.options)};
                 return fallible(segmentwise(call.type(), ResultLength::Changed, sampler,
                                             {call.type(), Float64}));
               },
               {.options = common_options::sample()});
  // It reads only the seed, but plans stored from C++ hold the other options of `sample` too.
  registry.add("shuffle", 1,
               [](const Call& call) {
                 const Sampler sampler{true, false, false, seed_of(call.options)};
                 return for_each_row(call.type(), [sampler](Segments in) {
                   const Column whole =
                       flatten(Column::constant(Scalar(1.0).column(), in[0].count()));
                   return sampler({{in[0], one_for_each_segment(whole)}}).values;
                 });
               },
               {.options = common_options::sample()});
});

}  // namespace

std::optional<int64_t> seed_of(const DeclaredOptions& options) {
  return options.has("seed") ? std::optional(options.get<int64_t>("seed")) : std::nullopt;
}

void set_random_seed(uint64_t seed) { seed_counter() = hash_word(seed); }
uint64_t draw_seed() { return hash_word(seed_counter()++); }

}  // namespace frazil
