#pragma once

#include <telar/geometry/bodies.hpp>
#include <telar/geometry/mesh.hpp>

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace telar::io {

inline constexpr std::size_t map_panel_limit = 10;

struct MapPanel {
    std::string title, unit;
    std::vector<double> values; ///< One for each station; those not finite are drawn grey.
    /// A panel may have points of its own in place of the stations, as a section does.
    std::vector<double> x{}, y{};
    std::string x_name = "Easting", y_name = "Northing";
    std::vector<double> scale{}; ///< The values that the colours span, if not the panel's own.
    std::vector<bool> marked{};  ///< The stations that lines pass through.
};

struct Map {
    std::string title;
    std::vector<double> x, y; ///< Easting and northing of the stations, in any order.
    std::vector<MapPanel> panels;
    std::string unit = "m"; ///< Of the positions; it may be empty.
};

/// Draws a full regular grid as cells, stations on one line as profiles, and others as dots.
void write_map(const std::filesystem::path& png, const Map& map);

struct SurfaceLevels {
    std::string title, unit;
    const Mesh* mesh = nullptr; ///< Closed, outward and in metres.
    std::vector<double> levels; ///< In dB, for each triangle; NaN is drawn grey.
};

/// Draws three shaded views that together show every side.
void write_surface(const std::filesystem::path& png, const SurfaceLevels& picture);

struct PolarPanel {
    std::string right, up;      ///< The axes at 0° and at 90°.
    std::vector<double> levels; ///< In dB, at equal steps round the circle from 0°.
};

struct PolarLevels {
    std::string title, unit;
    std::vector<PolarPanel> panels;
};

/// Draws the panels side by side, on one scale.
void write_polar(const std::filesystem::path& png, const PolarLevels& picture);

struct Curve {
    std::string label;
    std::vector<double> x, y;
};

struct CurvePanel {
    std::string title, x_label, y_label;
    bool logarithmic = false; ///< In y. Values that are not positive are then left out.
    std::vector<Curve> curves{};
};

struct Charts {
    std::string title;
    std::vector<CurvePanel> panels{};
};

/// Draws the panels one below the other.
void write_charts(const std::filesystem::path& png, const Charts& charts);

struct Snapshot {
    std::string title;
    const Bodies* bodies = nullptr;
    std::vector<Curve> paths{};       ///< Trails in the x-y plane, each ending at its body.
    std::vector<CurvePanel> panels{}; ///< At most two.
};

/// Draws many bodies as a surface density and few as dots, with the panels beside them.
void write_snapshot(const std::filesystem::path& png, const Snapshot& snapshot);

/// Throws Error if the Cairo module cannot be loaded.
void check_pictures();

} // namespace telar::io
