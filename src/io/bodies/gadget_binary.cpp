#include <telar/io/bodies/formats.hpp>

#include <fmt/core.h>

namespace telar::io {
namespace {

constexpr std::uint32_t header_size = 256;
constexpr std::uint32_t label_size = 8;
constexpr std::size_t marker_size = 4;

/// Real files have a few dozen. The limit ends the walk through one that is padded with zeros.
constexpr std::size_t record_limit = 1000;

struct Layout {
    std::endian order;
    bool labelled; ///< Format 2.
};

std::optional<Layout> layout_of(const BinaryFile& file) {
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        if (file.holds(0, label_size, order) && file.bytes(marker_size, 4) == "HEAD") {
            return Layout{order, true};
        }
        // A Tipsy time may begin with the same four bytes.
        if (file.holds(0, header_size, order) &&
            (file.holds(marker_size + header_size, header_size, order) || !is_tipsy(file))) {
            return Layout{order, false};
        }
    }
    return std::nullopt;
}

struct Block {
    std::string label;
    std::size_t offset = 0, size = 0;
};

class Blocks {
public:
    explicit Blocks(const std::filesystem::path& path) : file_(path) {
        const auto layout = layout_of(file_);
        if (!layout) {
            file_.fail("this is not a Gadget file");
        }
        file_.set_order(layout->order);
        constexpr std::array<std::string_view, 5> standard{"HEAD", "POS", "VEL", "ID", "MASS"};
        for (std::size_t at = 0; at + 1 < file_.size() && blocks_.size() < record_limit;) {
            std::string label(blocks_.size() < standard.size() ? standard[blocks_.size()] : "");
            if (layout->labelled) {
                label = trim(file_.bytes(next_record(at).offset, 4));
            }
            blocks_.push_back(next_record(at));
            blocks_.back().label = label;
        }
    }

    const BinaryFile& file() const { return file_; }

    const Block& find(std::string_view label) const {
        const auto found = std::ranges::find(blocks_, label, &Block::label);
        if (found == blocks_.end()) {
            file_.fail(fmt::format("there is no {} block; the file may be cut short", label));
        }
        return *found;
    }

    /// Whether the block holds its `count` numbers in 8 bytes each, and not in 4.
    bool is_wide(std::string_view label, std::size_t count) const {
        const std::size_t size = find(label).size;
        if (size != 4 * count && size != 8 * count) {
            file_.fail(
                fmt::format("the {} block has {} bytes, but the header's counts need {} or {}",
                            label, size, 4 * count, 8 * count));
        }
        return size == 8 * count;
    }

    template <class Narrow, class Wide>
    void each_row(std::string_view label, std::size_t rows, std::size_t width,
                  const auto& take) const {
        if (rows == 0) {
            return;
        }
        if (is_wide(label, rows * width)) {
            file_.each_row<Wide>(find(label).offset, rows, width, take);
        } else {
            file_.each_row<Narrow>(find(label).offset, rows, width, take);
        }
    }

private:
    /// The byte counts before and after a record wrap round at 4 GiB.
    Block next_record(std::size_t& at) const {
        const auto marker = file_.value<std::uint32_t>(at);
        const std::size_t offset = at + marker_size;
        for (std::size_t size = marker; offset + size + marker_size <= file_.size();
             size += std::size_t{1} << 32) {
            if (file_.value<std::uint32_t>(offset + size) == marker) {
                at = offset + size + marker_size;
                return {"", offset, size};
            }
        }
        file_.fail(
            fmt::format("the Gadget record of {} bytes at byte {} has no end; the file, of {} "
                        "bytes, is cut short or damaged",
                        marker, at, file_.size()));
    }

    BinaryFile file_;
    std::vector<Block> blocks_;
};

std::size_t listed_masses(const GadgetHeader& header) {
    std::size_t count = 0;
    for (std::size_t type = 0; type < gadget_types; ++type) {
        count += header.masses[type] == 0 ? header.counts[type] : 0;
    }
    return count;
}

} // namespace

bool is_gadget_binary(const BinaryFile& file) {
    return layout_of(file).has_value();
}

void inspect_gadget_binary(const std::filesystem::path& path, GadgetHeader& header) {
    const Blocks blocks(path);
    const BinaryFile& file = blocks.file();
    const Block& head = blocks.find("HEAD");
    if (head.size != header_size) {
        file.fail(fmt::format("the Gadget header has {} bytes, not {}", head.size, header_size));
    }
    for (std::size_t type = 0; type < gadget_types; ++type) {
        header.counts[type] = file.value<std::uint32_t>(head.offset + 4 * type);
        header.masses[type] = file.value<double>(head.offset + 24 + 8 * type);
        header.totals[type] = file.value<std::uint32_t>(head.offset + 96 + 4 * type);
    }
    header.time = file.value<double>(head.offset + 72);
    header.redshift = file.value<double>(head.offset + 80);
    header.files = file.value<std::int32_t>(head.offset + 124);
    header.box_size = file.value<double>(head.offset + 128);
    header.omega_matter = file.value<double>(head.offset + 136);

    const std::size_t count = header.count();
    header.velocities = header.ids = count;
    for (const auto& [label, numbers] : {std::pair{"POS", 3 * count},
                                         {"VEL", 3 * count},
                                         {"ID", count},
                                         {"MASS", listed_masses(header)}}) {
        if (numbers != 0) {
            blocks.is_wide(label, numbers);
        }
    }
}

void read_gadget_binary(const std::filesystem::path& path, const GadgetHeader& header,
                        Bodies& bodies, std::size_t first) {
    const Blocks blocks(path);
    const auto read_vectors = [&](std::string_view label, std::vector<Point>& vectors) {
        blocks.each_row<float, double>(label, header.count(), 3, [&](std::size_t row, auto values) {
            vectors[first + row] = {values[0], values[1], values[2]};
        });
    };
    read_vectors("POS", bodies.positions);
    read_vectors("VEL", bodies.velocities);
    blocks.each_row<std::uint32_t, std::int64_t>(
        "ID", header.count(), 1,
        [&](std::size_t row, auto values) { bodies.ids[first + row] = values[0]; });
    std::size_t body = first;
    blocks.each_row<float, double>("MASS", listed_masses(header), 1, [&](std::size_t, auto values) {
        while (header.masses[bodies.types[body]] != 0) {
            ++body;
        }
        bodies.masses[body++] = values[0];
    });
}

} // namespace telar::io
