#include <telar/io/bytes.hpp>

#include <array>

namespace telar::io {
namespace {

/// Row n is the remainder of a byte that n more bytes follow, so that eight go in one step.
constexpr auto remainders = [] {
    constexpr std::uint64_t polynomial = 0xC96C5795D7870F42;
    std::array<std::array<std::uint64_t, 256>, 8> table{};
    for (std::uint64_t byte = 0; byte < 256; ++byte) {
        std::uint64_t rest = byte;
        for (auto& row : table) {
            for (int bit = 0; bit < 8; ++bit) {
                rest = (rest >> 1) ^ ((rest & 1) * polynomial);
            }
            row[byte] = rest;
        }
    }
    return table;
}();

} // namespace

std::uint64_t checksum(std::string_view bytes) {
    std::uint64_t sum = ~std::uint64_t{0};
    for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
        std::uint64_t word = 0;
        std::memcpy(&word, bytes.data(), sizeof word);
        word ^= sum;
        sum = 0;
        for (int byte = 0; byte < 8; ++byte) {
            sum ^= remainders[7 - byte][(word >> (8 * byte)) & 0xFF];
        }
    }
    for (const char letter : bytes) {
        sum = (sum >> 8) ^ remainders[0][(sum ^ static_cast<unsigned char>(letter)) & 0xFF];
    }
    return ~sum;
}

} // namespace telar::io
