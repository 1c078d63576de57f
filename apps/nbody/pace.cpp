#include "pace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace telar::app {

std::string duration(double seconds) {
    if (seconds < 7200) {
        return seconds < 120 ? fmt::format("{:.0f} s", std::ceil(seconds))
                             : fmt::format("{:.0f} min", seconds / 60);
    }
    return seconds < 2e5 ? fmt::format("{:.0f} h", seconds / 3600)
                         : fmt::format("{:.3g} days", seconds / 86400);
}

void Pace::look(double seconds, double done, bool cut) {
    turn_ = seconds - now_.seconds;
    now_ = {seconds, done};
    // A fifth of a second keeps a signal from waiting, and the clock from costing anything.
    if (cut) {
        flops_ = std::max(1e5, flops_ * std::clamp(0.2 / turn_, 0.1, 4.0));
    }
    if (seconds > 1.25 * recent_.seconds) {
        older_ = std::exchange(recent_, now_);
    }
}

std::optional<double> Pace::seconds_left() const {
    const double rate = (now_.done - older_.done) / (now_.seconds - older_.seconds);
    return rate > 0 ? std::optional((1 - now_.done) / rate) : std::nullopt;
}

} // namespace telar::app
