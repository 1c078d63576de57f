#include "layout.hpp"

#include <telar/io/grasp.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/format.h>

#include <regex>

namespace telar::app {
namespace {

using antenna::Phasor;
using antenna::Pose;
using antenna::Scan;
using Kind = Quantities::Kind;
using Path = std::filesystem::path;
using Weights = ScanReading::Weights;

bool same_frequency(double a, double b) {
    return std::abs(a - b) <= 1e-7 * b;
}

auto numbers_of(const Pose& pose) {
    return std::bit_cast<std::array<double, 9>>(pose);
}

std::optional<TimeSign> stated_sign(const Quantities& table) {
    const std::string stated =
        table.text({"time_convention", "time_dependence", "time_sign", "convention"});
    const std::string text = std::regex_replace(io::folded(stated, " *{}^"), std::regex("−"), "-");
    if (text.empty() || text == "plus" || text == "minus") {
        return text.empty() ? std::nullopt : std::optional(parse_time_sign(text));
    }
    // The signs before the imaginary unit and before ωt, as in exp(-jwt) or exp(i(kr-wt)).
    static const std::regex exponent(R"((-?)[ij]\(?(?:[-+]?k[a-z])?([-+]?)(?:w|ω|omega)t)");
    const std::vector<std::smatch> found(std::sregex_iterator(text.begin(), text.end(), exponent),
                                         {});
    if (found.size() != 1) {
        table.fail(0, "the time convention is " + io::excerpt(stated) +
                          "; write exp(+jwt) or exp(-iwt)");
    }
    return (found[0][1] == "-") == (found[0][2] == "-") ? TimeSign::plus : TimeSign::minus;
}

/// The rows of one frequency and illumination.
struct Group {
    std::vector<Pose> poses;
    std::vector<std::size_t> rows;

    void sort() {
        std::vector<std::pair<std::array<double, 9>, std::size_t>> keys(rows.size());
        std::ranges::transform(poses, rows, keys.begin(), [](const Pose& pose, std::size_t row) {
            return std::pair(numbers_of(pose), row);
        });
        std::ranges::sort(keys);
        for (std::size_t at = 0; const auto& [numbers, row] : keys) {
            poses[at] = std::bit_cast<Pose>(numbers);
            rows[at++] = row;
        }
    }
};

class TableReader {
public:
    TableReader(const Path& path, const ScanReading& reading)
        : reading_(reading),
          table_(path,
                 {{theta_names, phi_names},
                  {phi_names, z_names},
                  {x_names, y_names},
                  {y_names, z_names},
                  {x_names, z_names}},
                 "of a position: theta and phi, or phi and z, or x, y and z", reading.scale) {}

    ScanFile read() {
        const std::optional<TimeSign> stated = stated_sign(table_);
        if (stated && reading_.sign && stated != reading_.sign) {
            table_.fail(0, "the file states the other time convention; correct it there, or leave "
                           "--time-sign out");
        }
        file_.sign_stated = stated || reading_.sign;
        file_.sign = stated.value_or(reading_.sign.value_or(reading_.assumed));
        file_.arrival_theta = table_.constants({"arrival_theta"}, Kind::angle);
        file_.arrival_phi = table_.constants({"arrival_phi"}, Kind::angle);
        file_.polarisation =
            io::folded(table_.text({"incident_polarisation", "incident_polarization"}));
        auto groups = group_rows();
        for (auto& [key, group] : groups) {
            if (reading_.ordered || groups.begin()->first.second != groups.rbegin()->first.second) {
                group.sort();
            }
            add(key.first, key.second, std::exchange(group, {}));
        }
        for (const double wanted : reading_.frequencies) {
            if (std::ranges::none_of(file_.scans, [&](const Scan& scan) {
                    return same_frequency(scan.frequency, wanted);
                })) {
                table_.fail(0,
                            fmt::format("the file has no rows at {:g} Hz; its first is at {:g} Hz",
                                        wanted, frequency_(0)));
            }
        }
        return std::move(file_);
    }

private:
    std::map<std::pair<double, double>, Group> group_rows() {
        if (!frequency_ && reading_.frequencies.size() != 1) {
            table_.fail(0, "the frequency is missing; give one --frequency, a column frequency_hz, "
                           "or a line '# frequency_hz = ...'");
        }
        frequency_ = frequency_ ? frequency_ : [&](std::size_t) { return reading_.frequencies[0]; };
        const std::vector<std::size_t> rows = table_.read(reading_.drop_nan);
        file_.dropped = table_.lines().size() - rows.size();
        std::map<std::pair<double, double>, Group> groups;
        for (const std::size_t row : rows) {
            const double frequency = frequency_(row);
            if (frequency <= 0 || (weight_ && weight_(row) < 0) || (sigma_ && sigma_(row) <= 0)) {
                table_.fail(
                    table_.lines()[row],
                    "a frequency and a sigma must be above zero, and a weight not below it");
            }
            const auto picked = [&](double wanted) { return same_frequency(frequency, wanted); };
            if (reading_.frequencies.empty() || std::ranges::any_of(reading_.frequencies, picked)) {
                Group& group = groups[{frequency, incidence_ ? incidence_(row) : 0}];
                group.poses.push_back(layout_.pose(row));
                group.rows.push_back(row);
            }
        }
        return groups;
    }

