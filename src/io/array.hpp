#pragma once

// Dense matrices, and stacks of them, in NumPy's .npy and in Matrix Market files.

#include <telar/runtime/crew.hpp>

#include <filesystem>
#include <span>

namespace telar::io {

inline constexpr double array_entry_limit = 1e12;

struct ArrayShape {
    std::vector<std::size_t> sides;
    bool complex = false; ///< An entry is then two numbers.

    std::size_t numbers() const;
};

/// A file whose header has been read, so that its size can be judged before it takes any memory.
class ArrayFile {
public:
    /// The content tells the format. Throws InputError, as `read` does.
    static std::unique_ptr<ArrayFile> open(const std::filesystem::path& path);
    virtual ~ArrayFile() = default;

    /// All entries as doubles, with the last index fastest.
    virtual Buffer<double> read() = 0;

    ArrayShape shape;
};

std::unique_ptr<ArrayFile> open_npy(const std::filesystem::path& path);
std::unique_ptr<ArrayFile> open_matrix_market(const std::filesystem::path& path);

void write_npy(std::ostream& stream, const ArrayShape& shape, std::span<const double> numbers);
/// One matrix, in the form `array`.
void write_matrix_market(std::ostream& stream, const ArrayShape& shape,
                         std::span<const double> numbers);

} // namespace telar::io
