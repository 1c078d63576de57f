#include <telar/io/bodies/checks.hpp>
#include <telar/io/bodies/formats.hpp>

#include <fmt/core.h>

namespace telar::io {
namespace {

constexpr std::size_t dimensions_offset = 12;
constexpr std::size_t bare_header_size = 28;
constexpr std::size_t padded_header_size = 32;

/// A record is m, x and v, fields of the family's own, and last the potential.
struct Family {
    std::size_t count_offset, fields, softening_field;
    std::uint8_t type;
};

constexpr std::array<Family, 3> families{{{16, 12, 9, 0}, {20, 9, 7, 1}, {24, 11, 9, 4}}};

/// Checks the counts against each other and against the size of the file.
std::size_t header_size(const BinaryFile& file) {
    std::size_t count = 0;
    std::size_t bytes = 0;
    for (const Family& family : families) {
        const std::size_t members = file.value<std::uint32_t>(family.count_offset);
        count += members;
        bytes += members * family.fields * sizeof(float);
    }
    if (const auto stated = file.value<std::uint32_t>(8); stated != count) {
        file.fail(
            fmt::format("the Tipsy header counts {} bodies, but {} of gas, dark matter and stars",
                        stated, count));
    }
    for (const std::size_t size : {padded_header_size, bare_header_size}) {
        if (file.size() == size + bytes || file.size() == size + bytes + 1) {
            return size;
        }
    }
    file.fail(fmt::format("the {} bodies of the Tipsy header need {} bytes, but the file has {}",
                          count, padded_header_size + bytes, file.size()));
}

/// Bonsai keeps an integer id in place of the potential. Read as potentials, such bits would be
/// positive and below 10⁻¹⁹.
bool are_ids(std::vector<std::int64_t> bits) {
    if (bits.size() < 2 ||
        std::ranges::any_of(bits, [](std::int64_t each) { return each >= 1 << 29; })) {
        return false;
    }
    std::ranges::sort(bits);
    return std::ranges::adjacent_find(bits) == bits.end();
}

} // namespace

bool is_tipsy(const BinaryFile& file) {
    return file.holds(dimensions_offset, 3, std::endian::big) ||
           file.holds(dimensions_offset, 3, std::endian::little);
}

BodyFile read_tipsy(const std::filesystem::path& path) {
    BinaryFile file(path);
    file.set_order(file.holds(dimensions_offset, 3, std::endian::big) ? std::endian::big
                                                                      : std::endian::little);
    std::size_t offset = header_size(file);
    const std::size_t count = file.value<std::uint32_t>(8);
    check_count(path, count);

    BodyFile result;
    Bodies& bodies = result.bodies;
    bodies.time = file.value<double>(0);
    if (const auto cause = fault("the time", bodies.time, true)) {
        file.fail(*cause);
    }
    // A padded file that has lost its last four bytes has the size of one without padding.
    const std::string_view doubt = offset == bare_header_size ? "; is the file cut short?" : "";
    bodies.masses.reserve(count);
    bodies.positions.reserve(count);
    bodies.velocities.reserve(count);
    bodies.ids.reserve(count);
    bodies.types.reserve(count);
    std::array softening{Box::far, 0.0};
    for (const Family& family : families) {
        const std::size_t members = file.value<std::uint32_t>(family.count_offset);
        file.each_row<float>(offset, members, family.fields, [&](std::size_t, auto values) {
            bodies.masses.push_back(values[0]);
            bodies.positions.push_back({values[1], values[2], values[3]});
            bodies.velocities.push_back({values[4], values[5], values[6]});
            bodies.ids.push_back(std::bit_cast<std::uint32_t>(values.back()));
            bodies.types.push_back(family.type);
            const double length = values[family.softening_field];
            if (const auto cause = fault("eps", length, false)) {
                file.fail(fmt::format("row {}: {}{}", bodies.size(), *cause, doubt));
            }
            softening = {std::min(softening[0], length), std::max(softening[1], length)};
        });
        offset += members * family.fields * sizeof(float);
    }
    if (are_ids(bodies.ids)) {
        result.notices.emplace_back("the potentials are read as ids, as Bonsai writes them");
    } else {
        bodies.ids = std::vector<std::int64_t>();
    }
    if (count != 0) {
        result.softening = softening;
    }
    check_values(path, bodies, 0, count);
    return result;
}

} // namespace telar::io
