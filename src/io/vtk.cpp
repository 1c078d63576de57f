#include <telar/io/mesh/printer.hpp>
#include <telar/io/output.hpp>
#include <telar/io/vtk.hpp>

namespace telar::io {
namespace {

namespace fs = std::filesystem;

std::string escaped(std::string_view text) {
    std::string result;
    for (const char letter : text) {
        if (std::string_view("&<>\"'").find(letter) != std::string_view::npos) {
            result += fmt::format("&#{};", static_cast<int>(letter));
        } else {
            result += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter; // XML bars these
        }
    }
    return result;
}

/// The XML of a file declares its arrays, and their bytes follow it.
class Arrays {
public:
    explicit Arrays(Printer& out) : out_(&out) {}

    template <class Value>
    void declare(const char* type, std::string_view attributes, std::size_t count, Value value) {
        const std::uint64_t bytes = count * sizeof(value(0));
        out_->text("<DataArray type=\"{}\" {} format=\"appended\" offset=\"{}\"/>\n", type,
                   attributes, offset_);
        offset_ += sizeof(bytes) + bytes;
        writers_.emplace_back([=, out = out_] {
            out->binary(bytes);
            for (std::size_t index = 0; index < count; ++index) {
                out->binary(value(index));
            }
        });
    }

    void append() const {
        out_->text("<AppendedData encoding=\"raw\">\n_");
        for (const auto& write : writers_) {
            write();
        }
        out_->text("\n</AppendedData>\n");
    }

private:
    Printer* out_;
    std::uint64_t offset_ = 0;
    std::vector<std::function<void()>> writers_;
};

void write_xml(const fs::path& path, const char* type, const std::function<void(Printer&)>& body) {
    write_file(path, [&](std::ostream& stream) {
        Printer out(stream);
        out.text("<?xml version=\"1.0\"?>\n"
                 "<VTKFile type=\"{}\" version=\"1.0\" byte_order=\"{}\" header_type=\"UInt64\">\n",
                 type, Printer::big_endian ? "BigEndian" : "LittleEndian");
        body(out);
        out.text("</VTKFile>\n");
        out.flush();
    });
}

/// Cells of one type, of `corners` points each. `more` declares further arrays of theirs.
template <class Position, class Corner>
void write_cells(const fs::path& path, std::size_t points, Position position, std::size_t cells,
                 std::uint8_t type, std::size_t corners, Corner corner,
                 std::span<const CellArray> arrays, const std::function<void(Arrays&)>& more) {
    write_xml(path, "UnstructuredGrid", [&](Printer& out) {
        Arrays data(out);
        out.text(
            "<UnstructuredGrid>\n<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<Points>\n",
            points, cells);
        data.declare("Float64", R"(Name="Points" NumberOfComponents="3")", points, position);
        out.text("</Points>\n<Cells>\n");
        data.declare("Int64", R"(Name="connectivity")", corners * cells, corner);
        data.declare("Int64", R"(Name="offsets")", cells, [&](std::size_t cell) {
            return static_cast<std::int64_t>(corners * (cell + 1));
        });
        data.declare("UInt8", R"(Name="types")", cells, [&](std::size_t) { return type; });
        out.text("</Cells>\n<CellData>\n");
        for (const CellArray& array : arrays) {
            data.declare("Float64", fmt::format("Name=\"{}\"", escaped(array.name)), cells,
                         std::cref(array.value));
        }
        more(data);
        out.text("</CellData>\n</Piece>\n</UnstructuredGrid>\n");
        data.append();
    });
}

} // namespace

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
