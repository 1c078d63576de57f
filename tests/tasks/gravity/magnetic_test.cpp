#include "support.hpp"

#include <telar/tasks/gravity/magnetic.hpp>

#include <numbers>

using namespace telar;
using namespace telar::gravity;
using namespace telar::test;

namespace {

constexpr double mu_0 = 400 * std::numbers::pi; ///< nT·m/A.
const Box cube{{-1, -1, -1}, {1, 1, 1}};

ForwardResult field(Runtime& runtime, const std::vector<Magnet>& magnets,
                    const std::vector<Point>& stations, Polar inducing = {}) {
    return MagneticPlan(magnets, stations, {inducing, parse_magnetic_fields({"magnetic"})})
        .run(runtime);
}

} // namespace

TEST_SUITE("graphs") {
    TEST_CASE("gravity: far magnets are dipoles, induced and remanent") {
        Runtime runtime;
        const Polar earth{50'000, 30, 90};
        const Point along{std::sqrt(0.75), 0, -0.5};
        const std::vector<Magnet> magnets{{cube, 0.02, {0.3, -1, 2}},
                                          {{{49, -1, -1}, {51, 1, 1}}, 0, {0, 4, 0}}};
        const std::vector<Point> stations{{300, 200, 400}, {-500, 10, 20}, {0, 0, 700}};
        std::vector<double> expected;
        for (const Point& station : stations) {
            Point sum{};
            for (const Magnet& magnet : magnets) {
                const Point ray{station[0] - magnet.box.centre(0), station[1], station[2]};
                const double r = std::hypot(ray[0], ray[1], ray[2]);
                Point moment;
                double radial = 0;
                for (int axis = 0; axis < 3; ++axis) {
                    moment[axis] = 8 * (magnet.susceptibility * 50'000 / mu_0 * along[axis] +
                                        magnet.remanence[axis]);
                    radial += moment[axis] * ray[axis] / r;
                }
                unroll<3>([&](int axis) {
                    sum[axis] += 100 * (3 * radial * ray[axis] / r - moment[axis]) / std::pow(r, 3);
                });
            }
            expected.insert(expected.end(),
                            {sum[0], sum[1], sum[2], sum[0] * along[0] + sum[2] * along[2]});
        }
        CHECK(peak_error(field(runtime, magnets, stations, earth).values, expected, 4) < 1e-8);
    }
}

TEST_CASE("in the middle of a cube B is two thirds of μ₀M") {
    Runtime runtime;
    const ForwardResult result = field(runtime, {{cube, 0, {3, -6, 9}}}, {{0, 0, 0}});
    CHECK(peak_error(result.values, {2 * mu_0, -4 * mu_0, 6 * mu_0, -6 * mu_0}, 4) < 1e-12);
    CHECK(result.buried_stations == 1);
}

TEST_CASE("on a face B is that of the weaker magnet, and on an edge it has no value") {
    Runtime runtime;
    const std::vector<Magnet> magnets{{cube, 0, {1, 5, 2}},
                                      {{{-1, -1, 1}, {1, 1, 2}}, 0, {3, 1, 1}}};
    const auto at = [&](const Point& station) { return field(runtime, magnets, {station}); };
    CHECK(peak_error(at({0.3, 0.2, 1}).values, at({0.3, 0.2, 1 + 1e-10}).values, 4) < 1e-8);
    CHECK(at({0.3, 0.2, 1}).values[2] == doctest::Approx(at({0.3, 0.2, 1 - 1e-10}).values[2]));
    CHECK(at({1, 0.2, 2}).singular_stations == 1);
}

TEST_CASE("bad magnetic jobs are refused") {
    CHECK_HAS(message_of([] { parse_magnetic_fields({"tmi", "g_z"}); }),
              "'g_z' is no magnetic field");
    CHECK_HAS(message_of([] { MagneticPlan({}, {}, {{50'000, 120, 0}}); }), "within ±90°");
    const Magnet bad{cube, NAN};
    CHECK_HAS(message_of([&] { MagneticPlan({&bad, 1}, {}, {{50'000, 60, 0}}); }), "nan");
}
