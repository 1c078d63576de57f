#pragma once

#include <telar/geometry/mesh.hpp>

#include <memory>

namespace telar::acoustics {

/// A closed mesh in metres, with outward normals, and what all frequencies share of it.
/// `close_surface` in <telar/geometry/repair.hpp> makes a mesh so, or says why it cannot.
class Surface {
public:
    explicit Surface(Mesh mesh);

    const Mesh& mesh() const;
    std::size_t size() const { return mesh().triangles.size(); }

    struct Layout;
    const Layout& layout() const { return *layout_; }

private:
    std::shared_ptr<const Layout> layout_;
};

} // namespace telar::acoustics
