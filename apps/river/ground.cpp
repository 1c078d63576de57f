#include "ground.hpp"

#include "units.hpp"

namespace telar::app {

std::vector<Option> Ground::options() {
    return {
        {"--runoff-coefficient", &given_[coefficient].text, "C|RASTER",
         "The share of the rain that runs off (default: 1)"},
        {"--curve-number", &given_[curve_number].text, "CN|RASTER", "Losses by the curve number"},
        {"--manning", &given_[manning].text, "N|RASTER", "Roughness (default: 0.05)"},
        {"--width", &given_[width].text, "M|RASTER",
         "The wetted perimeter (default: the cell's width)"},
        {"--channel-area", &channel_area_, "KM2", "Cells that drain so much are channels"},
        {"--channel-manning", &given_[channel_manning].text, "N|RASTER", "Their roughness"},
        {"--channel-width", &given_[channel_width].text, "M|RASTER", "Their wetted perimeter"},
        {"--least-slope", &least_slope_, "SLOPE", "Of flats and outlets (default: 0.001)"}};
}

std::vector<Path> Ground::files() const {
    std::vector<Path> paths(count);
    std::ranges::transform(given_, paths.begin(),
                           [](const Given& given) { return unless_number(given.text); });
    return paths;
}

void Ground::read(const Basin& basin) {
    const bool channels =
        !given_[channel_manning].text.empty() || !given_[channel_width].text.empty();
    refuse_if(channels != (channel_area_.value_or(-1) >= 0),
              "--channel-area, of 0 or more, goes with --channel-manning or --channel-width");
    for (Given& given : given_) {
        if (const auto number = io::parse_number(given.text)) {
            given.constant = *number;
        } else if (!given.text.empty()) {
            const auto raster = basin.open_beside(given.text);
            given.cells.resize(basin.cells());
            raster->read({0, raster->frame.y.cells}, given.cells.data(), true);
            raster->require_declared_gaps();
        }
    }
}

river::Land Ground::land(const Basin& basin, const river::Amounts& areas) {
    if (channel_area_) {
        const double least = 1e6 * *channel_area_ * (1 - 1e-12);
        const Buffer<std::int64_t> amounts = basin.grid->gather(areas.plane);
        for (const auto& [slope, channel] :
             {std::pair{manning, channel_manning}, {width, channel_width}}) {
            const river::Field own = given_[channel].field();
            std::vector<double>& cells = given_[slope].cells;
            if (!given_[channel].text.empty()) {
                cells.resize(amounts.size(), given_[slope].constant);
                Crew(basin.grid->runtime).each(cells.size(), [&](std::size_t cell) {
                    cells[cell] = areas.value(amounts[cell]) >= least ? own[cell] : cells[cell];
                });
            }
        }
    }
    return {given_[manning].field(), given_[width].field(), given_[coefficient].field(),
            given_[curve_number].field(), least_slope_};
}

} // namespace telar::app
