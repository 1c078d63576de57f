#pragma once

// GRASP's tabulated cuts (.cut). The time factor is e^{+jωt}, and the file holds no frequency.

#include <array>
#include <complex>
#include <filesystem>
#include <vector>

namespace telar::io {

struct CutPoint {
    double theta = 0, phi = 0;                   ///< In degrees; θ may be negative.
    std::array<std::complex<double>, 3> field{}; ///< Along θ̂, φ̂ and r̂, with the signed θ.
    std::size_t line = 0;
};

/// The cuts of one frequency.
struct CutSet {
    std::vector<CutPoint> points{};
    bool radial = false; ///< The points have the third part.
    std::string text{};  ///< Written above each cut, on one line.
};

/// Reads polar and conical cuts of θ and φ, circular or Ludwig-3 parts. A set ends where its first
/// cut comes again. Throws InputError "FILE:LINE: cause".
std::vector<CutSet> read_cuts(const std::filesystem::path& path);

/// Writes the θ and φ parts. Each run of points with one angle fixed and even steps in the other
/// becomes a cut.
void write_cuts(const std::filesystem::path& path, const std::vector<CutSet>& sets);

} // namespace telar::io
