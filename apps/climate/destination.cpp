#include "destination.hpp"

#include <telar/io/projection.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

/// Refuses what cannot be an elevation, which a lapse would turn into a plausible value.
class Elevations final : public GridSource {
public:
    Elevations(std::unique_ptr<GridSource> raster, Path path)
        : raster_(std::move(raster)), path_(std::move(path)) {
        frame = raster_->frame;
    }

    void read(Range rows, void* cells, bool) const override {
        raster_->read(rows, cells, true);
        const std::span heights(static_cast<const double*>(cells), rows.size() * frame.x.cells);
        const auto bad = std::ranges::find_if(
            heights, [](double height) { return !std::isnan(height) && !is_elevation(height); });
        if (const auto at = static_cast<std::size_t>(bad - heights.begin()); bad != heights.end()) {
            io::fail_at(
                path_, 0,
                fmt::format("row {}, column {} (counted from 0) has {}, which is no elevation on "
                            "land in metres; if it marks a gap, give it with --missing",
                            rows.begin + at / frame.x.cells, at % frame.x.cells, *bad));
        }
    }

private:
    std::unique_ptr<GridSource> raster_;
    Path path_;
};

/// With a margin.
std::array<double, 4> extent_round(const climate::Network& network, bool degrees) {
    const auto [west, east] = std::ranges::minmax(degrees ? unwrapped(network.x) : network.x);
    const auto [south, north] = std::ranges::minmax(network.y);
    const double margin = 0.03 * std::max(east - west, north - south);
    const double pole = degrees ? 89.5 : INFINITY;
    return {west - margin, east + margin, std::max(south - margin, -pole),
            std::min(north + margin, pole)};
}

} // namespace

std::vector<Option> Destination::options() {
    std::vector<Option> all = grid_.options();
    all.insert(all.end(),
               {{"--dem", &dem_, "RASTER", "As --like, and its elevations serve --lapse"},
                {"--points", &points_, "FILE", "A table of positions, in place of a grid"},
                {"--epsg", &epsg_, "CODE",
                 "The targets' reference system; stations in degrees are projected onto it"}});
    return all;
}

void Destination::open_raster(const ClimateInput& input) {
    std::unique_ptr<io::RasterFile> raster = grid_.open_template();
    place = *raster;
    frame = raster->frame;
    raster->gaps.declared = numbers_among(input.given.missing);
    if (input.given.heights) {
        refuse_if(!place.value_unit.empty() && !io::spells(place.value_unit, io::Unit::metre),
                  dem_.string() + ": elevations must be in metres");
        mask = std::make_unique<Elevations>(std::move(raster), dem_);
    } else {
        mask = std::move(raster);
    }
}

void Destination::read_points(const ClimateInput& input) {
    Sheaf sheaf(points_);
    if (!sheaf.add_places(input.given.coordinates, false)) {
        sheaf.add_places({});
    }
    if (sheaf.has(station_names)) {
        sheaf.add(station_names, [&](std::string_view name) { names.emplace_back(name); });
    }
    const auto take_heights = input.given.heights ? add_heights(sheaf) : nullptr;
    sheaf.read();
    heights = take_heights ? take_heights() : heights;
    points = sheaf.take_places();
    place = {points.degrees, points.unit, "", ""};
    frame = {{points.x.size()}, {1}};
}

void Destination::match(ClimateInput& input, const std::string& source) {
    Records& records = input.records;
    climate::Network& network = records.network;
    const bool degrees = network.geographic || records.degrees;
    if (degrees && !place.geographic && io::is_on_the_globe(place.reference_system)) {
        project(network.x, network.y, place.reference_system);
        network.geographic = false;
        records.notices.emplace_back("note: the stations were projected onto the targets' map, and "
                                     "distances are measured there");
        return;
    }
    refuse_if(place.geographic && !degrees && input.metric.empty(),
              source + " is in degrees, and the stations have x and y; if those are degrees too, "
                       "give --metric sphere");
    refuse_if(degrees && !place.geographic && !place.coordinate_unit.empty() &&
                  !io::spells(place.coordinate_unit, io::Unit::degree),
              fmt::format(
                  "{} is in {}, and the stations in degrees; name its reference system with --epsg",
                  source, place.coordinate_unit));
    place.geographic = place.geographic || degrees;
    if (!place.geographic) {
        require_same_unit(records.coordinate_unit, place.coordinate_unit, source);
        place.coordinate_unit =
            place.coordinate_unit.empty() ? records.coordinate_unit : place.coordinate_unit;
    }
}

void Destination::open(ClimateInput& input) {
    refuse_if(!dem_.empty() && !grid_.like.empty(), "give --dem or --like, not both");
    grid_.like = dem_.empty() ? grid_.like : dem_;
    refuse_if(!is_grid() && grid_.given(), "give --points or a grid, not both");
    refuse_if(is_grid() && input.given.heights && dem_.empty(),
              "--lapse needs the elevations of the grid: give --dem");
    if (!is_grid()) {
        read_points(input);
    } else if (!grid_.like.empty()) {
        open_raster(input);
    }
    if (epsg_) {
        refuse_if(!place.reference_system.empty(),
                  "the raster has a reference system, so leave out --epsg");
        place.reference_system = io::system_of_code(*epsg_);
        const bool degrees = place.reference_system.starts_with("GEOG");
        refuse_if(place.geographic && !degrees, "the targets are in degrees, so leave out --epsg");
        place.geographic = degrees;
    }
    const Path& source = is_grid() ? grid_.like : points_;
    match(input, source.empty() ? "--epsg" : source.string());
    if (source.empty()) {
        frame = grid_.frame(extent_round(input.records.network, place.geographic));
    }
}

} // namespace telar::app
