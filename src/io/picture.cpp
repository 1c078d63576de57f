#include <telar/io/module.hpp>
#include <telar/io/output.hpp>
#include <telar/io/picture.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace telar::io {
namespace {

auto* map_drawer() {
    static const auto draw = reinterpret_cast<decltype(&telar_draw_map)>(
        module_function("cairo", "telar_draw_map", "drawing a picture"));
    return draw;
}

void check_map(const Map& map) {
    if (map.panels.empty() || map.panels.size() > map_panel_limit) {
        throw InputError(
            fmt::format("a map has 1 to {} panels, not {}", map_panel_limit, map.panels.size()));
    }
    for (const MapPanel& panel : map.panels) {
        if (panel.values.size() != map.x.size() || map.y.size() != map.x.size()) {
            throw InputError(fmt::format("panel {} has {} values for {} x and {} y", panel.title,
                                         panel.values.size(), map.x.size(), map.y.size()));
        }
    }
    const auto finite = [](double value) { return std::isfinite(value); };
    if (!std::ranges::all_of(map.x, finite) || !std::ranges::all_of(map.y, finite)) {
        throw InputError("the stations of a map must have finite positions");
    }
}

} // namespace

void write_map(const std::filesystem::path& png, const Map& map) {
    check_map(map);
    write_file(png, [&](std::ostream& stream) { map_drawer()(map, stream); });
}

void check_pictures() {
    map_drawer();
}

} // namespace telar::io
