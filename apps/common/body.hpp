#pragma once

#include <telar/geometry/refine.hpp>
#include <telar/geometry/repair.hpp>

#include <filesystem>
#include <optional>

namespace telar::app {

/// A body as the user gave it: closed, outward and in metres.
struct Body {
    Mesh mesh;
    Repairs repairs;
    MeshSummary summary;
    std::optional<double> sphere_radius; ///< Of a generated sphere.

    /// Lines for the user: the repairs, then the size in metres.
    std::vector<std::string> notes() const;
    /// Doubts about the quality, without the word "warning".
    std::vector<std::string> warnings() const;

    /// Leaves no edge longer than this. A generated sphere is made anew, so that it stays round.
    void refine(double longest_edge, Refinement how = Refinement::bisect);
};

/// `name` is a mesh file, or `sphere:NU` for the geodesic unit sphere of 20·NU² triangles.
/// `scale` is the metres in one of its units. Throws InputError.
Body read_body(const std::filesystem::path& name, double scale = 1);

/// The same for a mesh that came from elsewhere; `name` is for messages.
Body make_body(Mesh mesh, const std::filesystem::path& name, double scale = 1);

} // namespace telar::app
