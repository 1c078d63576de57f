#include "../support/support.hpp"

#include <telar/io/ubc.hpp>
#include <telar/io/ubc_survey.hpp>

#include <cmath>

namespace telar::test {
namespace {

io::UbcMesh read_mesh(std::string_view text) {
    const Folder folder;
    return io::read_ubc_mesh(folder.write("m", text));
}

io::Table read_observations(std::string_view content) {
    const Folder folder;
    const io::Text text(folder.write("o", content));
    REQUIRE(io::is_ubc_observations(io::Lines(text)));
    return io::read_ubc_survey(io::Lines(text), false).table;
}

TEST_CASE("a UBC mesh runs east, north and down from its top corner") {
    const auto mesh = read_mesh("! title\n3 2 2 ! counts\n10 20 5\n2*1\n3\n2*1.0D1\n\n4 6\n");
    CHECK(mesh.east == std::vector<double>{10, 11, 12, 15});
    CHECK(mesh.north == std::vector<double>{20, 30, 40});
    CHECK(mesh.down == std::vector<double>{5, 1, -5});
    CHECK(mesh.cell(1).low == Point{10, 20, -5});
    CHECK(mesh.cell(2).low == Point{11, 20, 1});
    CHECK(mesh.cell(6).high == Point{11, 40, 5});
}

TEST_CASE("a tensor mesh with the shape of an octree file is still a tensor mesh") {
    CHECK(read_mesh("3 1 4\n0 0 0\n1 1 1\n1\n1 1 1 1\n").cells() == 12);
}

TEST_CASE("an octree's cells are in the file's order, and k counts from the top") {
    const io::UbcMesh mesh =
        read_mesh("4 4 4 ! base\n100 200 0.3\n10 20 0.1\n2\n3 1 3 2\n1 2 1 1\n");
    REQUIRE(mesh.cells() == 2);
    CHECK(mesh.cell(0).low == Point{120, 200, -0.1});
    CHECK(mesh.cell(0).high == Point{140, 240, 0.1});
    CHECK(mesh.cell(1).low == Point{100, 220, 0.2});
    CHECK(mesh.cell(1).high == Point{110, 240, 0.3});
}

TEST_CASE("a bad UBC mesh is refused with its line and the cause") {
    const std::vector<std::pair<const char*, const char*>> cases{
        {"2 2\n", "m:1: expected the three cell counts"},
        {"1 0 1\n", "m:1: the count \"0\""},
        {"99999999999999999999 1 1\n", "m:1: the count"},
        {"1000000 1000000 1000000\n", "m:1: 1000000 × 1000000 × 1000000 cells are more"},
        {"1 1 1\n0 nan 0\n", "m:2: \"nan\" is not a finite number"},
        {"2 1 1\n0 0 0\n3*1\n1\n1\n", "m:3: the widths to the east"},
        {"1 1 1\n0 0 0\n1\n-1\n1\n", "m:4: the width -1 is negative"},
        {"1 1 2\n0 0 0\n1\n1\n1\n", "m:5: the file ends after 1 of the 2 widths downward"},
        {"1 1 1\n0 0 0\n1\n1\n1\n1\n", "m:6: more than the 1 widths"},
        {"4 4 4\n0 0 0\n5 0 5\n1\n1 1 1 4\n", "m:3: the sides of a base cell"},
        {"4 4 4\n0 0 0\n5 5 5\n1\n2 1 1 2\n", "m:5: this is no cell of the octree"},
        {"4 4 2\n0 0 0\n5 5 5\n1\n1 1 1 4\n", "m:5: this is no cell of the octree"},
        {"4 4 4\n0 0 0\n5 5 5\n9999999999\n1 1 1 2\n", "the file ends before a cell's"},
        {"4 4 4\n0 0 0\n5 5 5\n1\n1 1 1 2\n3 1 1 2\n", "m:6: more than the 1 cells"},
        {"4 4 4\n0 0 0\n5 5 5\n2\n1 1 1 4\n4 2 3 1\n", "m:6: this cell overlaps"},
        {"4 4 4\n0 0 0\n5 5 5\n2\n3 1 1 2\n3 1 1 2\n", "m:5: this cell overlaps"},
    };
    for (const auto& each : cases) {
        CHECK_HAS(message_of([&] { read_mesh(each.first); }), each.second);
    }
}

TEST_CASE("a UBC model has one value for each cell") {
    const Folder folder;
    const auto mesh = read_mesh("1 1 2\n0 0 0\n1\n1\n1 1\n");
    const auto read = [&](const char* text) {
        return io::read_ubc_model(folder.write("d", text), mesh);
    };
    const io::Table model = read("0.5\n\nNaN\n");
    CHECK(model.columns[0][0] == 0.5);
    CHECK(std::isnan(model.columns[0][1]));
    CHECK(model.lines[1] == 3);
    CHECK_HAS(message_of([&] { read("1\n"); }), "d:1: 1 values, but the mesh has 2 cells");
    CHECK_HAS(message_of([&] { read("1\n2\n3\n"); }), "d:3: more values");
    CHECK_HAS(message_of([&] { read("1\n2,5\n"); }), "d:2: \"2,5\" is not a finite number");
}

TEST_CASE("gravity, magnetic and gradient observations give their positions") {
    for (const std::string header :
         {"", "! remark\n", "90 0 50000\n90 0 1\n", "datacomp=xx,zz\n"}) {
        CHECK(read_observations(header + "2 ! count\n1 2 3 9 9\n4 5 6 9 9\n").columns ==
              std::vector<std::vector<double>>{{1, 4}, {2, 5}, {3, 6}});
    }
    CHECK(read_observations("0\n").rows() == 0);
}

TEST_CASE("bad UBC observations are refused with their line and the cause") {
    const std::vector<std::pair<const char*, const char*>> cases{
        {"2\n1 2 3\n", "o:1: the count is 2, but 1 observations follow"},
        {"1\n1 2 3\n4 5 6\n", "o:1: the count is 1, but 2"},
        {"1e15\n1 2 3\n", "o:1: the count \"1e15\""},
        {"1\n1 2\n", "o:2: expected easting, northing and elevation"},
        {"2\n1 2 3 4\n1 2 4\n", "o:3: 3 values where earlier rows have 4"},
    };
    for (const auto& each : cases) {
        CHECK_HAS(message_of([&] { read_observations(each.first); }), each.second);
    }
}

} // namespace
} // namespace telar::test
