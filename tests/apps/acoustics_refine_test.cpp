#include "../geometry/shapes.hpp"
#include "program.hpp"

#include <telar/geometry/summary.hpp>
#include <telar/io/mesh.hpp>

using namespace telar;
using namespace telar::test;

TEST_CASE("acoustics refine repairs, scales and cuts a mesh, and says so") {
    const Workshop shop;
    Mesh given = moved(cube(), {}, 200);
    std::swap(given.triangles[3][0], given.triangles[3][1]);
    io::write_mesh(shop / "box.stl", given);

    const Outcome outcome =
        shop.telar("acoustics refine box.stl --scale 0.001 --frequency 1000 --speed 340 "
                   "--edges-per-wavelength 10 -o fine.ply --report report.json");

    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    CHECK_HAS(outcome.output, "welded 28 vertices, turned 1 face outwards");
    CHECK_HAS(outcome.output, "12 triangles: 0.2 × 0.2 × 0.2 m");
    const Mesh fine = io::read_mesh(shop / "fine.ply");
    CHECK(watertight(fine));
    CHECK(volume(fine) == doctest::Approx(0.008).epsilon(1e-12));
    CHECK(summarise(fine).longest_edge == doctest::Approx(0.025)); // 0.0354 is over 0.034
    CHECK(shop.json("report.json")["result"]["triangles"] == fine.triangles.size());

    const Outcome uniform =
        shop.telar("acoustics refine box.stl --longest-edge 200 --uniform -o fine.vtu");
    CHECK_HAS(uniform.output, "wrote 48 triangles");
    CHECK_HAS(uniform.output, "if the mesh is in millimetres");
}

TEST_CASE("acoustics refine keeps a generated sphere round") {
    const Workshop shop;
    REQUIRE(shop.telar("acoustics refine sphere:2 --scale 3 --longest-edge 0.4 -o a.msh").status ==
            0);
    const Mesh mesh = io::read_mesh(shop / "a.msh");
    CHECK(summarise(mesh).longest_edge <= 0.4);
    CHECK(summarise(mesh).longest_edge > 0.35);
    CHECK(std::ranges::all_of(mesh.vertices, [](const Point& vertex) {
        return std::abs(length(vector(vertex)) - 3) < 1e-14;
    }));
}

TEST_CASE("acoustics refine refuses bad usage and bad meshes with status 2") {
    const Workshop shop;
    shop.write("sheet.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    for (const auto& [arguments, cause] : std::vector<std::pair<std::string, const char*>>{
             {"--frequency 1 -o a.ply", "name a mesh"},
             {"sphere:1 --frequency 1", "name the result"},
             {"sphere:1 -o a.ply", "one of --frequency or --longest-edge"},
             {"sphere:1 --longest-edge 1 --speed 1 -o a.ply", "apply to --frequency alone"},
             {"sphere:1 --frequency nan -o a.ply", "--frequency must be a positive number"},
             {"sphere:1 --frequency 1 --scale 0 -o a.ply", "--scale must be a positive number"},
             {"sphere:1 --frequency 1 --scale 1e30 -o a.ply", "check --scale"},
             {"sphere:1 --frequency 1 -o a.txt", "a.txt: a mesh is written as"},
             {"sphere:1.5 --frequency 1 -o a.ply", "whole number"},
             {"sphere:1 --frequency 1e9 -o a.ply", "the limit is"},
             {"sheet.obj --frequency 1 -o sheet.obj", "also an input"},
             {"sheet.obj --frequency 1 -o a.ply", "sheet.obj: the surface has a hole"}}) {
        const Outcome outcome = shop.telar("acoustics refine " + arguments);
        CHECK(outcome.status == 2);
        CHECK_HAS(outcome.output, cause);
        CHECK(!std::filesystem::exists(shop / "a.ply"));
    }
}
