#pragma once

#include "basin.hpp"

#include <telar/tasks/river/routing.hpp>

namespace telar::app {

/// The roughness and the losses of the land, each a number or a raster.
class Ground {
public:
    std::vector<Option> options();
    std::vector<Path> files() const;
    void read(const Basin& basin);
    /// It lasts as long as this. `areas` tell the channels from the slopes.
    river::Land land(const Basin& basin, const river::Amounts& areas);

private:
    enum Name : std::uint8_t {
        manning,
        width,
        coefficient,
        curve_number,
        channel_manning,
        channel_width,
        count
    };
    struct Given {
        std::string text;
        double constant = 0;
        std::vector<double> cells{};

        river::Field field() const { return {constant, cells}; }
    };

    std::array<Given, count> given_{{{"0.05"}, {"0"}, {"1"}, {"100"}, {""}, {""}}};
    double least_slope_ = river::Land().least_slope;
    std::optional<double> channel_area_;
};

} // namespace telar::app
