#include <telar/io/array.hpp>
#include <telar/io/text.hpp>

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>

namespace telar::io {
namespace {

class MatrixMarket final : public ArrayFile {
public:
    explicit MatrixMarket(const std::filesystem::path& path) : text_(path), lines_(text_) {
        lines_.next_words(words_);
        if (words_.size() != 5 || folded(words_[0], "%") != "matrixmarket" ||
            folded(words_[1]) != "matrix") {
            lines_.fail("this is no .npy file, and its first line is not \"%%MatrixMarket matrix "
                        "FORMAT FIELD SYMMETRY\"");
        }
        sparse_ = choice(2, {"array", "coordinate"}) == 1;
        parts_ = std::array{0, 1, 1, 1,
                            2}[choice(3, {"pattern", "real", "integer", "double", "complex"})];
        mirror_ = std::array<std::array<double, 2>, 4>{
            {{0, 0},
             {1, 1},
             {-1, -1},
             {1, -1}}}[choice(4, {"general", "symmetric", "skew-symmetric", "hermitian"})];
        if (!sparse_ && parts_ == 0) {
            lines_.fail("a pattern needs the format coordinate");
        }
        next(sparse_ ? 3 : 2, "the sizes");
        shape = {{count(0), count(1)}, parts_ == 2};
        entries_ = sparse_ ? count(2) : 0;
        if (mirror_[0] != 0 && shape.sides[0] != shape.sides[1]) {
            lines_.fail("a matrix with a symmetry must be square");
        }
    }

    Buffer<double> read() override {
        const std::size_t rows = shape.sides[0];
        const std::size_t columns = shape.sides[1];
        if (!sparse_ && rows * columns > text_.content.size()) {
            lines_.fail(fmt::format("the file is too short for {} × {} entries", rows, columns));
        }
        numbers_ = Buffer<double>(shape.numbers(), 0.0);
        for (std::size_t entry = 0; entry < entries_; ++entry) {
            next(2 + parts_, "an entry");
            if (count(0) - 1 >= rows || count(1) - 1 >= columns) {
                lines_.fail(fmt::format(
                    "row {}, column {} is outside the {} × {} matrix, whose indices begin at 1",
                    count(0), count(1), rows, columns));
            }
            add(count(0) - 1, count(1) - 1);
        }
        for (std::size_t column = 0; column < columns && !sparse_; ++column) {
            for (std::size_t row =
                     mirror_[0] == 0 ? 0 : column + static_cast<std::size_t>(mirror_[0] < 0);
                 row < rows; ++row) {
                next(parts_, "an entry");
                add(row, column);
            }
        }
        if (advance()) {
            lines_.fail("there are more entries than the header gives");
        }
        return std::move(numbers_);
    }

private:
    std::size_t choice(std::size_t word, const std::vector<std::string_view>& allowed) const {
        const auto found = std::ranges::find(allowed, folded(words_[word]));
        if (found == allowed.end()) {
            lines_.fail(
                fmt::format("{} is none of {}", excerpt(words_[word]), fmt::join(allowed, ", ")));
        }
        return found - allowed.begin();
    }

    bool advance() {
        while (lines_.next_words(words_)) {
            if (!words_[0].starts_with('%')) {
                return true;
            }
        }
        return false;
    }

    void next(std::size_t words, std::string_view what) {
        if (!advance()) {
            lines_.fail(fmt::format("the file ends where {} should follow", what));
        }
        if (words_.size() != words) {
            lines_.fail(fmt::format("{} numbers, where there should be {} for {}", words_.size(),
                                    words, what));
        }
    }

    std::size_t count(std::size_t word) const {
        const auto value = parse_count(words_[word]);
        if (!value) {
            lines_.fail(excerpt(words_[word]) + " is not a whole number");
        }
        return *value;
    }

    /// Entries for one place add up, as in an assembly of finite elements.
    void add(std::size_t row, std::size_t column) {
        const std::size_t width = shape.complex ? 2 : 1;
        const auto at = [&](std::size_t i, std::size_t j) {
            return &numbers_[(i * shape.sides[1] + j) * width];
        };
        if (mirror_[0] != 0 && row != column) {
            if (side_ != 0 && side_ != (row > column ? 1 : -1)) {
                lines_.fail(
                    "a matrix with a symmetry lists one triangle, and this entry is in the other");
            }
            side_ = row > column ? 1 : -1;
        }
        for (std::size_t part = 0; part < width; ++part) {
            const std::string_view word = parts_ == 0 ? "1" : words_[words_.size() - width + part];
            const double value = parse_number(word).value_or(NAN);
            if (!std::isfinite(value)) {
                lines_.fail(excerpt(word) + " is not a finite number");
            }
            if (row == column && mirror_[part] < 0 && value != 0) {
                lines_.fail("the symmetry does not allow this entry on the diagonal");
            }
            at(row, column)[part] += value;
            if (row != column && mirror_[part] != 0) {
                at(column, row)[part] += mirror_[part] * value;
            }
        }
    }

    Text text_;
    Lines lines_;
    std::vector<std::string_view> words_;
    bool sparse_ = false;
    std::size_t parts_ = 1, entries_ = 0;
    std::array<double, 2> mirror_{}; ///< The factors of the two parts across the diagonal.
    int side_ = 0;
    Buffer<double> numbers_;
};

} // namespace

std::unique_ptr<ArrayFile> open_matrix_market(const std::filesystem::path& path) {
    return std::make_unique<MatrixMarket>(path);
}

void write_matrix_market(std::ostream& stream, const ArrayShape& shape,
                         std::span<const double> numbers) {
    const std::size_t rows = shape.sides.at(0);
    const std::size_t columns = shape.sides.at(1);
    const std::size_t parts = shape.complex ? 2 : 1;
    stream << fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n",
                          shape.complex ? "complex" : "real", rows, columns);
    std::string block;
    for (std::size_t column = 0; column < columns; ++column, block.clear()) {
        for (std::size_t at = 0; at < rows * parts; ++at) {
            fmt::format_to(std::back_inserter(block), FMT_COMPILE("{}{}"),
                           numbers[(at / parts * columns + column) * parts + at % parts],
                           (at + 1) % parts == 0 ? '\n' : ' ');
        }
        stream << block;
    }
}

} // namespace telar::io
