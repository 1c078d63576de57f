#pragma once

#include <telar/io/bodies.hpp>

#include <numeric>

namespace telar::io {

inline constexpr std::size_t gadget_types = 6;

/// What one file of a snapshot says about itself.
struct GadgetHeader {
    std::array<std::uint64_t, gadget_types> counts{}; ///< In this file.
    std::array<std::uint32_t, gadget_types> totals{}; ///< In the whole set, modulo 2³².
    std::array<double, gadget_types> masses{};        ///< 0 where each body has its own.
    double time = 0, redshift = 0, box_size = 0, omega_matter = 0, softening = 0;
    bool comoving = false;
    std::int64_t files = 1;
    std::uint64_t velocities = 0, ids = 0; ///< How many bodies have them.

    std::uint64_t count() const { return std::reduce(counts.begin(), counts.end()); }
};

struct GadgetFormat {
    /// Reads the header, and throws InputError unless the file holds what that promises.
    void (*inspect)(const std::filesystem::path&, GadgetHeader&);
    /// Fills the bodies from `first` on. Their types, and the masses of the table, are set already.
    void (*read)(const std::filesystem::path&, const GadgetHeader&, Bodies&, std::size_t first);
};

/// NAME.0 or NAME.0.hdf5 if that exists and NAME does not; otherwise NAME.
std::filesystem::path first_of_set(const std::filesystem::path& name);

/// Reads a file, or the whole set that it belongs to.
BodyFile read_gadget(const std::filesystem::path& path, const GadgetFormat& format);

} // namespace telar::io
