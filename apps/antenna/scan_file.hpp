#pragma once

#include "../common/frequencies.hpp"

#include <telar/tasks/antenna/scan.hpp>

#include <filesystem>

namespace telar::app {

/// What the user says of a scan file. The file's own statements must agree.
struct ScanReading {
    /// Picks from a file's frequencies; or gives them, where it states none.
    std::vector<double> frequencies{};
    std::optional<double> radius{};
    std::optional<double> scale{}; ///< The metres in a length whose unit the file does not state.
    std::optional<TimeSign> sign{};
    std::vector<std::string> components{}; ///< Those to use; none means all.
    bool drop_nan = false;
    enum class Weights { file, area, equal } weights = Weights::file;
    TimeSign assumed = TimeSign::plus; ///< For a table that states none, if `sign` is unset too.
    bool ordered = false; ///< The samples are sorted, so that two files can be compared.
};

struct ScanFile {
    /// By frequency. Illuminations with the same samples share a scan. The time factor is e^{+jωt}.
    std::vector<antenna::Scan> scans{};
    struct Origin {
        std::vector<std::size_t> lines; ///< Of each sample.
        std::vector<double> incidences; ///< The file's number for each illumination.
    };
    std::vector<Origin> origins{};
    TimeSign sign = TimeSign::plus;
    bool sign_stated = false;
    std::size_t dropped = 0; ///< Rows with a missing value.
    // Of the plane waves, as the lines above the header state them.
    std::vector<double> arrival_theta{}, arrival_phi{};
    std::string polarisation{};
};

/// Reads a table or a GRASP .cut file; docs/antenna-files.md has the forms. Throws InputError.
ScanFile read_scans(const std::filesystem::path& path, const ScanReading& reading);

/// Takes the readings of `empty` from those of `scene`. Both must have been read as `ordered`.
/// Throws InputError if their frequencies, illuminations or samples differ.
void subtract(ScanFile& scene, const ScanFile& empty);

/// The x, y and z of a table's rows, in metres.
std::vector<Point> read_field_points(const std::filesystem::path& path,
                                     std::optional<double> scale);

/// The θ and φ of a table's rows, in degrees.
std::vector<std::array<double, 2>> read_directions(const std::filesystem::path& path);

} // namespace telar::app