    void add(double frequency, double incidence, Group group) {
        Scan scan{frequency, std::move(group.poses), layout_.axes, {{}}, {}, layout_.far};
        ScanFile::Origin origin{{}, {incidence}};
        for (const std::size_t row : group.rows) {
            for (const Quantities::Reading& reading : layout_.readings) {
                scan.readings[0].push_back(converted(reading(row), file_.sign));
            }
            if (reading_.weights == Weights::equal ||
                (reading_.weights == Weights::file && (weight_ || sigma_))) {
                scan.weights.push_back(reading_.weights == Weights::equal
                                           ? 1
                                           : (weight_ ? weight_(row) : 1) /
                                                 (sigma_ ? sigma_(row) : 1));
            }
            origin.lines.push_back(table_.lines()[row]);
        }
        if (Scan* last = file_.scans.empty() ? nullptr : &file_.scans.back();
            last && last->frequency == frequency && last->weights == scan.weights &&
            std::ranges::equal(last->samples, scan.samples, {}, numbers_of, numbers_of)) {
            last->readings.push_back(std::move(scan.readings[0]));
            file_.origins.back().incidences.push_back(incidence);
        } else {
            file_.scans.push_back(std::move(scan));
            file_.origins.push_back(std::move(origin));
        }
    }

    const ScanReading& reading_;
    Quantities table_;
    ScanLayout layout_{table_, reading_};
    Quantities::Value frequency_ = table_.value({"frequency", "freq", "f"}, Kind::frequency);
    Quantities::Value incidence_ = table_.column({"incidence", "illumination"}, Kind::plain);
    Quantities::Value weight_ = table_.column({"weight"}, Kind::plain);
    Quantities::Value sigma_ = table_.column({"sigma"}, Kind::plain);
    ScanFile file_;
};

ScanFile read_grasp(const Path& path, const ScanReading& reading) {
    const std::vector<io::CutSet> sets = io::read_cuts(path);
    if (sets.size() != reading.frequencies.size()) {
        io::fail_at(path, 0,
                    fmt::format("a .cut file states no frequency; give --frequency one value for "
                                "each of its sets of cuts, of which it has {}",
                                sets.size()));
    }
    if (!reading.components.empty()) {
        io::fail_at(path, 0, "--components applies to a table alone");
    }
    ScanFile file{.sign = reading.sign.value_or(TimeSign::plus), .sign_stated = true};
    for (const io::CutSet& set : sets) {
        if (set.radial && !reading.radius) {
            io::fail_at(path, 0, "cuts of three components are near fields; give their --radius");
        }
        Scan& scan = file.scans.emplace_back(Scan{
            reading.frequencies[file.origins.size()], {}, {0, 1, 2}, {{}}, {}, !reading.radius});
        ScanFile::Origin& origin = file.origins.emplace_back(ScanFile::Origin{{}, {0}});
        scan.axes.resize(set.radial ? 3 : 2);
        scan.weights.resize(reading.weights == Weights::equal ? set.points.size() : 0, 1);
        for (const io::CutPoint& point : set.points) {
            scan.samples.push_back(
                antenna::spherical_pose(point.theta, point.phi, reading.radius.value_or(1)));
            std::ranges::for_each(scan.axes, [&](int axis) {
                scan.readings[0].push_back(converted(point.field[axis], file.sign));
            });
            origin.lines.push_back(point.line);
        }
    }
    return file;
}

} // namespace

ScanFile read_scans(const Path& path, const ScanReading& reading) {
    return io::folded(path.extension().string()) == ".cut" ? read_grasp(path, reading)
                                                           : TableReader(path, reading).read();
}

void subtract(ScanFile& scene, const ScanFile& empty) {
    const auto close = [](const Pose& a, const Pose& b) {
        return length(a.position - b.position) <= 1e-6 * length(a.position) &&
               length(a.u - b.u) + length(a.v - b.v) < 1e-5;
    };
    const auto alike = [&](const Scan& a, const Scan& b) {
        return same_frequency(a.frequency, b.frequency) && a.axes == b.axes &&
               std::ranges::equal(a.samples, b.samples, close);
    };
    if (!std::ranges::equal(scene.scans, empty.scans, alike) ||
        !std::ranges::equal(scene.origins, empty.origins, {}, &ScanFile::Origin::incidences,
                            &ScanFile::Origin::incidences)) {
        throw InputError("the scan of the empty scene must have the same frequencies, "
                         "illuminations, samples and components");
    }
    for (std::size_t scan = 0; scan < scene.scans.size(); ++scan) {
        for (std::size_t side = 0; std::vector<Phasor> & readings : scene.scans[scan].readings) {
            std::ranges::transform(readings, empty.scans[scan].readings[side++], readings.begin(),
                                   std::minus());
        }
    }
}

std::vector<Point> read_field_points(const Path& path, std::optional<double> scale) {
    Quantities table(path, {{x_names, y_names}, {y_names, z_names}, {x_names, z_names}},
                     "x, y and z", scale);
    const std::array xyz{table.value(x_names, Kind::length), table.value(y_names, Kind::length),
                         table.value(z_names, Kind::length)};
    if (!xyz[0] || !xyz[1] || !xyz[2]) {
        table.fail(0, "the points need the columns x, y and z");
    }
    std::vector<Point> points;
    for (const std::size_t row : table.read(false)) {
        points.push_back({xyz[0](row), xyz[1](row), xyz[2](row)});
    }
    return points;
}

std::vector<std::array<double, 2>> read_directions(const Path& path) {
    Quantities table(path, {{theta_names, phi_names}}, "theta_deg and phi_deg", {});
    const Quantities::Value theta = table.column(theta_names, Kind::angle);
    const Quantities::Value phi = table.column(phi_names, Kind::angle);
    std::vector<std::array<double, 2>> directions;
    for (const std::size_t row : table.read(false)) {
        directions.push_back({theta(row), phi(row)});
    }
    return directions;
}

} // namespace telar::app
