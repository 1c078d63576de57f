#pragma once

#include <telar/io/table.hpp>

#include <array>
#include <optional>

namespace telar::io {

/// A UBC-GIF file of gravity, gradient or magnetic observations.
struct UbcSurvey {
    struct Magnetic {
        double inclination, declination, strength; ///< Of the inducing field.
        /// The inclination and declination of the anomaly; none if each row has its own.
        std::optional<std::array<double, 2>> anomaly;
    };

    /// Easting, northing and elevation, and then whatever numbers the rows go on with.
    Table table;
    std::vector<std::string> components{}; ///< Of a gradient file, in lower case.
    std::optional<Magnetic> magnetic{};
};

/// Whether the text begins like such a file.
bool is_ubc_observations(Lines lines);

/// Without `data` only the positions are read.
UbcSurvey read_ubc_survey(Lines lines, bool data);

} // namespace telar::io
