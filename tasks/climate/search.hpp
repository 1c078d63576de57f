#pragma once

// The exponent that predicts best. Each value is estimated from the other stations at its step;
// those at the same place are left out with it.

#include <telar/runtime/runtime.hpp>
#include <telar/tasks/climate/network.hpp>

namespace telar::climate {

inline constexpr std::size_t scan_limit = 10'000;

struct Scan {
    double first = 0, step = 0.1;
    std::size_t count = 251;

    /// Rounded, so that the fourth is 0.3.
    double operator[](std::size_t index) const {
        return std::round((first + static_cast<double>(index) * step) * 1e12) / 1e12;
    }
};

/// Of estimate minus value. The means are NaN if nothing could be estimated.
struct Errors {
    double count = 0, sizes = 0, squares = 0, sum = 0;

    double mae() const { return sizes / count; }
    double rmse() const { return std::sqrt(squares / count); }
    double bias() const { return sum / count; }
};

struct Curve {
    std::vector<Errors> errors; ///< For each exponent.
    std::size_t best = 0;       ///< The least mean absolute error; of equal ones, the first.
    std::size_t skipped = 0;    ///< Values that no other station could estimate.
};

/// A curve for each group of steps.
std::vector<Curve> search(Runtime& runtime, const Network& network, std::span<const Steps> groups,
                          const Scan& scan = {}, const Weighting& weighting = {});

/// For each station.
std::vector<Errors> errors_by_station(Runtime& runtime, const Network& network, const Steps& steps,
                                      double exponent, const Weighting& weighting = {});

double search_flops(const Network& network, const Scan& scan, const Weighting& weighting);

} // namespace telar::climate
