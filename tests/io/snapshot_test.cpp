#include "../support/support.hpp"

#include <telar/io/cairo/projection.hpp>

#include <cmath>
#include <numeric>
#include <random>

namespace telar::test {
namespace {

Bodies cloud(std::size_t count, double mass, double radius = 1) {
    std::mt19937 random(1);
    std::uniform_real_distribution uniform(-radius, radius);
    Bodies bodies{std::vector(count, mass), std::vector<Point>(count)};
    for (Point& point : bodies.positions) {
        point = {uniform(random), uniform(random), uniform(random)};
    }
    return bodies;
}

TEST_CASE("one heavy escaper does not shrink the picture of the rest") {
    for (const std::size_t count : {9, 21, 5000}) {
        Bodies bodies = cloud(count, 1);
        bodies.positions.back() = {1e12, 0, 0};
        bodies.masses.back() = 1e6;
        const io::Frame frame = io::frame_of(bodies, {});
        CHECK(frame[0].width() < 5);
        CHECK(std::ranges::count_if(bodies.positions, [&](const Point& point) {
                  return !io::is_in_view(frame, 1, point);
              }) == 1);
    }
}

TEST_CASE("the frame holds a few bodies with their trails") {
    const io::Frame frame = io::frame_of(cloud(3, 1), {{"", {0, 30}, {0, -20}}});
    CHECK(io::is_in_view(frame, 1, {30, -20, 0}));
    CHECK(frame[1].width() == doctest::Approx(frame[0].width()));
}

TEST_CASE("a projection keeps the weight that is in view, with up at the top") {
    const io::Frame frame{{{-1, 1}, {-1, 3}, {0, 1}}};
    for (const std::size_t count : {1, 700, 50000}) {
        const auto pixels =
            io::project(frame, 1, cloud(count, 1).positions, [](std::size_t) { return 2.0; });
        CHECK(std::reduce(pixels.begin(), pixels.end()) ==
              doctest::Approx(2 * static_cast<double>(count)));
        CHECK(pixels.front() == 0);
    }
}

TEST_CASE("logarithmic ticks fall on powers of ten") {
    const auto wide = io::logarithmic_ticks({-16.5, -7.5}, 5);
    REQUIRE(wide.size() == 5);
    CHECK(wide.front().label == "10⁻¹⁶");
    const auto narrow = io::logarithmic_ticks({-0.5, 0.5}, 5);
    REQUIRE(narrow.size() == 3);
    CHECK(narrow.front().label == "0.5");
}

TEST_CASE("any bodies and curves give a PNG file") {
    if (!has_module("cairo")) {
        return;
    }
    const Folder folder;
    const io::Curve odd{"odd", {0, 1, 2, 3, std::nan("")}, {0, -1, Box::far, 1e-300, 1}};
    const std::vector<io::CurvePanel> panels{{"a", "t", "e", true, {odd, {}}}, {"b", "t", "r"}};
    for (const Bodies& bodies :
         {Bodies{}, cloud(1, 1), cloud(3, 0), cloud(2, 1, 0), cloud(900, 1, 0), cloud(5000, 0),
          cloud(900, 1e306, 1e-200), cloud(30, 1, 1e307), Bodies{{1}, {{std::nan(""), 0, 0}}}}) {
        io::write_snapshot(folder / "a.png", {"title", &bodies, {odd, {}}, panels});
        CHECK(folder.read("a.png").starts_with("\x89PNG"));
    }
}

TEST_CASE("a snapshot whose parts disagree is refused") {
    const Folder folder;
    const Bodies bodies;
    for (const io::Snapshot& snapshot :
         std::vector<io::Snapshot>{{"no bodies"},
                                   {"ragged", &bodies, {{"", {1}, {}}}},
                                   {"three panels", &bodies, {}, std::vector<io::CurvePanel>(3)}}) {
        CHECK_THROWS_AS(io::write_snapshot(folder / "a.png", snapshot), InputError);
    }
}

} // namespace
} // namespace telar::test
