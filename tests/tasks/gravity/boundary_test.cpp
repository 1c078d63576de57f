#include "support.hpp"

#include <numbers>

using namespace telar;
using namespace telar::gravity;
using namespace telar::test;

namespace {

constexpr double pi = std::numbers::pi;
const Prism unit_cube{{{0, 0, 0}, {1, 1, 1}}, 1};

/// For G = 1, in SI units with z up.
std::vector<double> plain(Runtime& runtime, const std::vector<Prism>& prisms,
                          const Point& station) {
    std::vector<double> values = forward(runtime, prisms, {station}, {ten_fields, 1e-12, 1}).values;
    for (int field = 0; field < field_count; ++field) {
        values[field] /= info(Field{field}).scale;
    }
    return values;
}

double trace(const std::vector<double>& fields) {
    return fields[4] + fields[5] + fields[6];
}

doctest::Approx near(double value) {
    return doctest::Approx(value).epsilon(1e-14);
}

} // namespace

TEST_SUITE("graphs") {
    TEST_CASE("gravity: the unit cube has its known values at the centre, a vertex and a face") {
        Runtime runtime;
        const auto centre = plain(runtime, {unit_cube}, {0.5, 0.5, 0.5});
        CHECK(centre[0] == near(2.3800773639795535));
        CHECK(centre[5] == near(-4 * pi / 3));
        const auto vertex = plain(runtime, {unit_cube}, {-0.0, 1, 0});
        CHECK(vertex[0] == near(1.190038681989777));
        CHECK(vertex[1] == near(0.9693880527125682));
        CHECK(vertex[2] == near(-0.9693880527125682));
        CHECK(std::ranges::count_if(vertex, [](double value) { return std::isnan(value); }) == 6);
        const auto top = plain(runtime, {unit_cube}, {0.5, 0.5, 1});
        CHECK(top[0] == near(1.7928102431787746));
        CHECK(top[3] == near(-2.5968965782583651));
        CHECK(top[6] == near(5.4777536240182633));
        CHECK(top[4] == near(-5.4777536240182633 / 2));
    }

    TEST_CASE("gravity: cutting a prism changes nothing, even for stations on the cuts") {
        Runtime runtime;
        const std::array<std::array<double, 3>, 3> cuts{
            {{-30, 0.1, 50}, {1000, 1010, 1070}, {-90, -20, 0}}};
        std::vector<Prism> parts;
        parts.reserve(8);
        for (int part = 0; part < 8; ++part) {
            const int i = part & 1;
            const int j = part >> 1 & 1;
            const int k = part >> 2;
            parts.push_back({{{cuts[0][i], cuts[1][j], cuts[2][k]},
                              {cuts[0][i + 1], cuts[1][j + 1], cuts[2][k + 1]}},
                             -700});
        }
        // Each coordinate is on a plane, a hair beside the cut, between planes, or beyond them.
        const auto coordinate = [&](int axis, int kind) {
            const auto& cut = cuts[axis];
            return std::array{cut[0],     cut[1],     cut[2], std::nextafter(cut[1], 1e9),
                              cut[1] + 3, cut[0] - 40}[kind];
        };
        std::vector<Point> stations;
        stations.reserve(216);
        for (int index = 0; index < 216; ++index) {
            stations.push_back({coordinate(0, index % 6), coordinate(1, index / 6 % 6),
                                coordinate(2, index / 36)});
        }
        const ForwardResult whole =
            forward(runtime, {{{parts.front().box.low, parts.back().box.high}, -700}}, stations);
        const ForwardResult cut = forward(runtime, parts, stations);
        CHECK(peak_error(cut.values, whole.values) < 1e-11);
        CHECK(cut.buried_stations == 27);
        CHECK(cut.singular_stations == 8 + 12 * 3);
    }
}

TEST_CASE("on a face between two densities the tensor is that of the lighter side") {
    Runtime runtime;
    const auto on_face = [&](double below, double above) {
        return trace(plain(runtime, {{unit_cube.box, below}, {{{0, 0, 1}, {1, 1, 3}}, above}},
                           {0.3, 0.6, 1})) /
               (-4 * pi);
    };
    CHECK(on_face(5, 2) == near(2));
    CHECK(on_face(2, -5) == near(2));
    CHECK(on_face(3, 3) == near(3));
    CHECK(on_face(3, -3) == near(-3));
}

TEST_CASE("overlapping prisms add") {
    Runtime runtime;
    CHECK(trace(plain(runtime, {unit_cube, {{{0.2, 0.2, 0.2}, {4, 5, 6}}, 2}}, {0.5, 0.6, 0.7})) ==
          near(-12 * pi));
}
