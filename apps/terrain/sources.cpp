#include "sources.hpp"

#include "../common/maps.hpp"

#include <fmt/format.h>

#include <fstream>
#include <iomanip>

namespace telar::app {

std::vector<Option> SurfaceInput::options() {
    return {
        {"--data,file", &path_, "FILE", "A raster, or points in .csv, .xyz, .tsv, .txt or .dat"},
        {"--value", &value_, "COLUMN",
         "The points' column to fit (default: z, elevation, value, or the only other one)"},
        coordinates_option(coordinates_),
        {"--band", &band_, "N", "The raster's band, from 1"},
        {"--weights", &weight_, "COLUMN|RASTER", "The weight of each value"},
        {"--no-data", &marks_, "VALUE,...", "More values that mark a gap"}};
}

bool SurfaceInput::is_table() const {
    const std::string extension = io::folded(path_.extension().string());
    if (!std::filesystem::is_regular_file(path_)) {
        return std::filesystem::exists(path_);
    }
    std::string first;
    std::ifstream(path_) >> std::setw(8) >> first;
    return std::ranges::count(std::array{".csv", ".xyz", ".tsv", ".txt", ".dat"}, extension) > 0 &&
           io::folded(first) != "ncols";
}

std::vector<Path> SurfaceInput::files() const {
    refuse_if(path_.empty(), "name a file that holds a raster or points");
    return {path_, is_table() ? "" : weight_};
}

void SurfaceInput::read() {
    if (is_table()) {
        refuse_if(band_.has_value(), "--band is for rasters");
        read_table();
        return;
    }
    refuse_if(!value_.empty() || !coordinates_.empty(),
              "--value and --coordinates are for tables of points");
    std::unique_ptr<io::RasterFile> file = io::open_raster(path_, std::max(0, band_.value_or(1)));
    refuse_if(file->bands > 1 && !band_,
              fmt::format("{} has {} bands; choose one with --band", path_.string(), file->bands));
    provenance = {*file, "z", file->frame};
    file->gaps.declared = numbers_among(marks_);
    grid = std::move(file);
    if (!weight_.empty()) {
        grid_weights = io::open_raster(weight_);
        require_same_cells(grid->frame, grid_weights->frame, weight_);
    }
}

void SurfaceInput::read_table() {
    Sheaf sheaf(path_, marks_);
    const bool named = sheaf.add_places(coordinates_, false);
    if (!named) {
        sheaf.add_places(coordinates_);
    }
    std::vector<std::string> names{"z", "value"};
    names.insert(names.begin() + 1, height_names.begin(), height_names.end());
    const std::size_t weight = weight_.empty() ? 0 : sheaf.add({weight_});
    if (named && value_.empty() && !sheaf.has(names)) {
        names = sheaf.others();
        refuse_if(names.size() != 1,
                  fmt::format("{}: say with --value which column to fit{}{}", path_.string(),
                              names.empty() ? "" : ": ", fmt::join(names, ", ")));
    }
    const std::size_t value = sheaf.add(value_.empty() ? names : std::vector{value_});
    sheaf.read(!named && value_.empty() && weight_.empty() && coordinates_.empty());
    provenance.name = named ? sheaf.name(value) : "z";
    sheaf.gaps.screen(std::span(sheaf.table.columns[value]));
    warning_ = sheaf.gaps.warning("--no-data");
    sheaf.require(
        value, [](double z) { return std::isnan(z) || std::abs(z) <= terrain::largest_value; },
        "is too large; if it marks a gap, give it with --no-data");
    if (!weight_.empty()) {
        sheaf.require(
            weight,
            [](double w) { return std::isnan(w) || (w >= 0 && w <= terrain::largest_value); },
            "is no weight: those are 0 to 1e30");
        weights_ = std::move(sheaf.table.columns[weight]);
    }
    places = sheaf.take_places();
    x_ = places.degrees ? unwrapped(places.x) : places.x;
    z_ = std::move(sheaf.table.columns[value]);
    static_cast<io::Georeference&>(provenance) = {places.degrees, places.unit,
                                                  sheaf.table.units[value], ""};
}

} // namespace telar::app
