#pragma once

#include <telar/io/descriptor.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <string_view>
#include <vector>

namespace telar::io {

/// A regular file of numbers in either byte order.
class BinaryFile {
public:
    explicit BinaryFile(const std::filesystem::path& path);

    std::size_t size() const { return size_; }
    [[noreturn]] void fail(std::string_view cause) const;

    /// Fewer than `count` where the file ends first.
    std::string bytes(std::size_t offset, std::size_t count) const;

    /// Whether this 32-bit number is at `offset`, in the given byte order.
    bool holds(std::size_t offset, std::uint32_t number, std::endian order) const;

    void set_order(std::endian order) { swapped_ = order != std::endian::native; }

    template <class T>
    T value(std::size_t offset) const {
        T result{};
        read(offset, std::span(&result, 1));
        return result;
    }

    /// Calls `take(row, values)` for each of `rows` rows of `width` numbers.
    template <class T>
    void each_row(std::size_t offset, std::size_t rows, std::size_t width, const auto& take) const {
        constexpr std::size_t block_rows = 8192;
        std::vector<T> block;
        for (std::size_t first = 0; first < rows; first += block_rows) {
            const std::size_t count = std::min(block_rows, rows - first);
            block.resize(count * width);
            read(offset + first * width * sizeof(T), std::span(block));
            for (std::size_t row = 0; row < count; ++row) {
                take(first + row, std::span<const T>(block).subspan(row * width, width));
            }
        }
    }

private:
    template <class T>
    void read(std::size_t offset, std::span<T> values) const {
        const auto raw = std::as_writable_bytes(values);
        if (offset + raw.size() > size_) {
            fail("the file is cut short");
        }
        file_.read(offset, raw);
        for (std::size_t at = 0; swapped_ && at < raw.size(); at += sizeof(T)) {
            std::ranges::reverse(raw.subspan(at, sizeof(T)));
        }
    }

    Descriptor file_;
    std::size_t size_;
    bool swapped_ = false;
};

} // namespace telar::io
