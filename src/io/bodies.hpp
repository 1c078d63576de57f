#pragma once

#include <telar/geometry/bodies.hpp>

#include <array>
#include <filesystem>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace telar::io {

inline constexpr std::size_t body_limit = 2147483647;

struct BodyFile {
    Bodies bodies{}; ///< In the file's order. What the file does not hold is empty.
    std::vector<std::string> notices{};
    bool cosmological = false; ///< The header says that the system is periodic or expanding.
    /// The least and the greatest softening length, if the file gives one for each body.
    std::optional<std::array<double, 2>> softening{};
};

/// Tells the format by the content; docs/nbody-files.md lists them. Throws InputError.
BodyFile read_bodies(const std::filesystem::path& path);

/// A table with x, y and perhaps z, or the positions in any file of bodies.
std::vector<Point> read_points(const std::filesystem::path& path);

/// Further columns of an output. An empty one is left out.
struct Forces {
    std::span<const Point> accelerations{};
    std::span<const double> potentials{};
    double softening = 0; ///< Of every body; 0 is left out.
};

/// Throws InputError for an unknown extension, and Error if its module cannot be loaded.
void check_body_format(const std::filesystem::path& output);

/// Writes CSV (.csv, or no extension), Gadget HDF5 (.hdf5, .h5) or NBabel text (.txt), which has no
/// room for the time, the types or `forces`. A failure leaves an earlier file whole.
void write_bodies(const std::filesystem::path& path, const Bodies& bodies,
                  const Forces& forces = {});

/// Writes CSV.
void write_bodies(std::ostream& stream, const Bodies& bodies, const Forces& forces = {});

} // namespace telar::io
