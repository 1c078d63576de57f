#include <telar/io/vtk/xml.hpp>

namespace telar::io {

namespace fs = std::filesystem;
using namespace vtk;

void write_vtu(const fs::path& path, const Mesh& mesh, std::span<const CellArray> arrays) {
    constexpr std::uint8_t vtk_triangle = 5;
    const std::size_t cells = mesh.triangles.size();
    const auto position = [&](std::size_t vertex) { return mesh.vertices[vertex]; };
    const auto corner = [&](std::size_t at) {
        return std::int64_t{mesh.triangles[at / 3][at % 3]};
    };
    write_cells(path, mesh.vertices.size(), position, cells, vtk_triangle, 3, corner, arrays,
                [&](Arrays& data) {
                    data.declare("UInt32", R"(Name="face")", cells, [&](std::size_t cell) {
                        return static_cast<std::uint32_t>(mesh.face(cell));
                    });
                    if (!mesh.tags.empty()) {
                        data.declare("Int32", R"(Name="tag")", cells,
                                     [&](std::size_t cell) { return mesh.tags[cell]; });
                    }
                });
}

void write_vtu(const fs::path& path, std::span<const Box> boxes,
               std::span<const CellArray> arrays) {
    constexpr std::uint8_t vtk_voxel = 11;
    const auto position = [&](std::size_t at) {
        const auto bound = [&](int axis) {
            return ((at >> axis & 1) != 0 ? boxes[at / 8].high : boxes[at / 8].low)[axis];
        };
        return Point{bound(0), bound(1), bound(2)};
    };
    const auto corner = [](std::size_t at) { return static_cast<std::int64_t>(at); };
    write_cells(path, 8 * boxes.size(), position, boxes.size(), vtk_voxel, 8, corner, arrays,
                [](Arrays&) {});
}

void write_vti(const fs::path& path, const Point& first, double step,
               const std::array<std::size_t, 3>& shape, std::span<const CellArray> arrays) {
    write_xml(path, "ImageData", [&](Printer& out) {
        Arrays data(out);
        out.text("<ImageData WholeExtent=\"0 {0} 0 {1} 0 {2}\" Origin=\"{3} {4} {5}\" "
                 "Spacing=\"{6} {6} {6}\">\n"
                 "<Piece Extent=\"0 {0} 0 {1} 0 {2}\">\n<PointData>\n",
                 shape[0] - 1, shape[1] - 1, shape[2] - 1, first[0], first[1], first[2], step);
        for (const CellArray& array : arrays) {
            data.declare("Float64", fmt::format("Name=\"{}\"", escaped(array.name)),
                         shape[0] * shape[1] * shape[2], std::cref(array.value));
        }
        out.text("</PointData>\n</Piece>\n</ImageData>\n");
        data.append();
    });
}

void write_pvd(const fs::path& path, std::span<const SeriesEntry> entries) {
    const fs::path folder = fs::absolute(path).parent_path();
    write_xml(path, "Collection", [&](Printer& out) {
        out.text("<Collection>\n");
        for (const SeriesEntry& entry : entries) {
            out.text("<DataSet timestep=\"{}\" part=\"0\" file=\"{}\"/>\n", entry.value,
                     escaped(fs::proximate(fs::absolute(entry.file), folder).string()));
        }
        out.text("</Collection>\n");
    });
}

} // namespace telar::io
