#include "models.hpp"

#include "corner.hpp"

#include <numbers>
#include <random>

namespace telar::bench {
namespace {

/// The standard leaves its distributions to each library; this is the same everywhere.
struct Draw {
    std::mt19937_64 generator{2027};

    double operator()(double low, double high) {
        return low + (high - low) * static_cast<double>(generator() >> 11) * 0x1p-53;
    }
    double normal() {
        const double size = std::sqrt(-2 * std::log(1 - (*this)(0, 1)));
        return size * std::cos((*this)(0, 2 * std::numbers::pi));
    }
};

Model scatter(std::size_t prisms, std::size_t stations, double square, double depth,
              double shortest) {
    Draw draw;
    Model model{std::vector<gravity::Prism>(prisms), std::vector<Point>(stations)};
    for (gravity::Prism& prism : model.prisms) {
        for (int axis = 0; axis < 3; ++axis) {
            const double side = draw(shortest, 300);
            prism.box.low[axis] = axis < 2 ? draw(0, square - side) : draw(-depth, -side);
            prism.box.high[axis] = prism.box.low[axis] + side;
        }
        prism.density = draw(-500, 500);
    }
    for (Point& station : model.stations) {
        station = {draw(0, square), draw(0, square), 100};
    }
    return model;
}

} // namespace

Model seven_spheres() {
    struct Sphere {
        long x, y, depth, radius;
        double density;
    };
    constexpr std::array<Sphere, 7> spheres{{{4000, 4000, 2000, 1040, 100},
                                             {10000, 4500, 2300, 1039, 149},
                                             {16000, 4000, 2600, 1040, 213},
                                             {10000, 10000, 2900, 1039, 292},
                                             {4000, 16000, 3200, 1040, 388},
                                             {10000, 15500, 3500, 1040, 504},
                                             {16000, 16000, 3800, 1039, 641}}};
    const auto square = [](long value) { return value * value; };
    const auto node = [](long i, long j, long k) {
        return Point{200.0 * static_cast<double>(i) / 7, 200.0 * static_cast<double>(j) / 7,
                     -160.0 * static_cast<double>(k)};
    };
    Model model;
    for (const Sphere& sphere : spheres) {
        // In sevenths of a metre the test is exact. A sphere spans under 80 cells each way.
        for (long cell = 0; cell < 50L * 80 * 80; ++cell) {
            const long i = sphere.x * 7 / 200 - 40 + cell % 80;
            const long j = sphere.y * 7 / 200 - 40 + cell / 80 % 80;
            const long k = cell / 80 / 80;
            if (square(100 * (2 * i + 1) - 7 * sphere.x) +
                    square(100 * (2 * j + 1) - 7 * sphere.y) +
                    square(7 * (80 * (2 * k + 1) - sphere.depth)) <=
                square(7 * sphere.radius)) {
                model.prisms.push_back(
                    {{node(i, j, k + 1), node(i + 1, j + 1, k)}, sphere.density});
            }
        }
    }
    for (int j = 0; j < 100; ++j) {
        for (int i = 0; i < 150; ++i) {
            model.stations.push_back({20000.0 * i / 149, 20000.0 * j / 99, 100});
        }
    }
    return model;
}

Model random_prisms(std::size_t prisms, std::size_t stations) {
    return scatter(prisms, stations, 5000, 2000, 20);
}

Model crowded_prisms(std::size_t prisms, std::size_t stations) {
    return scatter(prisms, stations, 1200, 1000, 200);
}

Model random_mesh(std::size_t side, std::size_t layers, std::size_t stations) {
    const auto node = [](std::size_t i, std::size_t j, std::size_t k) {
        return Point{25 * static_cast<double>(i), 25 * static_cast<double>(j),
                     -20 * static_cast<double>(k)};
    };
    Model model{std::vector<gravity::Prism>(side * side * layers), std::vector<Point>(stations)};
    for (std::size_t cell = 0; cell < model.prisms.size(); ++cell) {
        const std::size_t i = cell / layers % side;
        const std::size_t j = cell / layers / side;
        model.prisms[cell].box = {node(i, j, cell % layers + 1), node(i + 1, j + 1, cell % layers)};
    }
    const double width = node(side, 0, 0)[0];
    for (Draw draw{std::mt19937_64(1)}; Point & station : model.stations) {
        station = {draw(0, width), draw(0, width), draw(1, 21)};
    }
    return with_random_densities(std::move(model));
}

Model with_random_densities(Model model) {
    for (Draw draw; gravity::Prism & prism : model.prisms) {
        prism.density = draw(-500, 500);
    }
    return model;
}

Landscape landscape(std::size_t side, double cell, std::size_t stations) {
    Draw draw;
    Landscape land;
    for (std::size_t edge = 0; edge <= side; ++edge) {
        land.dem.x_edges.push_back(cell * static_cast<double>(edge));
    }
    land.dem.y_edges = land.dem.x_edges;
    land.dem.heights.assign(side * side, 500);
    // Slopes of about a quarter in each octave, up to waves of 1 km in height.
    for (double wave = 2.3; wave < static_cast<double>(side); wave *= 2) {
        std::array<std::vector<double>, 2> profiles;
        for (std::vector<double>& profile : profiles) {
            double phase = draw(0, 7);
            std::generate_n(std::back_inserter(profile), side, [&] {
                return std::sin(phase += draw(0, 4 * std::numbers::pi / wave));
            });
        }
        const double height = std::min(500.0, 0.05 * wave * cell);
        for (auto at = land.dem.heights.begin(); const double north : profiles[1]) {
            for (const double east : profiles[0]) {
                *at++ += height * north * east;
            }
        }
    }
    land.stations.resize(stations);
    for (Point& station : land.stations) {
        station = {draw(0, land.dem.x_edges.back()), draw(0, land.dem.x_edges.back()), 0};
        station[2] = std::max(0.0, gravity::height_at({&land.dem, 1}, station[0], station[1]));
    }
    return land;
}

gravity::InverseProblem buried_bodies(Runtime& runtime, Model& mesh, gravity::Field field) {
    const double width = mesh.prisms.back().box.high[0];
    const double depth = -mesh.prisms.back().box.low[2];
    gravity::InverseProblem problem;
    for (auto& [box, density] : mesh.prisms) {
        const Point at{box.centre(0) / width, box.centre(1) / width, -box.centre(2) / depth};
        const bool block = Box{{0.2, 0.25, 0.2}, {0.4, 0.45, 0.6}}.contains(at);
        const bool sphere = std::hypot((at[0] - 0.7) * width, (at[1] - 0.65) * width,
                                       (at[2] - 0.5) * depth) < 0.3 * depth;
        density = (block ? 300 : 0) + (sphere ? 500 : 0);
        problem.cells.push_back(box);
    }
    problem.stations = mesh.stations;
    problem.components = {gravity::component_of(field)};
    problem.data = gravity::ForwardPlan(mesh.prisms, mesh.stations, {{field}}).run(runtime).values;
    const double error = 0.01 * std::ranges::max(problem.data);
    problem.errors.assign(problem.data.size(), error);
    for (Draw draw; double& datum : problem.data) {
        datum += error * draw.normal();
    }
    return problem;
}

std::array<double, gravity::field_count> reference_fields(std::span<const gravity::Prism> prisms,
                                                          const Point& station) {
    std::array<long double, gravity::field_count> sum{};
    for (const gravity::Prism& prism : prisms) {
        std::array<long double, gravity::field_count> own{};
        add_corners<long double>(prism, {station[0], station[1], station[2]}, own);
        std::ranges::transform(sum, own, sum.begin(), std::plus{});
    }
    std::array<double, gravity::field_count> fields{};
    for (int field = 0; field < gravity::field_count; ++field) {
        fields[field] = static_cast<double>(sum[field]) * gravity::newton_constant *
                        gravity::info(gravity::Field{field}).scale;
    }
    return fields;
}

} // namespace telar::bench
