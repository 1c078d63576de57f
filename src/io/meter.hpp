#pragma once

#include <array>
#include <filesystem>
#include <optional>

namespace telar::io {

struct MeterReading {
    double joules, seconds;
};

/// Integrates a table of t and watts, or of t, volts and amps, by trapezoids. A `window` is a
/// beginning and an end in the file's seconds, at which the power is interpolated.
/// Throws InputError for a bad file, or one that does not cover the window.
MeterReading read_meter(const std::filesystem::path& path,
                        std::optional<std::array<double, 2>> window = {});

} // namespace telar::io
