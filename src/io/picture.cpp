#include <telar/io/module.hpp>
#include <telar/io/output.hpp>
#include <telar/io/picture.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace telar::io {
namespace {

template <class Picture>
auto* drawer(const char* name) {
    return reinterpret_cast<void (*)(const Picture&, std::ostream&)>(
        module_function("cairo", name, "drawing a picture"));
}

template <class Picture>
void draw(const char* name, const std::filesystem::path& png, const Picture& picture) {
    write_file(png, [&](std::ostream& stream) { drawer<Picture>(name)(picture, stream); });
}

void check_map(const Map& map) {
    if (map.panels.empty() || map.panels.size() > map_panel_limit) {
        throw InputError(
            fmt::format("a map has 1 to {} panels, not {}", map_panel_limit, map.panels.size()));
    }
    const auto finite = [](double value) { return std::isfinite(value); };
    for (const MapPanel& panel : map.panels) {
        const std::vector<double>& x = panel.x.empty() ? map.x : panel.x;
        const std::vector<double>& y = panel.x.empty() ? map.y : panel.y;
        if (panel.values.size() != x.size() || y.size() != x.size()) {
            throw InputError(fmt::format("panel {} has {} values for {} x and {} y", panel.title,
                                         panel.values.size(), x.size(), y.size()));
        }
        if (!std::ranges::all_of(x, finite) || !std::ranges::all_of(y, finite)) {
            throw InputError("the stations of a map must have finite positions");
        }
    }
}

void check_curves(const std::vector<Curve>& curves) {
    for (const Curve& curve : curves) {
        if (curve.x.size() != curve.y.size()) {
            throw InputError(fmt::format("curve {} has {} x and {} y", curve.label, curve.x.size(),
                                         curve.y.size()));
        }
    }
}

} // namespace

void write_map(const std::filesystem::path& png, const Map& map) {
    check_map(map);
    draw("telar_draw_map", png, map);
}

void write_surface(const std::filesystem::path& png, const SurfaceLevels& picture) {
    const std::size_t triangles = picture.mesh ? picture.mesh->triangles.size() : 0;
    if (triangles == 0 || picture.levels.size() != triangles) {
        throw InputError(
            fmt::format("cannot draw {} levels on {} triangles", picture.levels.size(), triangles));
    }
    draw("telar_draw_surface", png, picture);
}

void write_polar(const std::filesystem::path& png, const PolarLevels& picture) {
    if (picture.panels.empty() || picture.panels.size() > map_panel_limit) {
        throw InputError(fmt::format("a polar picture has 1 to {} panels, not {}", map_panel_limit,
                                     picture.panels.size()));
    }
    draw("telar_draw_polar", png, picture);
}

void write_charts(const std::filesystem::path& png, const Charts& charts) {
    for (const CurvePanel& panel : charts.panels) {
        check_curves(panel.curves);
    }
    draw("telar_draw_charts", png, charts);
}

void write_snapshot(const std::filesystem::path& png, const Snapshot& snapshot) {
    if (!snapshot.bodies || snapshot.bodies->positions.size() != snapshot.bodies->size()) {
        throw InputError("a snapshot needs bodies, with a position for each mass");
    }
    if (snapshot.panels.size() > 2) {
        throw InputError(
            fmt::format("a snapshot has at most 2 panels, not {}", snapshot.panels.size()));
    }
    check_curves(snapshot.paths);
    for (const CurvePanel& panel : snapshot.panels) {
        check_curves(panel.curves);
    }
    draw("telar_draw_snapshot", png, snapshot);
}

void check_pictures() {
    drawer<Map>("telar_draw_map");
}

} // namespace telar::io
