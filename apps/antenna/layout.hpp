#pragma once

#include "quantities.hpp"
#include "scan_file.hpp"

namespace telar::app {

inline const Quantities::Names theta_names{"theta"}, phi_names{"phi"}, x_names{"x"}, y_names{"y"},
    z_names{"z"};

/// Where a scan table's rows were taken, and along which axes they were read. It asks the table for
/// its columns, and answers once the table is read.
class ScanLayout {
public:
    ScanLayout(Quantities& table, const ScanReading& reading);

    antenna::Pose pose(std::size_t row) const;

    std::vector<int> axes;
    std::vector<Quantities::Reading> readings; ///< For each of those.
    bool far = false;

private:
    enum class System { spherical, cylindrical, cartesian, own };

    void find_readings(const std::vector<std::string>& wanted);
    void find_positions(std::optional<double> radius);

    Quantities& table_;
    System positions_ = System::cartesian, basis_ = System::cartesian;
    Quantities::Value theta_, phi_, radius_;
    std::array<Quantities::Value, 3> xyz_;
    std::array<Quantities::Value, 6> own_axes_;
};

} // namespace telar::app
