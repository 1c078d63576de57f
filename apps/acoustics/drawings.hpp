#pragma once

#include "values.hpp"

#include <telar/geometry/mesh.hpp>

#include <filesystem>
#include <span>

namespace telar::app {

/// `subject` ends the title, as in "at 250 Hz".
void draw_surface_level(const std::filesystem::path& png, const std::string& subject,
                        const Mesh& mesh, std::span<const Phasor> pressure);

/// Circles in the planes xy, xz and yz, with enough points for this body's narrowest lobes.
std::vector<Point> directivity_circles(const Mesh& mesh, double wavenumber);

/// In dB re 1 m²; NaN unless the one source is a plane wave.
double target_strength(Phasor far_field, const acoustics::Incident& incident);

/// `far_field` is at the `directivity_circles`.
void draw_directivity(const std::filesystem::path& png, const std::string& subject,
                      const acoustics::Incident& incident, std::span<const Phasor> far_field);

} // namespace telar::app
