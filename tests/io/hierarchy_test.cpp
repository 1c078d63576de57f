#include "../support/support.hpp"

#include <telar/io/hierarchy.hpp>

#include <cmath>
#include <cstring>

using namespace telar;
using namespace telar::amr;
using namespace telar::test;

namespace {

/// Two blocks of 8², and three on the next level. The field is x + 10·y, and the derived one its
/// negative.
struct Ramp : Hierarchy {
    Ramp() {
        domain = {2, {16, 8, 1}, 8, {0, -1, 0}, {4, 1, 1}};
        names = {"a"};
        derived_names = {"b"};
        derive = [](const double* fields, double* derived) { *derived = -*fields; };
        progress = {.time = 0.5, .steps = 3, .step = 0.1, .scales = {1}};
        levels.resize(2);
        cells.reserve(320);
        for (const auto& [level, x, y] :
             {Int3{0, 0, 0}, {0, 1, 0}, {1, 1, 0}, {1, 2, 0}, {1, 1, 1}}) {
            levels[level].blocks.insert({0, {x, y, 0}});
            levels[level].values.push_back(cells.data() + cells.size());
            for (int index = 0; index < 64; ++index) {
                const Int3 cell = domain.interior().cell(index);
                const Point point =
                    domain.point(level, {0, {x, y, 0}}, {cell[0] + 0.5, cell[1] + 0.5, 0});
                cells.push_back(point[0] + 10 * point[1]);
            }
        }
    }
    std::vector<double> cells;
};

} // namespace

TEST_CASE("a hierarchy's leaves tile the domain, and a sample of a plane is exact") {
    const Ramp ramp;
    CHECK(ramp.totals()[0] == 16);
    CHECK(ramp.leaf_tiles().size() == 5 + 12);
    CHECK(ramp.locate({2.5, -0.5, 0}).level == 1);
    CHECK(ramp.locate({2.5, 0.5, 0}).level == 0);
    CHECK(ramp.sample({3.3, 0.31, 0})[1] == doctest::Approx(-6.4));
    CHECK(ramp.sample({1.3, -0.31, 0})[0] == doctest::Approx(-1.8));
}

TEST_CASE("the panels of the sphere meet where their seams say") {
    constexpr double edge = std::numbers::pi / 4;
    const Domain sphere{2, {32, 32, 1}, 8, {-edge, -edge, 0}, {edge, edge, 1}, {}, true};
    for (int index = 0; index < 24; ++index) {
        const int axis = index / 2 % 2;
        Key key{index / 4, {1, 1, 0}};
        key.at[axis] = 3 * (index % 2);
        Point middle{4, 4, 0};
        middle[axis] = 8 * (index % 2);
        const Seam seam = Seam::of(key.panel, axis, index % 2);
        Point there{4, 4, 0};
        there[seam.axis] = 8 * seam.side;
        const Point a = sphere.point(0, key, middle);
        const Point b =
            sphere.point(0, beyond_seam(sphere, 0, key, index % 4).value_or(key), there);
        CHECK(std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) < 1e-15);
    }
}

TEST_CASE("a plotfile has AMReX's layout, and takes no other folder's place") {
    const Folder folder;
    io::write_plotfile(folder / "plot", Ramp());
    io::write_plotfile(folder / "plot", Ramp());
    CHECK(
        folder.read("plot/Header")
            .starts_with(
                "HyperCLaw-V1.1\n2\na\nb\n2\n0.5\n1\n0 -1\n4 1\n2 \n((0,0) (15,7) (0,0)) ((0,0) "
                "(31,15) (0,0)) \n3 6 \n"
                "0.25 0.25\n0.125 0.125\n0\n0\n0 1 0.5\n3\n0 4\n-1 1\nLevel_0/Cell\n1 2 0.5\n6\n"));
    CHECK(folder.read("plot/Level_0/Cell_H") ==
          "1\n1\n2\n0\n(1 0\n((0,0) (15,7) (0,0))\n)\n1\nFabOnDisk: Cell_D_00000 "
          "0\n\n1,2\n-8.625,-12.625,\n\n1,2\n12.625,8.625,\n\n");
    const std::string data = folder.read("plot/Level_0/Cell_D_00000");
    std::array<double, 256> values{};
    REQUIRE(data.size() == data.find('\n') + 1 + sizeof values);
    std::memcpy(values.data(), &data[data.find('\n') + 1], sizeof values);
    CHECK(values[16 + 9] == 2.375 - 6.25);
    CHECK(values[128 + 16 + 9] == 6.25 - 2.375);
    CHECK_HAS(message_of([&] { io::write_plotfile(folder.path(), Ramp()); }), "is no plotfile");
}

TEST_CASE("VTK files list the levels and the leaves") {
    const Folder folder;
    io::write_vthb(folder / "a&b.vthb", Ramp());
    CHECK_HAS(folder.read("a&b.vthb"),
              R"(<DataSet index="0" amr_box="0 15 0 7 0 -1" file="a&#38;b.vthb.pieces/0_0.vti"/>)");
    CHECK_HAS(folder.read("a&b.vthb.pieces/0_0.vti"),
              R"(WholeExtent="0 16 0 8 0 0" Origin="0 -1 0")");
    io::write_vtu(folder / "a.vtu", Ramp());
    CHECK_HAS(folder.read("a.vtu"), R"(NumberOfPoints="425" NumberOfCells="272")");
}

TEST_CASE("a checkpoint reads back whole, and one that is cut short is refused") {
    const Folder folder;
    const Ramp ramp;
    io::write_checkpoint(folder / "a", {ramp, {"one", "two"}});
    const io::SavedRun saved = io::read_checkpoint(folder / "a");
    CHECK(saved.notes[1] == "two");
    CHECK(saved.hierarchy.domain == ramp.domain);
    CHECK(saved.hierarchy.levels[1].blocks == ramp.levels[1].blocks);
    CHECK(std::equal(&ramp.cells[128], &ramp.cells[320 - 1], saved.hierarchy.levels[1].values[0]));
    const std::string bytes = folder.read("a");
    for (std::size_t size = 1; size < bytes.size(); size += 97) {
        CHECK_THROWS_AS(io::read_checkpoint(folder.write("b", bytes.substr(0, size))), InputError);
    }
}
