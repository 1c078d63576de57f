#include <telar/io/hierarchy.hpp>
#include <telar/io/hierarchy/boxes.hpp>
#include <telar/io/output.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/format.h>

#include <fstream>

namespace telar::io {
namespace {

namespace fs = std::filesystem;
using amr::Cuboid, amr::Int3;

constexpr std::string_view magic = "HyperCLaw-V1.1";

std::string spelt(const Cuboid& box, int dimensions) {
    const Int3 last{box.high[0] - 1, box.high[1] - 1, box.high[2] - 1};
    const auto list = [&](const Int3& all) {
        return fmt::format("{}", fmt::join(std::span(all).first(dimensions), ","));
    };
    return fmt::format("(({}) ({}) ({}))", list(box.low), list(last), list({}));
}

void write_text(const fs::path& path, const std::string& text) {
    write_file(path, [&](std::ostream& stream) { stream << text; });
}

void write_level(const fs::path& folder, const amr::Hierarchy& hierarchy, int level,
                 const std::vector<Cuboid>& boxes) {
    const std::size_t count = hierarchy.all_names().size();
    const int dimensions = hierarchy.domain.dimensions;
    std::string list;
    std::string places;
    std::array<std::string, 2> bounds;
    fs::create_directories(folder);
    write_file(folder / "Cell_D_00000", [&](std::ostream& stream) {
        std::size_t offset = 0;
        for (const Cuboid& box : boxes) {
            const std::vector<double> values = box_values(hierarchy, level, box);
            const std::string head =
                fmt::format("FAB ((8, (64 11 52 0 1 12 0 1023)),(8, (8 7 6 5 4 3 2 1))){} {}\n",
                            spelt(box, dimensions), count);
            stream << head
                   << std::string_view(reinterpret_cast<const char*>(values.data()),
                                       8 * values.size());
            list += spelt(box, dimensions) + "\n";
            places += fmt::format("FabOnDisk: Cell_D_00000 {}\n", offset);
            offset += head.size() + 8 * values.size();
            for (std::size_t field = 0; field < count; ++field) {
                const auto [least, most] = std::ranges::minmax(
                    std::span(values).subspan(field * box.cells(), box.cells()));
                bounds[0] += fmt::format("{},{}", least, field + 1 == count ? "\n" : "");
                bounds[1] += fmt::format("{},{}", most, field + 1 == count ? "\n" : "");
            }
        }
    });
    write_text(folder / "Cell_H",
               fmt::format("1\n1\n{0}\n0\n({1} 0\n{2})\n{1}\n{3}\n{1},{0}\n{4}\n{1},{0}\n{5}\n",
                           count, boxes.size(), list, places, bounds[0], bounds[1]));
}

std::string preamble(const amr::Hierarchy& hierarchy) {
    const amr::Domain& domain = hierarchy.domain;
    const auto line = [&](const Point& point) {
        return fmt::format("{}\n", fmt::join(std::span(point).first(domain.dimensions), " "));
    };
    std::string ratios;
    std::string domains;
    std::string steps;
    std::string spacings;
    for (int level = 0; level < std::ssize(hierarchy.levels); ++level) {
        ratios += level > 0 ? "2 " : "";
        domains += spelt({{},
                          {domain.cells_along(0, level), domain.cells_along(1, level),
                           domain.cells_along(2, level)}},
                         domain.dimensions) +
                   " ";
        steps += fmt::format("{} ", hierarchy.progress.steps << level);
        spacings +=
            line({domain.spacing(0, level), domain.spacing(1, level), domain.spacing(2, level)});
    }
    const std::vector<std::string> names = hierarchy.all_names();
    return fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}{}{}\n{}\n{}\n{}0\n0\n", magic, names.size(),
                       fmt::join(names, "\n"), domain.dimensions, hierarchy.progress.time,
                       hierarchy.levels.size() - 1, line(domain.low), line(domain.high), ratios,
                       domains, steps, spacings);
}

} // namespace

void check_plotfile(const fs::path& folder) {
    std::string first;
    std::getline(std::ifstream(folder / "Header"), first);
    const bool begun = fs::exists(folder / "Level_0");
    if (fs::exists(folder) && first != magic && !begun &&
        (!fs::is_directory(folder) || !fs::is_empty(folder))) {
        throw InputError(folder.string() +
                         ": this is there already, and is no plotfile; name another");
    }
}

void write_plotfile(const fs::path& folder, const amr::Hierarchy& hierarchy) {
    const amr::Domain& domain = hierarchy.domain;
    if (domain.sphere) {
        throw InputError("a plotfile holds a box; write the sphere as .vtu");
    }
    check_plotfile(folder);
    // Until it has a header again, no reader takes old and new levels for one solution.
    fs::remove(folder / "Header");
    std::string header = preamble(hierarchy);
    for (int level = 0; level < std::ssize(hierarchy.levels); ++level) {
        const std::vector<Cuboid> boxes = merged_boxes(hierarchy, level);
        write_level(folder / fmt::format("Level_{}", level), hierarchy, level, boxes);
        header += fmt::format("{} {} {}\n{}\n", level, boxes.size(), hierarchy.progress.time,
                              hierarchy.progress.steps << level);
        for (const Cuboid& box : boxes) {
            for (int axis = 0; axis < domain.dimensions; ++axis) {
                header += fmt::format(
                    "{} {}\n", domain.low[axis] + box.low[axis] * domain.spacing(axis, level),
                    domain.low[axis] + box.high[axis] * domain.spacing(axis, level));
            }
        }
        header += fmt::format("Level_{}/Cell\n", level);
    }
    std::string periodic = "Prob.lo_bc ="; // where yt looks for it
    for (const auto& ends : std::span(domain.boundaries).first(domain.dimensions)) {
        periodic += ends[0] == amr::Boundary::periodic ? " 1" : " 0";
    }
    write_text(folder / "job_info", periodic + "\n");
    write_text(folder / "Header", header);
}

} // namespace telar::io
