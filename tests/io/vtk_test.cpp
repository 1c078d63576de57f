#include "../geometry/shapes.hpp"

#include <telar/io/vtk.hpp>

#include <cstring>

using namespace telar;
using namespace telar::test;

namespace {

/// Follows an array's offset into the appended data, as a reader does.
template <class T>
std::vector<T> array_named(const std::string& file, const std::string& name) {
    const std::size_t declared = file.find("Name=\"" + name + '"');
    REQUIRE(declared != std::string::npos);
    const std::size_t offset = std::stoul(file.substr(file.find("offset=\"", declared) + 8));
    const char* const block = &file.at(file.find('_', file.find("<AppendedData")) + 1 + offset);
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, block, sizeof(bytes));
    std::vector<T> values(bytes / sizeof(T));
    std::memcpy(values.data(), block + sizeof(bytes), bytes);
    return values;
}

} // namespace

TEST_CASE("a .vtu file holds the mesh, its tags, its faces and the arrays") {
    Mesh mesh = cube();
    mesh.triangles.resize(2);
    mesh.tags = {4, -5};
    mesh.faces = {9, 9};
    const std::array<io::CellArray, 1> arrays{
        {{"<p> & \"q\"", [](std::size_t cell) { return 0.1 + static_cast<double>(cell); }}}};
    const Folder folder;

    io::write_vtu(folder / "a.vtu", mesh, arrays);

    const std::string file = folder.read("a.vtu");
    CHECK_HAS(file, R"(NumberOfPoints="8" NumberOfCells="2")");
    CHECK(array_named<Point>(file, "Points") == mesh.vertices);
    CHECK(array_named<std::int64_t>(file, "connectivity") ==
          std::vector<std::int64_t>{0, 2, 3, 0, 3, 1});
    CHECK(array_named<std::int64_t>(file, "offsets") == std::vector<std::int64_t>{3, 6});
    CHECK(array_named<char>(file, "types") == std::vector<char>{5, 5});
    CHECK(array_named<double>(file, "&#60;p&#62; &#38; &#34;q&#34;") == std::vector{0.1, 1.1});
    CHECK(array_named<std::int32_t>(file, "tag") == mesh.tags);
    CHECK(array_named<std::uint32_t>(file, "face") == mesh.faces);
}

TEST_CASE("a .pvd file names its parts relative to itself") {
    const Folder folder;
    const std::array<io::SeriesEntry, 2> entries{
        {{62.5, folder / "a&b.vtu"}, {1000, folder / "more/c.vtu"}}};
    io::write_pvd(folder / "sweep.pvd", entries);
    CHECK_HAS(folder.read("sweep.pvd"), R"(timestep="62.5" part="0" file="a&#38;b.vtu")");
    CHECK_HAS(folder.read("sweep.pvd"), R"(timestep="1000" part="0" file="more/c.vtu")");
}
