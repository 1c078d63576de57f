#include <telar/io/bodies.hpp>
#include <telar/io/bodies/checks.hpp>
#include <telar/io/bodies/formats.hpp>
#include <telar/io/module.hpp>
#include <telar/io/output.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace telar::io {
namespace {

namespace fs = std::filesystem;

enum class Output { csv, nbabel, hdf5 };

template <class Function>
Function* hdf5_function(const char* name) {
    return reinterpret_cast<Function*>(module_function("hdf5", name, "an HDF5 file"));
}

auto* hdf5_writer() {
    return hdf5_function<decltype(telar_write_hdf5)>("telar_write_hdf5");
}

/// The signature may follow a block of the user's, whose size is a power of two.
bool is_hdf5(const BinaryFile& file) {
    for (std::size_t at = 0; at < file.size(); at = std::max<std::size_t>(2 * at, 512)) {
        if (file.bytes(at, 8) == "\x89HDF\r\n\x1A\n") {
            return true;
        }
    }
    return false;
}

/// An item begins with a magic number in either byte order, and a type of one letter.
bool is_nemo(const BinaryFile& file) {
    constexpr std::array<std::string_view, 4> magic{"\x92\x09", "\x92\x0B", "\x09\x92", "\x0B\x92"};
    return std::ranges::count(magic, file.bytes(0, 2)) != 0 && file.bytes(2, 2).find('\0') == 1;
}

/// Nothing for text. A pipe is taken for text, because a look at its start would use that up.
std::optional<BodyFile> read_binary(const fs::path& path) {
    std::error_code absent;
    if (!fs::is_regular_file(path, absent)) {
        return std::nullopt;
    }
    const BinaryFile file(path);
    if (is_hdf5(file)) {
        return read_gadget(path, {hdf5_function<decltype(telar_inspect_hdf5)>("telar_inspect_hdf5"),
                                  hdf5_function<decltype(telar_read_hdf5)>("telar_read_hdf5")});
    }
    if (is_gadget_binary(file)) {
        return read_gadget(path, {inspect_gadget_binary, read_gadget_binary});
    }
    if (is_nemo(file)) {
        file.fail("NEMO snapshots are not supported; print the bodies with NEMO's snapprint, and "
                  "put a header such as \"m x y z vx vy vz\" above them");
    }
    if (is_tipsy(file)) {
        return read_tipsy(path);
    }
    if (file.bytes(0, 4096).find('\0') != std::string::npos) {
        file.fail("this is neither text in UTF-8 nor a Gadget, HDF5 or Tipsy file; it may be "
                  "compressed or cut short");
    }
    return std::nullopt;
}

BodyFile read_text(Text text) {
    return is_nbabel(text) ? read_nbabel(text) : read_body_table(std::move(text));
}

Output output_format(const fs::path& path) {
    const std::string extension = folded(path.extension().string());
    if (extension.empty() || extension == ".csv") {
        return Output::csv;
    }
    if (extension == ".txt") {
        return Output::nbabel;
    }
    if (extension != ".hdf5" && extension != ".h5") {
        fail_at(path, 0, "bodies are written as a .csv, .txt (NBabel), .hdf5 or .h5 file");
    }
    return Output::hdf5;
}

} // namespace

BodyFile read_bodies(const fs::path& path) {
    const fs::path first = first_of_set(path);
    auto binary = read_binary(first);
    BodyFile file = binary ? std::move(*binary) : read_text(Text(first));
    if (const auto gas = std::ranges::count(file.bodies.types, 0); gas != 0) {
        file.notices.push_back(fmt::format("{} gas {} read as collisionless", gas,
                                           gas == 1 ? "particle is" : "particles are"));
    }
    return file;
}

std::vector<Point> read_points(const fs::path& path) {
    const fs::path first = first_of_set(path);
    if (auto binary = read_binary(first)) {
        return std::move(binary->bodies.positions);
    }
    const Text text(first);
    if (is_nbabel(text)) {
        return read_nbabel(text).bodies.positions;
    }
    return read_point_table(text);
}

void check_body_format(const fs::path& output) {
    if (output_format(output) == Output::hdf5) {
        hdf5_writer();
    }
}

void write_bodies(const fs::path& path, const Bodies& bodies, const Forces& forces) {
    check_shape(bodies, forces);
    switch (output_format(path)) {
    case Output::csv:
        write_file(path, [&](std::ostream& stream) { write_body_table(stream, bodies, forces); });
        break;
    case Output::nbabel:
        write_file(path, [&](std::ostream& stream) { write_nbabel(stream, bodies); });
        break;
    case Output::hdf5:
        write_file_by_name(path, [&, write = hdf5_writer()](const fs::path& temporary) {
            try {
                write(temporary, bodies, forces);
            } catch (const Error& error) {
                throw Error(fmt::format("{}: cannot write: {}", path.string(), error.what()));
            }
        });
        break;
    }
}

void write_bodies(std::ostream& stream, const Bodies& bodies, const Forces& forces) {
    check_shape(bodies, forces);
    write_body_table(stream, bodies, forces);
}

} // namespace telar::io
