#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace telar::river {

/// Cubic metres since the start of a run.
struct Balance {
    double inflow = 0; ///< Or rain.
    double losses = 0, outflow = 0;
    double stored = 0; ///< The change of storage.

    Balance operator+(const Balance& other) const {
        return {inflow + other.inflow, losses + other.losses, outflow + other.outflow,
                stored + other.stored};
    }
    double residual() const { return inflow - losses - outflow - stored; }
    double relative() const {
        return residual() == 0 ? 0 : residual() / std::max(std::abs(inflow), std::abs(outflow));
    }
};

/// How well a simulated series matches an observed one: 1 is perfect. They are NaN where the
/// observations do not vary.
struct Scores {
    double nse;                            ///< Nash and Sutcliffe's efficiency.
    double kge;                            ///< Kling and Gupta's, of 2009.
    double correlation, variability, bias; ///< Its parts; the last two are ratios.
};

Scores score(std::span<const double> simulated, std::span<const double> observed);

/// Values at rising times, with straight lines between them. It is level beyond its ends.
struct Series {
    std::vector<double> times, values;

    double operator()(double time) const;
};

} // namespace telar::river
