#include "layout.hpp"

#include <fmt/format.h>

#include <numbers>

namespace telar::app {

using Kind = Quantities::Kind;

ScanLayout::ScanLayout(Quantities& table, const ScanReading& reading) : table_(table) {
    find_readings(reading.components);
    find_positions(reading.radius);
    for (std::size_t at = 0; at < own_axes_.size() && basis_ == System::own; ++at) {
        if (own_axes_[at] = table.value({{"uv"[at / 3], "xyz"[at % 3]}}, Kind::plain);
            !own_axes_[at]) {
            table.fail(0,
                       "Eu and Ev need the probe's axes, in the columns ux, uy, uz, vx, vy and vz");
        }
    }
}

/// Of the bases, the one with the most columns.
void ScanLayout::find_readings(const std::vector<std::string>& wanted) {
    const std::vector<std::pair<System, Quantities::Names>> bases{
        {System::spherical, {"Etheta", "Ephi", "Er"}},
        {System::cartesian, {"Ex", "Ey", "Ez"}},
        {System::cylindrical, {"Ephi", "Ez", "Erho"}},
        {System::own, {"Eu", "Ev"}},
        {System::spherical, {"Ftheta", "Fphi"}}};
    Quantities::Names chosen;
    for (const auto& [system, names] : bases) {
        std::vector<int> found;
        for (int axis = 0; std::cmp_less(axis, names.size()); ++axis) {
            const auto same = [&, &name = names[axis]](const std::string& other) {
                return io::folded(other, " _") == io::folded(name);
            };
            if ((wanted.empty() || std::ranges::any_of(wanted, same)) &&
                table_.has_reading(names[axis])) {
                found.push_back(axis);
            }
        }
        if (found.size() > axes.size()) {
            std::tie(axes, basis_, chosen) = std::tie(found, system, names);
        }
    }
    if (axes.size() < wanted.size()) {
        table_.fail(
            0, fmt::format("the file does not have the components {}, or they are not of one basis",
                           fmt::join(wanted, " and ")));
    }
    if (axes.empty()) {
        table_.fail(0, "no column holds a reading; name them as in Etheta_re and Etheta_im, or "
                       "Etheta_db and Etheta_deg, with Etheta, "
                       "Ephi, Er, Ex, Ey, Ez, Erho, Eu or Ev, or for a far field Ftheta and Fphi");
    }
    far = chosen[0] == "Ftheta";
    std::ranges::transform(axes, std::back_inserter(readings),
                           [&](int axis) { return table_.reading(chosen[axis]); });
}

void ScanLayout::find_positions(std::optional<double> radius) {
    theta_ = table_.column(theta_names, Kind::angle);
    phi_ = table_.column(phi_names, Kind::angle);
    if (far) {
        if (!theta_ || !phi_ || radius) {
            table_.fail(0, "Ftheta and Fphi are far fields: they need the columns theta and phi, "
                           "and no radius");
        }
        positions_ = System::spherical;
        radius_ = [](std::size_t) { return 1; };
        return;
    }
    const bool cartesian =
        table_.has_column(x_names) && table_.has_column(y_names) && table_.has_column(z_names);
    if (phi_ && !cartesian && (theta_ || table_.has_column(z_names))) {
        positions_ = theta_ ? System::spherical : System::cylindrical;
        xyz_[2] = theta_ ? Quantities::Value() : table_.column(z_names, Kind::length);
        radius_ = table_.value({"radius", "r", "rho"}, Kind::length);
        if (radius_.operator bool() == radius.has_value()) {
            table_.fail(0, radius ? "the file states its radius; leave --radius out"
                                  : "the scan's radius is missing; give --radius, a column "
                                    "radius_m, or a line '# radius_m = ...'");
        }
        radius_ =
            radius_ ? radius_ : [constant = radius.value_or(0)](std::size_t) { return constant; };
        return;
    }
    for (std::size_t axis = 0; const auto& names : {x_names, y_names, z_names}) {
        xyz_[axis] = table_.value(names, Kind::length);
        if (!xyz_[axis++]) {
            table_.fail(
                0, fmt::format("{0} is missing; give a column {0}_m, or a line '# {0}_m = ...'",
                               names[0]));
        }
    }
    if (radius) {
        table_.fail(0, "the file has x, y and z; leave --radius out");
    }
}

antenna::Pose ScanLayout::pose(std::size_t row) const {
    constexpr double radian = 180 / std::numbers::pi;
    Vector3 at{};
    if (positions_ == System::cartesian) {
        at = {xyz_[0](row), xyz_[1](row), xyz_[2](row)};
    } else if (radius_(row) <= 0) {
        table_.fail(table_.lines()[row], "the radius must be above zero");
    } else {
        at = antenna::spherical_pose(theta_ ? theta_(row) : 90, phi_(row), radius_(row)).position;
        at.z = theta_ ? at.z : xyz_[2](row);
    }
    if (basis_ == System::cartesian) {
        return {at};
    }
    if (basis_ == System::own) {
        const auto axis = [&](int first) {
            return Vector3{own_axes_[first](row), own_axes_[first + 1](row),
                           own_axes_[first + 2](row)};
        };
        const Vector3 u = 1 / length(axis(0)) * axis(0);
        const Vector3 v = axis(3) - dot(u, axis(3)) * u;
        if (!(length(v) > 0.9998 * length(axis(3)))) {
            table_.fail(table_.lines()[row],
                        "the probe's axes u and v must be at a right angle, within a degree");
        }
        return {at, u, 1 / length(v) * v};
    }
    const double phi = phi_ ? phi_(row) : radian * std::atan2(at.y, at.x);
    const antenna::Pose frame = antenna::spherical_pose(
        theta_ ? theta_(row) : radian * std::atan2(std::hypot(at.x, at.y), at.z), phi);
    return basis_ == System::spherical ? antenna::Pose{at, frame.u, frame.v}
                                       : antenna::Pose{at, frame.v, {0, 0, 1}};
}

} // namespace telar::app
