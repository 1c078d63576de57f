#include "../../apps/gravity/inputs.hpp"
#include "../io/translate.hpp"

#include <algorithm>

namespace telar::test {
namespace {

app::GravityModel prisms(const std::string& rows) {
    const Folder folder;
    return app::read_prisms(folder.write("p", "west,east,south,north,bottom,top,density\n" + rows));
}

app::GravityModel mesh_model(const char* values, std::optional<double> no_data = {}) {
    const Folder folder;
    return app::read_mesh_model(folder.write("m", "2 1 2\n0 0 0\n2*100\n50\n10 20\n"),
                                folder.write("d", values), no_data);
}

std::string esri(const std::string& row, const std::string& cell = "30") {
    return "ncols 4\nnrows 1\nxllcorner 28.1\nyllcorner -25\ncellsize " + cell + "\n" + row + "\n";
}

app::GravityModel dem(const std::string& text, std::optional<double> no_data = {}) {
    const Folder folder;
    app::GravityModel model = app::read_dem(folder.write("dem.asc", text), no_data);
    app::add_columns(model, model.dems.at(0), {.reference = 10});
    return model;
}

std::string only_warning(const std::vector<std::string>& warnings) {
    REQUIRE(warnings.size() == 1);
    return warnings.front();
}

TEST_CASE("prisms without volume or density are skipped and counted") {
    const auto model = prisms("0,1,2,3,-5,-4,-100\n0,0,2,3,4,5,100\n0,1,2,3,4,5,0\n");
    REQUIRE(model.prisms.size() == 1);
    CHECK(model.prisms[0].box.low == Point{0, 2, -5});
    CHECK(model.prisms[0].box.high == Point{1, 3, -4});
    CHECK(model.prisms[0].density == -100);
    CHECK(model.skipped == 2);
    CHECK(model.warnings.empty());
    CHECK(prisms("").prisms.empty());
}

TEST_CASE("prism columns have aliases and units") {
    const Folder folder;
    const auto read = [&](const std::string& density) {
        return app::read_prisms(folder.write("p", "XMin,XMax,y_min,y_max,z_min,z_max," + density +
                                                      "\n0,1,0,1,0,1,300"));
    };
    CHECK(read("rho (kg/m^3)").prisms.at(0).density == 300);
    CHECK_HAS(message_of([&] { read("density_g/cm3"); }), "p:1: density must be in kg/m³");
}

TEST_CASE("a bad prism is refused with its line") {
    CHECK_HAS(message_of([] { prisms("2,1,0,1,0,1,9\n"); }), "p:2: west (2) is greater than east");
    CHECK_HAS(message_of([] { prisms("0,1,0,1,5,1,9\n"); }), "p:2: bottom (5) is greater than top");
    CHECK_HAS(message_of([] { prisms("0,2e10,0,1,0,1,9\n"); }), "p:2: the coordinate");
    CHECK_HAS(message_of([] { prisms("0,1,0,1,0,1,2e12\n"); }), "p:2: the density");
    CHECK_HAS(message_of([] { prisms("0,1,0,1,0,1,-99999\n"); }),
              "p:2: the density -99999 is a no-data");
}

TEST_CASE("prisms in the wrong units draw a warning, and small ones do not") {
    CHECK_HAS(only_warning(prisms("0,100,0,100,-50,0,2.67\n").warnings), "look like g/cm³");
    CHECK_HAS(only_warning(prisms("28,29,-26,-25,-900,0,300\n").warnings), "look like degrees");
    CHECK(prisms("-0.5,0.5,-0.5,0.5,-100,0,300\n").warnings.empty());
    CHECK(prisms("10,12,10,12,-3,-1,300\n").warnings.empty());
    std::string rows = "0,100,0,100,-50,0,2670\n";
    for (int row = 0; row < 10; ++row) {
        rows += "0,100,0,100,0,50,-100\n";
    }
    CHECK_HAS(only_warning(prisms(rows).warnings), "10 prisms have the density -100");
}

TEST_CASE("a mesh model is converted to kg/m³, without its air") {
    const auto model = mesh_model("nan\n0.5\n-100\n-0.25\n", -100);
    REQUIRE(model.prisms.size() == 2);
    CHECK(model.skipped == 2);
    CHECK(model.prisms[0].density == 500);
    CHECK(model.prisms[1].density == -250);
    CHECK(model.prisms[1].box.low == Point{100, 0, -30});
    CHECK(model.prisms[1].box.high == Point{200, 50, -10});
    CHECK(model.warnings.empty());
}

TEST_CASE("undeclared air stops a mesh model, and kg/m³ draws a warning") {
    CHECK_HAS(message_of([] { mesh_model("1\n-100\n1\n1\n"); }), "d:2: -100 g/cm³ is no real");
    CHECK_HAS(message_of([] { mesh_model("1\n-200\n1\n-200\n"); }), "--no-data=-200");
    CHECK_HAS(message_of([] { mesh_model("1\n-100\n-99999\n1\n", -100); }), "--no-data=-99999");
    CHECK_HAS(only_warning(mesh_model("0\n2670\n2900\n0\n").warnings),
              "d:2: 2670 looks like kg/m³");
}

TEST_CASE("a DEM is rock above the reference level and water below it") {
    if (!has_module("gdal")) {
        return;
    }
    const auto model = dem(esri("110 -40 10 -99999"), -99999);
    REQUIRE(model.prisms.size() == 2);
    CHECK(model.skipped == 2);
    CHECK(model.prisms[0].box.low == Point{28.1, -25, 10});
    CHECK(model.prisms[0].box.high == Point{model.prisms[1].box.low[0], 5, 110});
    CHECK(model.prisms[0].density == 2670);
    CHECK(model.prisms[1].box.low[2] == -40);
    CHECK(model.prisms[1].box.high[2] == 10);
    CHECK(model.prisms[1].density == 1040 - 2670);
    CHECK(model.warnings.empty());
}

TEST_CASE("undeclared gaps stop a DEM, but a trench does not") {
    if (!has_module("gdal")) {
        return;
    }
    CHECK_HAS(message_of([] { dem(esri("110 -99999 120 130")); }), "--no-data=-99999");
    CHECK_HAS(message_of([] { dem(esri("110 -32768 -32767 130")); }), "--no-data=-32768");
    CHECK_HAS(only_warning(dem(esri("110 -999 120 130")).warnings), "--no-data=-999");
    CHECK(dem(esri("-9900 -9999 -10100 -9800")).warnings.empty());
    CHECK(dem(esri("20 -3.4028234663852886e38 20 20"), -3.4028235e38).skipped == 1);
}

TEST_CASE("a DEM that is not in metres is refused") {
    const Folder folder;
    const auto source = folder.write("a.asc", esri("110 120 130 140"));
    if (!has_module("gdal") || translate(folder, source, "", "probe.tif").empty()) {
        return;
    }
    const auto read = [&](const std::string& system) {
        return app::read_dem(translate(folder, source, "-a_srs " + system, "a.tif"), {});
    };
    CHECK_HAS(message_of([&] { read("EPSG:4326"); }), "in degrees; project it to metres");
    CHECK_HAS(message_of([&] { read("EPSG:2227"); }), "foot\"; project it to metres");
    CHECK_HAS(message_of([&] { read("EPSG:26910+6360"); }), "heights are in \"US survey foot\"");
    CHECK_HAS(message_of([] { dem(esri("110 120 130 140", "0.01")); }), "-s_srs EPSG:4326");
    CHECK_HAS(only_warning(read("EPSG:3857").warnings), "Mercator");
    CHECK(read("EPSG:32735").warnings.empty());
}

TEST_CASE("stations are told apart by content") {
    const Folder folder;
    std::vector<std::string> warnings;
    const auto read = [&](const char* text) {
        return app::read_stations(folder.write("s", text), warnings).points;
    };
    for (const char* text : {"Height,Y,X\n3,2,1\n", "2024\nx y z\n1 2 3\n", "1\n1 2 3 0.5\n"}) {
        CHECK(read(text) == std::vector{Point{1, 2, 3}});
    }
    CHECK(read("easting,northing,upward\n").empty());
    CHECK(warnings.empty());
    CHECK_HAS(message_of([&] { read("x,y,z\n0,0,1e11\n"); }), "s:2: the coordinate");
    read("x,y,z\n28.1,-25.3,0\n28.4,-25.1,0\n");
    CHECK_HAS(warnings.at(0), "look like degrees");
    read("x,y,z\n1000,0,5\n2000,0,-99999\n");
    CHECK_HAS(warnings.at(1), "s:3: the height -99999");
}

TEST_CASE("a station grid includes its ends and runs east fastest") {
    CHECK(
        app::grid_stations("0,10,-1,1,3,2,5") ==
        std::vector<Point>{{0, -1, 5}, {5, -1, 5}, {10, -1, 5}, {0, 1, 5}, {5, 1, 5}, {10, 1, 5}});
    CHECK(app::grid_stations("0,20000,0,20000,150,100,100").at(150 * 20 + 30) ==
          Point{20000.0 * 30 / 149, 20000.0 * 20 / 99, 100});
    CHECK(app::grid_stations("-0.7, 0.1, 2, 2, 4, 1, 0").back() == Point{0.1, 2, 0});
    for (const char* bad :
         {"", "0,1,0,1,2,2", "0,1,0,1,2,2,x", "1,0,0,1,2,2,0", "0,1,0,1,2.5,2,0", "0,1,0,1,0,2,0",
          "0,1,0,1,1,2,0", "0,1,0,1,1e9,1e9,0", "0,1e11,0,1,2,2,0"}) {
        CAPTURE(bad);
        CHECK_THROWS_AS(app::grid_stations(bad), InputError);
    }
}

TEST_CASE("the reference mesh, model and observations are read") {
    const auto data = reference_data("gravity");
    if (!data) {
        return;
    }
    auto model = app::read_mesh_model(*data / "Mesh_10m.msh", *data / "Block_sphere_model.den", {});
    CHECK(model.prisms.size() == 683);
    CHECK(model.skipped == 47 * 47 * 20 - 683);
    CHECK(app::read_stations(*data / "Obs_loc_TMI.obs", model.warnings).points ==
          app::read_stations(*data / "block_sphere_ref.csv", model.warnings).points);
    CHECK(model.warnings.empty());
}

TEST_CASE("the Bushveld DEM has 29 of the reference stations inside its prisms") {
    const auto data = reference_data("gravity");
    if (!data || !has_module("gdal")) {
        return;
    }
    auto model = app::read_dem(*data / "bushveld_dem.grd", {});
    app::add_columns(model, model.dems.at(0), {});
    REQUIRE(model.prisms.size() == 419 * 240);
    CHECK(model.prisms[0].box.centre(0) == doctest::Approx(-351039.28).epsilon(1e-14));
    CHECK(model.prisms[0].box.high[1] == model.prisms[419].box.low[1]);
    const auto inside = [&](const Point& station) {
        return std::ranges::any_of(model.prisms,
                                   [&](const auto& prism) { return prism.box.contains(station); });
    };
    CHECK(std::ranges::count_if(
              app::read_stations(*data / "bushveld_ref.csv", model.warnings).points, inside) == 29);
    CHECK(app::read_stations(*data / "bushveld_stations.csv", model.warnings).points.size() ==
          3877);
    CHECK(model.warnings.empty());
}

} // namespace
} // namespace telar::test
