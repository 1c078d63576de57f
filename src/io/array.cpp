#include <telar/io/array.hpp>
#include <telar/io/text.hpp>

#include <fmt/format.h>

#include <fstream>

namespace telar::io {

std::size_t ArrayShape::numbers() const {
    std::size_t count = complex ? 2 : 1;
    for (const std::size_t side : sides) {
        count *= side;
    }
    return count;
}

std::unique_ptr<ArrayFile> ArrayFile::open(const std::filesystem::path& path) {
    // A pipe cannot be read twice, so it is taken for text.
    const int first = std::filesystem::is_regular_file(path) ? std::ifstream(path).peek() : 0;
    std::unique_ptr<ArrayFile> file = first == 0x93 ? open_npy(path) : open_matrix_market(path);
    double entries = 1;
    for (const std::size_t side : file->shape.sides) {
        entries *= static_cast<double>(std::max<std::size_t>(side, 1));
    }
    if (entries > array_entry_limit) {
        fail_at(path, 0,
                fmt::format("{} entries are more than the limit of {:g}",
                            fmt::join(file->shape.sides, " × "), array_entry_limit));
    }
    return file;
}

} // namespace telar::io
