#include "logbook.hpp"

#include <telar/io/output.hpp>
#include <telar/io/table.hpp>

#include <fmt/core.h>

#include <cmath>
#include <utility>

namespace telar::app {

using nbody::Summary;

void Logbook::add(const Summary& line, const Bodies& bodies) {
    lines_.push_back(line);
    trails_.resize(bodies.size() <= few ? bodies.size() : 0);
    for (std::size_t index = 0; io::Curve & trail : trails_) {
        trail.x.push_back(bodies.positions[index][0]);
        trail.y.push_back(bodies.positions[index++][1]);
    }
}

void Logbook::write(const std::filesystem::path& csv) const {
    std::vector<std::string> names{
        "t",  "kinetic", "potential", "energy", "energy_error", "virial_ratio",
        "px", "py",      "pz",        "lx",     "ly",           "lz"};
    const std::size_t radii = names.size();
    std::ranges::transform(Summary::shares, std::back_inserter(names),
                           [](double share) { return fmt::format("r{:.0f}", 100 * share); });
    const auto value = [&](std::size_t row, std::size_t column) {
        const Summary& line = lines_[row];
        const auto& [px, py, pz] = line.momentum;
        const auto& [lx, ly, lz] = line.angular_momentum;
        const std::array numbers{line.time,
                                 line.kinetic,
                                 line.potential,
                                 line.energy(),
                                 line.energy_error(lines_.front()),
                                 line.potential == 0 ? 0 : -line.kinetic / line.potential,
                                 px,
                                 py,
                                 pz,
                                 lx,
                                 ly,
                                 lz};
        return column < radii ? numbers.at(column) : line.radii.at(column - radii);
    };
    io::write_file(
        csv, [&](std::ostream& stream) { io::write_table(stream, names, lines_.size(), value); });
}

void Logbook::draw(const std::filesystem::path& png, const std::string& title,
                   const Bodies& bodies) const {
    const auto curve = [&](const std::string& label, auto value) {
        io::Curve result{label, {}, {}};
        for (const Summary& line : lines_) {
            result.x.push_back(line.time);
            result.y.push_back(value(line));
        }
        return result;
    };
    io::Snapshot picture{title, &bodies, trails_};
    picture.panels.push_back(
        {"Energy error", "t", "|ΔE/E|", true, {curve("", [&](const Summary& line) {
             return std::abs(line.energy_error(lines_.front()));
         })}});
    if (std::cmp_greater(std::ranges::count_if(bodies.masses, [](double mass) { return mass > 0; }),
                         few)) {
        picture.panels.push_back({"Lagrangian radii", "t", "radius", true});
        for (std::size_t share = 0; share < Summary::shares.size(); ++share) {
            picture.panels.back().curves.push_back(
                curve(fmt::format("{:.0f} %", 100 * Summary::shares.at(share)),
                      [&](const Summary& line) { return line.radii.at(share); }));
        }
    }
    io::write_snapshot(png, picture);
}

} // namespace telar::app
