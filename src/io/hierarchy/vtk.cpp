#include <telar/io/hierarchy.hpp>
#include <telar/io/hierarchy/boxes.hpp>
#include <telar/io/vtk/xml.hpp>
#include <telar/runtime/error.hpp>

namespace telar::io {
namespace {

namespace fs = std::filesystem;
using amr::Cuboid, amr::Int3;
using namespace vtk;

std::string spacings(const amr::Domain& domain, int level) {
    return fmt::format("{} {} {}", domain.spacing(0, level), domain.spacing(1, level),
                       domain.spacing(domain.dimensions - 1, level));
}

void write_piece(const fs::path& path, const amr::Hierarchy& hierarchy, int level,
                 const Cuboid& box) {
    const amr::Domain& domain = hierarchy.domain;
    const std::vector<double> values = box_values(hierarchy, level, box);
    write_xml(path, "ImageData", [&](Printer& out) {
        Arrays data(out);
        const Point corner =
            domain.point(level, {}, {1.0 * box.low[0], 1.0 * box.low[1], 1.0 * box.low[2]});
        out.text(
            "<ImageData WholeExtent=\"0 {0} 0 {1} 0 {2}\" Origin=\"{3} {4} {5}\" Spacing=\"{6}\">\n"
            "<Piece Extent=\"0 {0} 0 {1} 0 {2}\">\n<CellData>\n",
            box.size(0), box.size(1), domain.dimensions == 3 ? box.size(2) : 0, corner[0],
            corner[1], corner[2], spacings(domain, level));
        for (const double* first = values.data(); const std::string& name : hierarchy.all_names()) {
            data.declare("Float64", fmt::format("Name=\"{}\"", escaped(name)), box.cells(),
                         [first](std::size_t cell) { return first[cell]; });
            first += box.cells();
        }
        out.text("</CellData>\n</Piece>\n</ImageData>\n");
        data.append();
    });
}

} // namespace

void write_vthb(const fs::path& path, const amr::Hierarchy& hierarchy) {
    const amr::Domain& domain = hierarchy.domain;
    if (domain.sphere || domain.dimensions == 1) {
        throw InputError("a .vthb file holds a box in 2 or 3 dimensions; write .vtu");
    }
    const fs::path pieces = path.filename().concat(".pieces");
    fs::create_directories(path.parent_path() / pieces);
    const auto write_levels = [&](Printer& out) {
        const Point origin = domain.point(0, {}, {});
        out.text("<vtkOverlappingAMR origin=\"{} {} {}\" grid_description=\"{}\">\n", origin[0],
                 origin[1], origin[2], domain.dimensions == 3 ? "XYZ" : "XY");
        for (int level = 0; level < std::ssize(hierarchy.levels); ++level) {
            out.text("<Block level=\"{}\" spacing=\"{}\">\n", level, spacings(domain, level));
            for (int index = 0; const Cuboid& box : merged_boxes(hierarchy, level)) {
                const fs::path piece = pieces / fmt::format("{}_{}.vti", level, index);
                write_piece(path.parent_path() / piece, hierarchy, level, box);
                out.text("<DataSet index=\"{}\" amr_box=\"{} {} {} {} {} {}\" file=\"{}\"/>\n",
                         index++, box.low[0], box.high[0] - 1, box.low[1], box.high[1] - 1,
                         box.low[2], domain.dimensions == 3 ? box.high[2] - 1 : -1,
                         escaped(piece.string()));
            }
            out.text("</Block>\n");
        }
        out.text("</vtkOverlappingAMR>\n");
    };
    write_xml(path, "vtkOverlappingAMR", write_levels, "1.1");
}

void write_vtu(const fs::path& path, const amr::Hierarchy& hierarchy) {
    const amr::Domain& domain = hierarchy.domain;
    const int dimensions = domain.dimensions;
    const std::vector<amr::Hierarchy::Tile> tiles = hierarchy.leaf_tiles();
    const Cuboid cells = Cuboid::cube(dimensions, 0, domain.block / 2);
    const Cuboid points = Cuboid::cube(dimensions, 0, domain.block / 2 + 1);
    const auto position = [&](std::size_t at) {
        const auto& [level, block, corner] = tiles[at / points.cells()];
        const Int3 point = points.cell(static_cast<int>(at % points.cells()));
        Point offset{};
        unroll<3>([&](int axis) { offset[axis] = corner[axis] + point[axis]; });
        return domain.point(level, hierarchy.levels[level].blocks[block], offset);
    };
    const auto corner = [&](std::size_t at) {
        const std::size_t cell = at >> dimensions;
        const Int3 low = cells.cell(static_cast<int>(cell % cells.cells()));
        const auto bits = static_cast<int>(at - (cell << dimensions));
        // VTK numbers the corners round a face.
        return static_cast<std::int64_t>(cell / cells.cells() * points.cells() +
                                         points.index({low[0] + (bits ^ bits >> 1) % 2,
                                                       low[1] + bits / 2 % 2, low[2] + bits / 4}));
    };
    std::vector<CellArray> arrays;
    std::vector<double> all(hierarchy.all_names().size());
    for (const std::string& name : hierarchy.all_names()) {
        arrays.push_back({name, [&, index = arrays.size()](std::size_t at) {
                              const auto& [level, block, low] = tiles[at / cells.cells()];
                              hierarchy.read(level, block,
                                             domain.interior().index(low) +
                                                 domain.interior().index(cells.cell(
                                                     static_cast<int>(at % cells.cells()))),
                                             all);
                              return all[index];
                          }});
    }
    const std::size_t count = tiles.size() * cells.cells();
    constexpr std::array<std::uint8_t, 3> line_quad_hexahedron{3, 9, 12};
    write_cells(path, tiles.size() * points.cells(), position, count,
                line_quad_hexahedron[dimensions - 1], 1U << dimensions, corner, arrays,
                [&](Arrays& data) {
                    data.declare("Int32", R"(Name="level")", count,
                                 [&](std::size_t at) { return tiles[at / cells.cells()].level; });
                });
}

} // namespace telar::io
