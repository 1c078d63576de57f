#pragma once

#include "basin.hpp"
#include "series.hpp"

#include <telar/tasks/river/rain.hpp>

namespace telar::app {

/// The rain of a run: one number, a series, or rasters.
class Storm {
public:
    std::vector<Option> options();
    std::vector<Path> files() const;
    /// The basin must outlive the rain.
    river::Rain read(const Basin& basin);

    Origin origin;

private:
    /// Metres for a value of 1, in an interval of so many seconds.
    std::function<double(double)> depth_by(const std::string& stated,
                                           const std::string& what) const;
    river::Rain from_table(const Basin& basin);
    river::Rain from_rasters(const Basin& basin) const;
    double interval() const;
    bool fills_gaps() const { return pick("--rain-gaps", gaps_, {"refuse", "zero"}) == 1; }

    Repeated sources_;
    std::string interval_, unit_, column_, stamps_, gaps_, start_;
};

} // namespace telar::app
