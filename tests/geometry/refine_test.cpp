#include "shapes.hpp"

#include <telar/geometry/refine.hpp>
#include <telar/geometry/sphere.hpp>
#include <telar/geometry/summary.hpp>

using namespace telar;
using namespace telar::test;

TEST_CASE("a refined mesh is the same closed surface, with short edges and traceable faces") {
    std::mt19937 random(2);
    for (int trial = 0; trial < 20; ++trial) {
        Mesh coarse = spiky(geodesic_sphere(1 + trial % 3), random);
        for (Point& vertex : coarse.vertices) {
            const double thin = trial % 3 == 1 ? 0.03 : 1; // for needles and caps
            vertex = {vertex[0], thin * vertex[1], thin * vertex[2]};
        }
        for (std::uint32_t triangle = 0; triangle < coarse.triangles.size(); ++triangle) {
            coarse.tags.push_back(static_cast<std::int32_t>(triangle % 7));
            coarse.faces.push_back(1000 + triangle);
        }
        coarse.tag_names[3] = "three";
        const double limit = std::uniform_real_distribution(0.07, 0.5)(random);

        const Mesh fine =
            refine(coarse, limit, trial % 2 == 0 ? Refinement::bisect : Refinement::uniform);

        CHECK(watertight(fine));
        CHECK(fine.vertices.size() == fine.triangles.size() / 2 + 2);
        CHECK(summarise(fine).longest_edge <= limit);
        CHECK(summarise(fine).longest_edge > limit / 2);
        CHECK(summarise(fine).area == doctest::Approx(summarise(coarse).area).epsilon(1e-12));
        CHECK(fine.tag_names == coarse.tag_names);
        CHECK(std::ranges::is_sorted(fine.faces));
        std::vector<Vector3> areas(coarse.triangles.size());
        for (std::size_t triangle = 0; triangle < fine.triangles.size(); ++triangle) {
            const std::size_t parent = fine.face(triangle) - 1000;
            areas.at(parent) = areas.at(parent) + area_vector(fine, triangle);
            REQUIRE(fine.tags[triangle] == coarse.tags[parent]);
        }
        for (std::size_t parent = 0; parent < areas.size(); ++parent) {
            REQUIRE(length(areas[parent] - area_vector(coarse, parent)) < 1e-14);
        }
    }
}

TEST_CASE("bisection halves only long edges, and uniform refinement all") {
    CHECK(refine(cube(), 1).triangles.size() == 24);
    CHECK(refine(cube(), 0.9).triangles.size() == 48);
    CHECK(refine(cube(), 1, Refinement::uniform).triangles.size() == 48);
    CHECK(refine(cube(), 0.7, Refinement::uniform).triangles.size() == 192);
    CHECK(refine(cube(), 1.5).triangles == cube().triangles);
}

TEST_CASE("a needle gives only as many triangles as its long sides have pieces") {
    const Mesh needle{{{0, 0, 0}, {1, 0, 0}, {1, 1e-3, 0}}, {{0, 1, 2}}};
    CHECK(refine(needle, 0.01).triangles.size() == 128 + 128 - 1);
    CHECK(refine(needle, 0.01, Refinement::uniform).triangles.size() == 128 * 128);
}

TEST_CASE("refinement to no length, or to too many triangles, is refused") {
    for (const Refinement how : {Refinement::bisect, Refinement::uniform}) {
        for (const double limit : {0.0, -1.0, std::nan("")}) {
            CHECK_HAS(message_of([&] { refine(cube(), limit, how); }), "must be positive");
        }
        for (const double limit : {1e-5, 1e-300}) {
            CHECK_HAS(message_of([&] { refine(cube(), limit, how); }), "the limit is 1073741824");
        }
    }
}
