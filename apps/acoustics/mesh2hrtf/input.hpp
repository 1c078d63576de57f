#pragma once

#include "../conditions.hpp"

namespace telar::app::mesh2hrtf {

/// A source whose amplitude may follow curves.
struct Source {
    Point vector; ///< A position, or a unit direction.
    Curve real, imaginary;
};

/// A line under BOUNDARY.
struct Boundary {
    std::uint32_t first = 0, last = 0; ///< Element numbers.
    std::size_t line = 0;
    Rule rule;
};

/// An NC.inp, with its phasors taken to the library's convention.
struct Input {
    Path path;
    std::string version, title;
    std::vector<double> frequencies; ///< Of step 1, 2 and so on.
    acoustics::Fluid fluid;
    TimeSign sign = TimeSign::minus;
    std::size_t nodes = 0, elements = 0;
    std::vector<Path> node_files, element_files;
    std::vector<Boundary> boundaries;
    std::vector<Source> plane_waves, point_sources;

    acoustics::Incident incident(double frequency) const;
};

/// Throws InputError for a bad file, and for a feature that Telar does not have.
Input read_input(const Path& path);

} // namespace telar::app::mesh2hrtf
