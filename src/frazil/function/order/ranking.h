// How ranks treat ties and quantiles fall between values, for whole segments and rolling windows.
#pragma once

#include <cmath>

#include "frazil/syntax/declared_options.h"

namespace frazil {

enum class RankMethod : uint8_t { Average, Min, Max, Dense, Ordinal, Random };

inline RankMethod rank_method_of(const DeclaredOptions& options) {
  return static_cast<RankMethod>(options.choice("method"));
}

inline DataType rank_type(RankMethod method) {
  return method == RankMethod::Average ? Float64 : UInt32;
}

// For the equal values at sorted positions `start` up to `end`, the `dense`-th distinct ones.
inline double rank_of_tie(RankMethod method, size_t start, size_t end, size_t dense) {
  if (method == RankMethod::Average) return static_cast<double>(start + 1 + end) / 2;
  if (method == RankMethod::Dense) return static_cast<double>(dense);
  return static_cast<double>(method == RankMethod::Max ? end : start + 1);
}

enum class Interpolation : uint8_t { Nearest, Lower, Higher, Midpoint, Linear, Equiprobable };

inline Interpolation interpolation_of(const DeclaredOptions& options) {
  return static_cast<Interpolation>(options.choice("interpolation"));
}

// Orders numbers with NaN last.
inline bool sorts_before(double left, double right) {
  return left < right || (right != right && left == left);
}

// The number that lies `share` of the way from one to another, even if their distance is infinite.
inline double point_between(double from, double to, double share) {
  if (from == to || share == 0) return from;
  if (std::isfinite(to - from)) return from + (to - from) * share;
  return share == 1 ? to : from * (1 - share) + to * share;
}

// A quantile lies `share` of the way from sorted position `lower` to the next.
struct QuantilePlace {
  QuantilePlace(double quantile, size_t count, Interpolation interpolation) {
    double place = quantile * static_cast<double>(count - 1);
    if (interpolation == Interpolation::Nearest) place = std::round(place);
    if (interpolation == Interpolation::Lower) place = std::floor(place);
    if (interpolation == Interpolation::Higher) place = std::ceil(place);
    if (interpolation == Interpolation::Equiprobable) {
      place = std::max(std::ceil(quantile * static_cast<double>(count)) - 1, 0.0);
    }
    lower = static_cast<size_t>(place);
    share = place - std::floor(place);
    if (interpolation == Interpolation::Midpoint && share > 0) share = 0.5;
  }

  double between(double low, double high) const { return point_between(low, high, share); }

  size_t lower;
  double share;
};

}  // namespace frazil
