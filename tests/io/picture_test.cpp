#include "../support/support.hpp"

#include <telar/geometry/sphere.hpp>
#include <telar/io/cairo/layout.hpp>
#include <telar/io/cairo/view.hpp>
#include <telar/io/picture.hpp>

#include <algorithm>
#include <cmath>

namespace telar::test {
namespace {

TEST_CASE("a full grid in any order fills the plan with cells, north up") {
    const io::Plan plan =
        io::plan_view({"", {20, 0, 10, 0, 20, 10}, {10, 0, 0, 10, 0, 10}, {}}, 90);
    CHECK(plan.width == 90);
    CHECK(plan.height == 60);
    CHECK(std::ranges::count(plan.stations, 5) == 30 * 30);
    CHECK(plan.stations.front() == 3);
    CHECK(plan.stations.back() == 4);
}

TEST_CASE("a grid with a gap is drawn as dots, at one scale on both axes") {
    const io::Plan plan = io::plan_view({"", {20, 0, 10, 0, 20}, {10, 0, 0, 10, 0}, {}}, 300);
    CHECK(plan.stations.front() == io::Plan::empty);
    CHECK(plan.x.width() / plan.width == doctest::Approx(plan.y.width() / plan.height));
    for (std::size_t station = 0; station < 5; ++station) {
        CHECK(std::ranges::count(plan.stations, station) > 20);
    }
}

TEST_CASE("only stations on one line make a profile") {
    const auto profile = io::profile_view({"", {2, 0, 1}, {20, 0, 10}, {}}).value_or(io::Profile{});
    CHECK(profile.name == "Northing");
    CHECK(profile.order == std::vector<std::size_t>{1, 2, 0});
    CHECK_FALSE(io::profile_view({"", {2, 0, 5}, {20, 0, 10}, {}}));
}

TEST_CASE("colours are centred on zero only where the sign changes") {
    const io::ColourScale mixed(std::vector{-1.0, 4.0, std::nan("")});
    CHECK(mixed.range.low == -4);
    CHECK(mixed.range.high == 4);
    CHECK(mixed(std::nan("")) == io::no_value_colour);
    const io::ColourScale positive(std::vector{1.0, 4.0});
    CHECK_FALSE(positive.diverging);
    CHECK(positive.range.low == 1);
}

TEST_CASE("ticks fall on round values") {
    const auto ticks = io::ticks({-600, 1400}, 5, 1000);
    REQUIRE(ticks.size() == 4);
    CHECK(ticks[0].label == "−0.5");
    CHECK(ticks[1].label == "0");
    CHECK(ticks[1].fraction == doctest::Approx(0.3));
}

TEST_CASE("any stations and values give a PNG file") {
    if (!has_module("cairo")) {
        return;
    }
    CHECK_NOTHROW(io::check_pictures());
    const Folder folder;
    const double gap = std::nan("");
    for (const io::Map& map : std::vector<io::Map>{
             {"none", {}, {}, {{"g", "mGal", {}}}},
             {"one", {5e5}, {7e6}, {{"g", "mGal", {0}}}},
             {"borehole", {1, 1}, {2, 2}, {{"g", "mGal", {3, 3}}}},
             {"line",
              {0, 1, 2},
              {0, 0, 0},
              std::vector<io::MapPanel>(10, {"g", "E", {1, gap, -1}})},
             {"dots", {0, 1, 5}, {0, 3, 1}, {{"g", "E", {gap, gap, gap}}}},
             {"cells", {0, 1, 0, 1}, {0, 0, 1, 1}, {{"g", "E", {-1e308, 1e308, 0, 1e-300}}}},
         }) {
        io::write_map(folder / map.title, map);
        CHECK(folder.read(map.title).starts_with("\x89PNG"));
    }
}

TEST_CASE("a sphere is seen as a full disc of its near side, however small its triangles") {
    for (const int frequency : {12, 80}) {
        const Mesh mesh = geodesic_sphere(frequency);
        const io::Sight sight = io::look_at(mesh, {90, 0}, 41, 41, 0.05);
        for (int at = 0; at < 41 * 41; ++at) {
            const auto [row, column] = std::div(at, 41);
            const double x = 0.05 * (20 - column);
            const double z = 0.05 * (20 - row);
            const std::uint32_t triangle = sight.triangles[at];
            if (std::hypot(x, z) < 0.98) {
                REQUIRE(triangle != io::Sight::empty);
                const Vector3 expected{x, std::sqrt(1 - x * x - z * z), z};
                CHECK(length(vector(mesh.corners(triangle)[0]) - expected) < 1.5 / frequency);
            } else if (std::hypot(x, z) > 1.001) {
                CHECK(triangle == io::Sight::empty);
            }
        }
    }
}

TEST_CASE("a nearer body hides a farther one, in either order") {
    Mesh mesh{{{0, -1, -1}, {0, 1, -1}, {0, 0, 1}, {1, -1, -1}, {1, 1, -1}, {1, 0, 1}},
              {{0, 1, 2}, {3, 4, 5}}};
    CHECK(io::look_at(mesh, {0, 0}, 1, 1, 0.1).triangles.front() == 1);
    std::ranges::reverse(mesh.triangles);
    CHECK(io::look_at(mesh, {0, 0}, 1, 1, 0.1).triangles.front() == 0);
}

TEST_CASE("any levels give a picture of the surface and a polar one") {
    if (!has_module("cairo")) {
        return;
    }
    const Folder folder;
    const Mesh mesh = geodesic_sphere(1, 1e-3);
    for (const double level : {94.0, -Box::far, std::nan("")}) {
        const std::vector levels(mesh.triangles.size(), level);
        io::write_surface(folder / "surface", {"title", "dB", &mesh, levels});
        io::write_polar(folder / "polar", {"title", "dB", {{"x", "y", levels}, {"x", "z", {}}}});
        CHECK(folder.read("surface").starts_with("\x89PNG"));
        CHECK(folder.read("polar").starts_with("\x89PNG"));
    }
    CHECK_THROWS_AS(io::write_surface(folder / "p", {"", "", &mesh, {1}}), InputError);
}

TEST_CASE("a map whose parts disagree is refused") {
    const Folder folder;
    CHECK_THROWS_AS(io::write_map(folder / "p", {"", {0}, {0}, {}}), InputError);
    CHECK_THROWS_AS(io::write_map(folder / "p", {"", {0}, {0}, {{"g", "E", {1, 2}}}}), InputError);
}

} // namespace
} // namespace telar::test
