// Central moments that merge without cancellation (Chan; Pébay), for rolling windows, and the
// statistics that they give.
#pragma once

#include <cmath>

namespace frazil {

// Up to the power `kOrder`, which is 2 or 4.
template <int kOrder>
struct Moments {
  double count = 0;
  double mean = 0;
  double sums[kOrder - 1] = {};  // Of the powers of the distances from the mean, from the second.

  // Subtracting makes the spread of an infinite value NaN.
  static Moments of(double value) { return {1, value, {value - value}}; }

  void merge(const Moments& other) {
    if (other.count == 0) return;
    if (count == 0) return void(*this = other);
    const double distance = other.mean - mean;
    const double share = other.count / (count + other.count);
    const double between = distance * distance * count * share;
    if constexpr (kOrder == 4) {
      const double own = 1 - share;
      sums[2] += other.sums[2] +
                 between * distance * distance * (own * own - own * share + share * share) +
                 6 * distance * distance * (own * own * other.sums[0] + share * share * sums[0]) +
                 4 * distance * (own * other.sums[1] - share * sums[1]);
      sums[1] += other.sums[1] + between * distance * (own - share) +
                 3 * distance * (own * other.sums[0] - share * sums[0]);
    }
    sums[0] += other.sums[0] + between;
    mean += distance * share;
    count += other.count;
  }

  // These return false where there are too few values.
  bool variance(double ddof, double& out) const {
    out = sums[0] / (count - ddof);
    return count > ddof;
  }
  bool skew(bool bias, double& out) const {
    out = sums[1] / count / std::pow(sums[0] / count, 1.5);
    if (!bias) out *= std::sqrt(count * (count - 1)) / (count - 2);
    return count > (bias ? 0 : 2);
  }
  bool kurtosis(bool fisher, bool bias, double& out) const {
    out = count * sums[2] / (sums[0] * sums[0]);
    if (!bias) {
      out = (count - 1) * ((count + 1) * out - 3 * (count - 1)) / ((count - 2) * (count - 3)) + 3;
    }
    if (fisher) out -= 3;
    return count > (bias ? 0 : 3);
  }
};

struct CoMoments {
  Moments<2> x;
  Moments<2> y;
  double products = 0;

  static CoMoments of(double x, double y) {
    return {Moments<2>::of(x), Moments<2>::of(y), (x - x) * (y - y)};
  }

  void merge(const CoMoments& other) {
    if (other.x.count == 0) return;
    if (x.count == 0) return void(*this = other);
    // One division serves all three.
    const double share = other.x.count / (x.count + other.x.count);
    const double weight = x.count * share;
    const double across = other.x.mean - x.mean;
    const double up = other.y.mean - y.mean;
    products += other.products + across * up * weight;
    x = {x.count + other.x.count,
         x.mean + across * share,
         {x.sums[0] + other.x.sums[0] + across * across * weight}};
    y = {x.count, y.mean + up * share, {y.sums[0] + other.y.sums[0] + up * up * weight}};
  }

  bool covariance(double ddof, double& out) const {
    out = products / (x.count - ddof);
    return x.count > ddof;
  }
  // One root gives exactly 1 for equal columns, but its argument can leave the range of floats.
  double correlation() const {
    const double both = x.sums[0] * y.sums[0];
    if (std::isnormal(both)) return products / std::sqrt(both);
    return products / (std::sqrt(x.sums[0]) * std::sqrt(y.sums[0]));
  }
};

}  // namespace frazil
