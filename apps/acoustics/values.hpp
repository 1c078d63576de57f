#pragma once

#include "../common/frequencies.hpp"
#include "../common/words.hpp"

#include <telar/geometry/angles.hpp>
#include <telar/tasks/acoustics/problem.hpp>

#include <string>
#include <string_view>

namespace telar::app {

using acoustics::Phasor;

/// In dB re 20 µPa, for a peak amplitude.
double sound_level(Phasor pressure);

/// "2", "-0.3j" or "0.5+0.3j", with j or i.
std::optional<Phasor> parse_phasor(std::string_view text);
/// The same for a word that must be one.
Phasor phasor(const Words& words, std::size_t at);

/// "500M" or "8G", in powers of 1024.
std::size_t parse_bytes(std::string_view option, std::string_view text);

/// A function of frequency, straight between its points and level beyond them.
struct Curve {
    std::vector<double> at; ///< Ascending, and not empty.
    std::vector<double> values;

    double operator()(double where) const;
};

} // namespace telar::app
