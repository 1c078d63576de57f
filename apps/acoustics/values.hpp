#pragma once

#include "../common/words.hpp"

#include <telar/tasks/acoustics/problem.hpp>

#include <string>
#include <string_view>

namespace telar::app {

using acoustics::Phasor;

/// The sign of the user's time factor. The library's is plus: e^{+jωt}.
enum class TimeSign { plus, minus };

TimeSign parse_time_sign(const std::string& text);

/// Takes a phasor to the library's convention, or back.
inline Phasor converted(Phasor value, TimeSign sign) {
    // Not conj, which would print a real number's imaginary part as -0.
    return sign == TimeSign::plus ? value : Phasor(value.real(), 0 - value.imag());
}

/// In dB re 20 µPa, for a peak amplitude.
double sound_level(Phasor pressure);

/// From degrees: θ from +z, and φ from +x towards +y. Right angles are exact.
Point direction(double theta, double phi);

/// "2", "-0.3j" or "0.5+0.3j", with j or i.
std::optional<Phasor> parse_phasor(std::string_view text);
/// The same for a word that must be one.
Phasor phasor(const Words& words, std::size_t at);

/// Drops the rounding of a formula, so that 0.1 + 2 × 0.1 is the 0.3 that a user would type.
double tidy(double value);

inline constexpr std::size_t frequency_limit = 100'000;

/// Each item is HZ, FIRST:LAST:STEP, log:FIRST:LAST:COUNT or octave:FIRST:LAST:PARTS.
std::vector<double> parse_frequencies(const std::vector<std::string>& items);

/// "500M" or "8G", in powers of 1024.
std::size_t parse_bytes(std::string_view option, std::string_view text);

/// A function of frequency, straight between its points and level beyond them.
struct Curve {
    std::vector<double> at; ///< Ascending, and not empty.
    std::vector<double> values;

    double operator()(double where) const;
};

} // namespace telar::app
