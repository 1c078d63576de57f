#include <telar/io/bodies/checks.hpp>
#include <telar/io/bodies/gadget.hpp>
#include <telar/io/text.hpp>

#include <fmt/format.h>

namespace telar::io {
namespace {

namespace fs = std::filesystem;

struct Part {
    fs::path path;
    GadgetHeader header;
};

bool is_numbered(const fs::path& name) {
    const std::string extension = name.extension().string();
    return extension.size() > 1 &&
           extension.find_first_not_of("0123456789", 1) == std::string::npos;
}

/// A set is NAME.0, NAME.1, … or NAME.0.hdf5, NAME.1.hdf5, …
fs::path member(const Part& given, std::int64_t index) {
    const fs::path& path = given.path;
    const bool bare = is_numbered(path);
    if (!bare && !is_numbered(path.stem())) {
        fail_at(path, 0,
                fmt::format("this is one of a set of {} files, but is not named NAME.0 or "
                            "NAME.0.hdf5, so the others cannot be found",
                            given.header.files));
    }
    return path.parent_path() / fmt::format("{}.{}{}", (bare ? path : path.stem()).stem().string(),
                                            index, bare ? "" : path.extension().string());
}

std::vector<Part> find_parts(const fs::path& path, const GadgetFormat& format) {
    Part given{path, {}};
    format.inspect(path, given.header);
    const GadgetHeader& header = given.header;
    if (header.files <= 1 || std::ranges::equal(header.counts, header.totals)) {
        return {given};
    }
    std::vector<Part> parts;
    for (std::int64_t index = 0; index < header.files; ++index) {
        Part& part = parts.emplace_back(Part{member(given, index), {}});
        if (std::error_code absent; !fs::is_regular_file(part.path, absent)) {
            fail_at(path, 0,
                    fmt::format("{} is missing from this set of {} files", part.path.string(),
                                header.files));
        }
        format.inspect(part.path, part.header);
        if (part.header.files != header.files || part.header.time != header.time) {
            fail_at(
                part.path, 0,
                fmt::format("its time or number of files differs from that of {}", path.string()));
        }
    }
    return parts;
}

/// The header that the set would have as one file.
GadgetHeader joined(const std::vector<Part>& parts) {
    GadgetHeader whole = parts.front().header;
    for (const Part& part : std::span(parts).subspan(1)) {
        for (std::size_t type = 0; type < gadget_types; ++type) {
            whole.counts[type] += part.header.counts[type];
        }
        whole.velocities += part.header.velocities;
        whole.ids += part.header.ids;
    }
    return whole;
}

void check_header(const fs::path& path, const GadgetHeader& whole) {
    check_count(path, whole.count());
    if (const auto cause = fault("the time", whole.time, true)) {
        fail_at(path, 0, *cause);
    }
    for (const auto& [name, count] :
         {std::pair{"velocities", whole.velocities}, {"ids", whole.ids}}) {
        if (count != 0 && count != whole.count()) {
            fail_at(path, 0,
                    fmt::format("only {} of {} bodies have {}", count, whole.count(), name));
        }
    }
}

} // namespace

fs::path first_of_set(const fs::path& name) {
    std::error_code absent;
    for (const char* suffix : {"", ".0", ".0.hdf5"}) {
        if (fs::path path = name.string() + suffix; fs::exists(path, absent)) {
            return path;
        }
    }
    return name;
}

BodyFile read_gadget(const fs::path& path, const GadgetFormat& format) {
    const std::vector<Part> parts = find_parts(path, format);
    const GadgetHeader whole = joined(parts);
    check_header(path, whole);

    BodyFile file;
    // Programs that make initial conditions often leave the totals at zero.
    if (whole.totals != decltype(whole.totals){} &&
        !std::ranges::equal(whole.counts, whole.totals)) {
        const std::string mismatch =
            fmt::format("the header's totals by type are {}, but there are {}",
                        fmt::join(whole.totals, " "), fmt::join(whole.counts, " "));
        if (parts.size() > 1) {
            fail_at(path, 0, mismatch);
        }
        file.notices.push_back(mismatch);
    }
    if (parts.size() > 1) {
        file.notices.push_back(fmt::format("all {} files of the set are read", parts.size()));
    }
    file.cosmological =
        whole.comoving || whole.box_size > 0 || (whole.omega_matter > 0 && whole.redshift > 0);

    if (whole.softening != 0) {
        file.softening = {whole.softening, whole.softening};
    }

    Bodies& bodies = file.bodies;
    bodies.time = whole.time;
    bodies.masses.reserve(whole.count());
    bodies.types.reserve(whole.count());
    bodies.positions.resize(whole.count());
    bodies.velocities.resize(whole.velocities);
    bodies.ids.resize(whole.ids);
    for (const auto& [name, header] : parts) {
        const std::size_t first = bodies.size();
        for (std::size_t type = 0; type < gadget_types; ++type) {
            bodies.masses.insert(bodies.masses.end(), header.counts[type], header.masses[type]);
            bodies.types.insert(bodies.types.end(), header.counts[type],
                                static_cast<std::uint8_t>(type));
        }
        format.read(name, header, bodies, first);
        check_values(name, bodies, first, header.count());
    }
    return file;
}

} // namespace telar::io
