#pragma once

// What VTK's XML formats share.

#include <telar/io/mesh/printer.hpp>
#include <telar/io/output.hpp>
#include <telar/io/vtk.hpp>

namespace telar::io::vtk {

inline std::string escaped(std::string_view text) {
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

inline void write_xml(const std::filesystem::path& path, const char* type,
                      const std::function<void(Printer&)>& body, const char* version = "1.0") {
    write_file(path, [&](std::ostream& stream) {
        Printer out(stream);
        out.text("<?xml version=\"1.0\"?>\n"
                 "<VTKFile type=\"{}\" version=\"{}\" byte_order=\"{}\" header_type=\"UInt64\">\n",
                 type, version, Printer::big_endian ? "BigEndian" : "LittleEndian");
        body(out);
        out.text("</VTKFile>\n");
        out.flush();
    });
}

/// Cells of one type, of `corners` points each. `more` declares further arrays of theirs.
template <class Position, class Corner>
void write_cells(const std::filesystem::path& path, std::size_t points, Position position,
                 std::size_t cells, std::uint8_t type, std::size_t corners, Corner corner,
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

} // namespace telar::io::vtk
