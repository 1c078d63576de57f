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

    /// How it was read. `fallen` is its mean depth within the run.
    std::string describe(const river::Rain& rain, double fallen) const;

    Origin origin;

private:
    enum class Gaps : std::uint8_t { refuse, zero, span };
    /// Metres for a value of 1, in an interval of so many seconds.
    using Depth = std::function<double(double)>;

    Depth depth_by(const std::string& stated, const std::string& what) const;
    river::Rain from_table(const Basin& basin);
    /// `times` has one more than the rows. A row lasts at most about the `usual` time, at one of
    /// its `ends`.
    river::Rain spread(const SeriesFile& file, std::span<const double> times,
                       std::span<const double> values, const Depth& depth, double usual,
                       bool ends) const;
    river::Rain from_rasters(const Basin& basin) const;
    double interval() const;
    Gaps gaps() const {
        return static_cast<Gaps>(pick("--rain-gaps", gaps_, {"refuse", "zero", "span"}));
    }

    Repeated sources_;
    std::string interval_, unit_, column_, stamps_, gaps_, start_, source_;
};

} // namespace telar::app
