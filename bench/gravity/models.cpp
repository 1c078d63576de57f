#include "models.hpp"

#include "corner.hpp"

#include <random>

namespace telar::bench {
namespace {

Model scatter(std::size_t prisms, std::size_t stations, double square, double depth,
              double shortest) {
    std::mt19937_64 generator(2027);
    // The standard leaves its distributions to each library; this is the same everywhere.
    const auto draw = [&](double low, double high) {
        return low + (high - low) * static_cast<double>(generator() >> 11) * 0x1p-53;
    };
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
