#pragma once

#include <cmath>
#include <span>
#include <vector>

namespace telar::climate {

inline constexpr double earth_radius = 6'371'008.8; ///< In metres.
inline constexpr double exponent_limit = 100;

/// Stations, and what they report at each step of time.
struct Network {
    std::vector<double> x, y;      ///< Or longitude and latitude, in degrees.
    std::vector<double> heights{}; ///< Needed for a lapse.
    bool geographic = false;       ///< Distances are then along great circles, in metres.
    std::vector<double> values{};  ///< Step after step. NaN is missing.

    std::size_t stations() const { return x.size(); }
    std::size_t steps() const { return x.empty() ? 0 : values.size() / x.size(); }
    std::span<const double> step(std::size_t index) const {
        return std::span(values).subspan(index * x.size(), x.size());
    }
};

enum class Lapse { none, given, regressed };

/// A station weighs (d² + smoothing²)^(−p/2). Without smoothing, those at the target decide alone.
struct Weighting {
    double smoothing = 0;
    std::size_t nearest =
        0; ///< Only so many that have a value count, ties by their order. 0 is all.
    double radius = INFINITY;
    std::size_t least = 1; ///< With fewer stations there is no estimate.
    /// z − γ·height is interpolated, and γ·height added at the target. γ is the `rate`, or the
    /// slope of each step's values against the heights.
    Lapse lapse = Lapse::none;
    double rate = 0;

    bool chooses() const { return nearest > 0 || std::isfinite(radius); }
};

using Steps = std::vector<std::size_t>;

/// These throw InputError.
void check(const Network& network, const Weighting& weighting);
void check(const Network& network, const Steps& steps, double exponent);
void check_places(std::span<const double> x, std::span<const double> y, bool geographic,
                  const char* noun);

} // namespace telar::climate
