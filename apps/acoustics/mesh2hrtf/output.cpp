#include "output.hpp"

#include <telar/geometry/vector.hpp>
#include <telar/io/output.hpp>

#include <fmt/format.h>

#include <fstream>

namespace telar::app::mesh2hrtf {
namespace {

namespace fs = std::filesystem;

Path folder_of(const Excitation& excitation, std::size_t step) {
    return excitation.input.path.parent_path() / "be.out" / fmt::format("be.{}", step);
}

std::size_t count_lines(const Path& path) {
    std::ifstream file(path, std::ios::binary);
    std::size_t lines = 0;
    for (std::string line; std::getline(file, line) && !file.eof();) {
        ++lines;
    }
    return lines;
}

/// Along the normal, and twice as long as the area.
Vector3 area_vector(const Mesh& mesh, std::size_t triangle) {
    const auto [a, b, c] = mesh.corners(triangle);
    return cross(vector(b) - vector(a), vector(c) - vector(a));
}

/// Euler's equation: the velocity is this times the pressure's gradient.
Phasor mobility(const acoustics::Solution& solution) {
    return {0, 1 / (2 * std::numbers::pi * solution.frequency * solution.fluid.density)};
}

Phasor normal_velocity(const acoustics::Solution& solution, std::size_t triangle) {
    return solution.gradient.empty() ? 0 : mobility(solution) * solution.gradient[0][triangle];
}

/// One of the four files: the version, a count of groups, and each group's heading and rows.
class Listing {
public:
    Listing(const Input& input, std::size_t groups)
        : text_(fmt::format("{}\n{:5}\n", input.version, groups)), sign_(input.sign) {}

    void heading(std::int32_t group, std::size_t rows) {
        fmt::format_to(std::back_inserter(text_), "{:5} {:5}\n", group, rows);
    }

    void row(std::uint32_t number, std::initializer_list<Phasor> values) {
        fmt::format_to(std::back_inserter(text_), "{:5}", number);
        for (const Phasor value : values) {
            const Phasor shown = converted(value, sign_);
            fmt::format_to(std::back_inserter(text_), " {: E} {: E}", shown.real() + 0.0,
                           shown.imag() + 0.0);
        }
        text_ += '\n';
    }

    void write(const Path& path) const {
        fs::create_directories(path.parent_path());
        io::write_file(path, [&](std::ostream& stream) { stream << text_; });
    }

private:
    std::string text_;
    TimeSign sign_;
};

} // namespace

bool has_output(const Excitation& excitation, std::size_t step) {
    const Model& model = *excitation.model;
    const auto whole = [&](const std::string& name, std::size_t lines) {
        return count_lines(folder_of(excitation, step) / ("p" + name)) == lines &&
               count_lines(folder_of(excitation, step) / ("v" + name)) == lines;
    };
    const std::size_t nodes = model.grids.evaluation_nodes.size();
    return whole("Boundary", 2 + model.grids.groups.size() + model.triangles.size()) &&
           (nodes == 0 || whole("EvalGrid", 3 + nodes));
}

void remove_output(const Excitation& excitation, std::size_t step) {
    for (const char* name : {"pEvalGrid", "vEvalGrid", "pBoundary", "vBoundary"}) {
        fs::remove(folder_of(excitation, step) / name);
    }
}

void write_boundary(const Excitation& excitation, std::size_t step,
                    const acoustics::Solution& solution) {
    const Model& model = *excitation.model;
    // NumCalc counts the evaluation grid's group here, though it does not list it.
    const std::size_t groups =
        model.grids.groups.size() + (model.grids.evaluation_nodes.empty() ? 0 : 1);
    Listing pressures(excitation.input, groups);
    Listing velocities(excitation.input, groups);
    for (const Grids::Group& group : model.grids.groups) {
        pressures.heading(group.number, group.elements.size());
        velocities.heading(group.number, group.elements.size());
        for (const std::uint32_t element : group.elements) {
            double area = 0;
            Phasor pressure = 0;
            Phasor velocity = 0;
            for (const std::size_t triangle : model.triangles.at(element)) {
                const double weight = length(area_vector(model.body.mesh, triangle));
                area += weight;
                pressure += weight * solution.pressure[0][triangle];
                velocity += weight * normal_velocity(solution, triangle);
            }
            pressures.row(element, {pressure / area});
            velocities.row(element, {velocity / area});
        }
    }
    velocities.write(folder_of(excitation, step) / "vBoundary");
    pressures.write(folder_of(excitation, step) / "pBoundary");
}

void write_evaluation_grid(const Excitation& excitation, std::size_t step,
                           const acoustics::Solution& solution, const Readings& readings) {
    const Model& model = *excitation.model;
    const std::vector<std::uint32_t>& nodes = model.grids.evaluation_nodes;
    Listing pressures(excitation.input, 1);
    Listing velocities(excitation.input, 1);
    pressures.heading(model.grids.evaluation_group, nodes.size());
    velocities.heading(model.grids.evaluation_group, nodes.size());
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        const Phasor pressure = readings.total[0][node];
        if (const auto [side, triangle] = model.probe.location(node); side == Side::surface) {
            const Vector3 normal = area_vector(model.body.mesh, triangle);
            const Phasor along = normal_velocity(solution, triangle) / length(normal);
            pressures.row(nodes[node], {pressure});
            velocities.row(nodes[node], {along * normal.x, along * normal.y, along * normal.z});
        } else if (std::isnan(pressure.real())) {
            // Grids that cut through the head are common, and NaN would spread through an HRIR.
            pressures.row(nodes[node], {0});
            velocities.row(nodes[node], {0, 0, 0});
        } else {
            const auto& [x, y, z] = readings.gradient[0][node];
            const Phasor factor = mobility(solution);
            pressures.row(nodes[node], {pressure});
            velocities.row(nodes[node], {factor * x, factor * y, factor * z});
        }
    }
    // Mesh2HRTF's own scheduler takes a step for done once pEvalGrid is there.
    velocities.write(folder_of(excitation, step) / "vEvalGrid");
    pressures.write(folder_of(excitation, step) / "pEvalGrid");
}

} // namespace telar::app::mesh2hrtf
