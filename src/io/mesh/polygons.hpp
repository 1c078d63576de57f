#pragma once

#include <telar/geometry/mesh.hpp>
#include <telar/io/mesh/scanner.hpp>

namespace telar::io {

/// Gathers what a reader finds, and makes a mesh of it. Faults are reported at the scanner's
/// position. It grows with what is read, so a header's counts allocate nothing.
class Polygons {
public:
    explicit Polygons(const Scanner& scanner) : scanner_(&scanner) {}

    void add_vertex(const Point& point);
    std::size_t vertices() const { return mesh_.vertices.size(); }

    /// A corner of the face in hand, counted from 0. Its vertex may come later in the file.
    void add_corner(std::int64_t vertex);
    /// Tag 0 is for a face in no group.
    void end_face(std::int64_t tag = 0);

    void name_tag(std::int64_t tag, std::string_view name);
    /// For formats whose groups have only names: they are numbered from 1 as they appear.
    std::int32_t tag_named(std::string_view name);

    /// Cuts the faces into triangles.
    Mesh finish() &&;

private:
    std::int32_t checked_tag(std::int64_t tag) const;

    const Scanner* scanner_;
    Mesh mesh_;
    std::vector<std::uint32_t> corners_;
    std::vector<std::size_t> ends_;
    std::vector<std::int32_t> tags_;
    std::map<std::string, std::int32_t, std::less<>> groups_;
    std::int64_t highest_corner_ = -1;
    std::size_t highest_mark_ = 0;
};

} // namespace telar::io
