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

} // namespace

void write_vtu(const fs::path& path, const Mesh& mesh, std::span<const CellArray> arrays) {
    constexpr std::uint8_t vtk_triangle = 5;
    const std::size_t cells = mesh.triangles.size();
    write_xml(path, "UnstructuredGrid", [&](Printer& out) {
        Arrays data(out);
        out.text(
            "<UnstructuredGrid>\n<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<Points>\n",
            mesh.vertices.size(), cells);
        data.declare("Float64", R"(Name="Points" NumberOfComponents="3")", mesh.vertices.size(),
                     [&](std::size_t vertex) { return mesh.vertices[vertex]; });
        out.text("</Points>\n<Cells>\n");
        data.declare("Int64", R"(Name="connectivity")", 3 * cells, [&](std::size_t corner) {
            return std::int64_t{mesh.triangles[corner / 3][corner % 3]};
        });
        data.declare("Int64", R"(Name="offsets")", cells,
                     [](std::size_t cell) { return static_cast<std::int64_t>(3 * cell + 3); });
        data.declare("UInt8", R"(Name="types")", cells, [](std::size_t) { return vtk_triangle; });
        out.text("</Cells>\n<CellData>\n");
        for (const CellArray& array : arrays) {
            data.declare("Float64", fmt::format("Name=\"{}\"", escaped(array.name)), cells,
                         std::cref(array.value));
        }
        data.declare("UInt32", R"(Name="face")", cells,
                     [&](std::size_t cell) { return static_cast<std::uint32_t>(mesh.face(cell)); });
        if (!mesh.tags.empty()) {
            data.declare("Int32", R"(Name="tag")", cells,
                         [&](std::size_t cell) { return mesh.tags[cell]; });
        }
        out.text("</CellData>\n</Piece>\n</UnstructuredGrid>\n");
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
