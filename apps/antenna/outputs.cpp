#include "outputs.hpp"

#include "../common/job.hpp"

#include <telar/io/grasp.hpp>
#include <telar/io/table.hpp>
#include <telar/io/vtk.hpp>

#include <fmt/format.h>

namespace telar::app {
namespace {

using antenna::component;
using antenna::decibels;
using antenna::FieldVector;
using antenna::Phasor;

struct Row {
    void add(const Point& point) { values.insert(values.end(), point.begin(), point.end()); }
    void add(std::span<const Phasor> phasors) {
        for (const Phasor phasor : phasors) {
            values.insert(values.end(), {phasor.real(), converted(phasor, sign).imag()});
        }
    }

    TimeSign sign;
    std::vector<double> values{};
};

std::vector<std::string> joined(std::vector<std::string> before,
                                const std::vector<std::string>& phasors,
                                const std::vector<std::string>& after) {
    for (const std::string& name : phasors) {
        before.insert(before.end(), {name + "_re", name + "_im"});
    }
    before.insert(before.end(), after.begin(), after.end());
    return before;
}

/// So many rows for each result, with its frequency and, if they differ, its illumination.
void write_rows(const Path& path, std::vector<std::string> names, std::span<const Radiated> results,
                std::size_t rows, TimeSign sign,
                const std::function<void(const Radiated&, std::size_t, Row&)>& fill) {
    names.emplace_back("frequency_hz");
    if (std::ranges::any_of(results, [&](const Radiated& result) {
            return result.solved.incidence != results[0].solved.incidence;
        })) {
        names.emplace_back("incidence");
    }
    const auto write = [&](std::ostream& stream) {
        Row row{sign};
        io::write_table(
            stream, names, rows * results.size(), [&](std::size_t index, std::size_t column) {
                if (const Radiated& result = results[index / rows]; column == 0) {
                    row.values.clear();
                    fill(result, index % rows, row);
                    row.values.insert(row.values.end(),
                                      {result.currents.frequency, result.solved.incidence});
                }
                return row.values[column];
            });
    };
    write_or_print(path, write);
}

/// J and then M, along x, y and z.
std::array<Phasor, 6> cartesian(const antenna::Surface& surface, const antenna::Currents& currents,
                                std::size_t facet) {
    const Point u = point(surface.facets[facet].u);
    const Point v = point(surface.facets[facet].v);
    std::array<Phasor, 6> parts;
    for (std::size_t at = 0; at < parts.size(); ++at) {
        parts[at] = currents.densities[facet][at / 3 * 2] * u[at % 3] +
                    currents.densities[facet][at / 3 * 2 + 1] * v[at % 3];
    }
    return parts;
}

const std::vector<std::string> current_names{"Jx", "Jy", "Jz", "Mx", "My", "Mz"};

void write_grasp(const Path& path, const Directions& directions,
                 std::span<const Radiated> results) {
    std::vector<io::CutSet> sets;
    for (const Radiated& result : results) {
        io::CutSet& set = sets.emplace_back();
        set.text = fmt::format("Field data in cuts at {}{}{}", hertz(result.currents.frequency),
                               result.solved.outlook.complete() ? "" : ", from a truncated scan",
                               result.solved.failed ? ", not converged" : "");
        const double scale = std::sqrt(result.per_square);
        for (const auto [theta, phi] : directions.angles) {
            const antenna::Pose& pose = directions.poses[set.points.size()];
            const FieldVector& field = result.far[set.points.size()];
            set.points.push_back(
                {theta, phi, {scale * component(field, pose.u), scale * component(field, pose.v)}});
        }
    }
    io::write_cuts(path, sets);
}

} // namespace

Directions::Directions(std::vector<std::array<double, 2>> all)
    : angles(std::move(all)), poses(angles.size()) {
    std::ranges::transform(angles, poses.begin(), [](const auto& pair) {
        return antenna::spherical_pose(pair[0], pair[1]);
    });
}

bool Radiated::valid(const Vector3& direction) const {
    return !solved.failed && solved.outlook.sees(direction) &&
           (!currents.front || dot(*currents.front, direction) >= 0);
}

void write_far_field(const Path& path, const Directions& directions,
                     std::span<const Radiated> results, TimeSign sign) {
    if (io::folded(path.extension().string()) == ".cut") {
        write_grasp(path, directions, results);
        return;
    }
    const auto fill = [&](const Radiated& result, std::size_t index, Row& row) {
        const auto [theta, phi] = directions.angles[index];
        const antenna::Pose& pose = directions.poses[index];
        const FieldVector& field = result.far[index];
        const auto [co, cross] = result.figures.polarisation.parts(pose.position, field);
        row.values = {theta, phi};
        row.add(std::array{component(field, pose.u), component(field, pose.v), co, cross});
        for (const double square : {antenna::squared(field), std::norm(co), std::norm(cross)}) {
            row.values.push_back(decibels(result.per_square * square));
        }
        row.values.push_back(result.far_valid[index]);
    };
    write_rows(path,
               joined({"theta_deg", "phi_deg"}, {"Ftheta", "Fphi", "Fco", "Fcross"},
                      {"directivity_dbi", "co_dbi", "cross_dbi", "valid"}),
               results, directions.angles.size(), sign, fill);
}

void write_near_field(const Path& path, std::span<const Point> points,
                      std::span<const Radiated> results, TimeSign sign) {
    write_rows(
        path, joined({"x_m", "y_m", "z_m"}, {"Ex", "Ey", "Ez", "Hx", "Hy", "Hz"}, {"valid"}),
        results, points.size(), sign, [&](const Radiated& result, std::size_t index, Row& row) {
            row.add(points[index]);
            row.add(result.near.electric[index]);
            row.add(result.near.magnetic[index]);
            row.values.push_back(result.near.valid[index] && !result.solved.failed &&
                                         result.solved.outlook.sees_point(vector(points[index]))
                                     ? 1
                                     : 0);
        });
}

void write_currents(const Path& path, const antenna::Surface& surface,
                    std::span<const Radiated> results, TimeSign sign) {
    if (io::folded(path.extension().string()) != ".vtu") {
        write_rows(
            path,
            joined({"x_m", "y_m", "z_m", "nx", "ny", "nz", "area_m2"}, current_names, {"valid"}),
            results, surface.facets.size(), sign,
            [&](const Radiated& result, std::size_t facet, Row& row) {
                row.add(point(surface.facets[facet].position));
                row.add(point(surface.facets[facet].axis(2)));
                row.values.push_back(surface.areas[facet]);
                row.add(cartesian(surface, result.currents, facet));
                row.values.push_back(result.solved.failed ? 0 : 1);
            });
        return;
    }
    std::vector<io::CellArray> arrays;
    const std::vector<std::string> names = joined({"J_abs", "M_abs"}, current_names, {});
    for (const Radiated& result : results) {
        const std::string suffix =
            (results.size() > 1 ? fmt::format(" at {}, {:g}", hertz(result.currents.frequency),
                                              result.solved.incidence)
                                : "") +
            (result.solved.failed ? " (not converged)" : "");
        for (std::size_t at = 0; at < names.size(); ++at) {
            arrays.push_back(
                {names[at] + suffix, [&, at, sign](std::size_t triangle) {
                     const std::size_t facet = surface.mesh.face(triangle);
                     if (at < 2) {
                         return std::hypot(std::abs(result.currents.densities[facet][2 * at]),
                                           std::abs(result.currents.densities[facet][2 * at + 1]));
                     }
                     const Phasor part =
                         converted(cartesian(surface, result.currents, facet)[at / 2 - 1], sign);
                     return at % 2 == 0 ? part.real() : part.imag();
                 }});
        }
    }
    io::write_vtu(path, surface.mesh, arrays);
}

} // namespace telar::app
