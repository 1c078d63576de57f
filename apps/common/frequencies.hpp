#pragma once

#include <complex>
#include <string>
#include <vector>

namespace telar::app {

/// The sign of the user's time factor. The library's is plus: e^{+jωt}.
enum class TimeSign { plus, minus };

TimeSign parse_time_sign(const std::string& text);

/// Takes a phasor to the library's convention, or back.
inline std::complex<double> converted(std::complex<double> value, TimeSign sign) {
    // Not conj, which would print a real number's imaginary part as -0.
    return sign == TimeSign::plus ? value : std::complex(value.real(), 0 - value.imag());
}

/// Drops the rounding of a formula, so that 0.1 + 2 × 0.1 is the 0.3 that a user would type.
double tidy(double value);

inline constexpr std::size_t frequency_limit = 100'000;

/// Each item is HZ, FIRST:LAST:STEP, log:FIRST:LAST:COUNT or octave:FIRST:LAST:PARTS.
std::vector<double> parse_frequencies(const std::vector<std::string>& items);

} // namespace telar::app
