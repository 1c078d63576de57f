#include <telar/io/array.hpp>
#include <telar/io/descriptor.hpp>
#include <telar/io/text.hpp>

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <ostream>

namespace telar::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

using Widen = void (*)(const std::byte*, std::span<double>, bool swapped);

template <class T>
void widen(const std::byte* bytes, std::span<double> numbers, bool swapped) {
    for (double& number : numbers) {
        std::array<std::byte, sizeof(T)> own{};
        std::memcpy(own.data(), std::exchange(bytes, bytes + sizeof(T)), sizeof(T));
        if (swapped) {
            std::ranges::reverse(own);
        }
        number = static_cast<double>(std::bit_cast<T>(own));
    }
}

class Npy final : public ArrayFile {
public:
    explicit Npy(const std::filesystem::path& path)
        : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC), path),
          size_(std::filesystem::file_size(path)) {
        const std::string start = text_at(0, 12);
        require(start.starts_with(magic) && start[6] >= 1 && start[6] <= 3,
                "this is no .npy file of version 1 to 3");
        std::uint32_t length = 0;
        const std::size_t width = start[6] == 1 ? 2 : 4;
        std::memcpy(&length, &start[8], width);
        header_ = folded(text_at(8 + width, length), " '\"");
        offset_ = 8 + width + length;
        fortran_ = field("fortran_order:", ",}") == "true";
        for (std::string_view rest = field("shape:(", ")"); !rest.empty();) {
            const std::string_view word = rest.substr(0, rest.find(','));
            const auto side = parse_count(word);
            require(side.has_value(), "the header's shape is damaged");
            shape.sides.push_back(side.value_or(0));
            rest.remove_prefix(std::min(rest.size(), word.size() + 1));
        }
        read_type(field("descr:", ",}"));
    }

    Buffer<double> read() override {
        const std::size_t count = shape.numbers();
        require(size_ - offset_ >= count * bytes_,
                fmt::format("the file is cut short: it holds {} of {} bytes of data",
                            size_ - offset_, count * bytes_));
        Buffer<double> numbers(count);
        if (widen_ == widen<double> && !swapped_) {
            file_.read(offset_, std::as_writable_bytes(std::span(numbers)));
        } else {
            std::vector<std::byte> block(bytes_ << 16);
            for (std::size_t first = 0; first < count; first += 1 << 16) {
                const auto part = std::span(numbers).subspan(
                    first, std::min<std::size_t>(1 << 16, count - first));
                file_.read(offset_ + first * bytes_, std::span(block).first(part.size() * bytes_));
                widen_(block.data(), part, swapped_);
            }
        }
        return fortran_ && shape.sides.size() > 1 && count > 0 ? reordered(numbers)
                                                               : std::move(numbers);
    }

private:
    void require(bool holds, std::string_view cause) const {
        if (!holds) {
            fail_at(file_.name(), 0, cause);
        }
    }

    std::string text_at(std::size_t offset, std::size_t length) const {
        require(offset + length <= size_, "the file ends within its header");
        std::string text(length, 0);
        file_.read(offset, std::as_writable_bytes(std::span(text)));
        return text;
    }

    std::string_view field(std::string_view key, std::string_view ends) const {
        const std::size_t at = header_.find(key);
        require(at != std::string::npos,
                fmt::format("the header has no {}", key.substr(0, key.find(':'))));
        const std::string_view rest = std::string_view(header_).substr(at + key.size());
        return rest.substr(0, rest.find_first_of(ends));
    }

    void read_type(std::string_view type) {
        static const std::map<std::string_view, std::pair<Widen, std::size_t>> types{
            {"f8", {widen<double>, 8}},        {"c16", {widen<double>, 8}},
            {"f4", {widen<float>, 4}},         {"c8", {widen<float>, 4}},
            {"i8", {widen<std::int64_t>, 8}},  {"i4", {widen<std::int32_t>, 4}},
            {"i2", {widen<std::int16_t>, 2}},  {"i1", {widen<std::int8_t>, 1}},
            {"u8", {widen<std::uint64_t>, 8}}, {"u4", {widen<std::uint32_t>, 4}},
            {"u2", {widen<std::uint16_t>, 2}}, {"u1", {widen<std::uint8_t>, 1}},
            {"b1", {widen<std::uint8_t>, 1}}};
        // Folding the header's letters would turn text, U, into whole numbers.
        const auto found =
            type.empty() || text_at(0, offset_).find('U', magic.size()) != std::string::npos
                ? types.end()
                : types.find(type.substr(1));
        require(found != types.end(), fmt::format("the entries, of type {}, are not whole, real or "
                                                  "complex numbers; floats must have 32 or 64 bits",
                                                  excerpt(type)));
        std::tie(widen_, bytes_) = found->second;
        swapped_ = type[0] == '>';
        shape.complex = type[1] == 'c';
    }

    /// From the first index fastest to the last, some rows at a time.
    Buffer<double> reordered(const Buffer<double>& numbers) const {
        const std::size_t parts = shape.complex ? 2 : 1;
        const std::size_t columns = shape.sides.back();
        const std::size_t rows = numbers.size() / parts / columns;
        std::vector<std::size_t> places(rows);
        for (std::size_t row = 0; row < rows; ++row) {
            for (std::size_t axis = shape.sides.size() - 1, rest = row; axis-- > 0;
                 rest /= shape.sides[axis]) {
                places[row] = places[row] * shape.sides[axis] + rest % shape.sides[axis];
            }
        }
        Buffer<double> turned(numbers.size());
        for (std::size_t first = 0; first < rows; first += 8) {
            for (std::size_t column = 0; column < columns; ++column) {
                for (std::size_t row = first; row < std::min(rows, first + 8); ++row) {
                    turned[(row * columns + column) * parts] =
                        numbers[(column * rows + places[row]) * parts];
                    turned[(row * columns + column + 1) * parts - 1] =
                        numbers[(column * rows + places[row] + 1) * parts - 1];
                }
            }
        }
        return turned;
    }

    Descriptor file_;
    std::size_t size_, offset_ = 0, bytes_ = 0;
    std::string header_; ///< In lower case, without blanks and quotes.
    Widen widen_ = nullptr;
    bool fortran_ = false, swapped_ = false;
};

} // namespace

std::unique_ptr<ArrayFile> open_npy(const std::filesystem::path& path) {
    return std::make_unique<Npy>(path);
}

void write_npy(std::ostream& stream, const ArrayShape& shape, std::span<const double> numbers) {
    std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({},), }}",
                                     shape.complex ? "c16" : "f8", fmt::join(shape.sides, ", "));
    // The data begin at a multiple of 64 bytes.
    header.resize(64 * divide_up(header.size() + 11, 64) - 11, ' ');
    header += '\n';
    stream << magic << '\1' << '\0' << static_cast<char>(header.size() % 256)
           << static_cast<char>(header.size() / 256) << header;
    stream.write(reinterpret_cast<const char*>(numbers.data()),
                 static_cast<std::streamsize>(numbers.size_bytes()));
}

} // namespace telar::io
