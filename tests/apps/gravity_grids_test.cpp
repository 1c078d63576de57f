#include "program.hpp"

#include <telar/io/table.hpp>

#include <fmt/core.h>

namespace telar::test {
namespace {

std::vector<double> column_of(const std::filesystem::path& csv, const std::string& name) {
    return io::read_table(csv, std::array{io::Column{{name}}}).columns[0];
}

TEST_CASE("an octree mesh of one density is the prism that it fills") {
    const auto data = reference_data("gravity");
    if (!data) {
        return;
    }
    const Workshop shop;
    std::string model;
    for (int cell = 0; cell < 8128; ++cell) {
        model += "0.5\n";
    }
    shop.write("model.den", model);
    shop.write("cube.csv",
               "west,east,south,north,bottom,top,density\n-1600,1600,-1600,1600,-1600,1600,500\n");
    const std::string job = "gravity forward --grid -900,2100,13,2500,4,3,1610 --fields g_z,g_ez ";
    shop.telar(job + "--prisms cube.csv -o one.csv");
    shop.telar(job + "--model model.den -o many.csv --mesh " +
               (*data / "octree_test.msh").string());
    for (const char* field : {"g_z", "g_ez"}) {
        const std::vector<double> many = column_of(shop / "many.csv", field);
        for (std::size_t row = 0; const double one : column_of(shop / "one.csv", field)) {
            CHECK(many.at(row++) == doctest::Approx(one).epsilon(1e-9));
        }
    }
}

TEST_CASE("a grid file has each field at each station's place, and the DEM's reference system") {
    if (!has_module("gdal")) {
        return;
    }
    const Workshop shop;
    const auto gdal = [&](const std::string& command) {
        return shell(fmt::format("cd {} && {}", shop.path().string(), command)).output;
    };
    shop.write("dem.asc",
               "ncols 2\nnrows 2\nxllcorner 500000\nyllcorner 100\ncellsize 50\n10 20\n30 70\n");
    gdal("gdal_translate -a_srs EPSG:32735 dem.asc dem.tif");
    for (const char* dem : {"dem.asc", "dem.tif"}) {
        const std::string job = fmt::format(
            "gravity forward --dem {} --grid 500000,500300,0,400,4,3,90 --fields g_z,g_en -o ",
            dem);
        for (const char* name : {"f.csv", "f.tif", "f.NC"}) {
            const Outcome outcome = shop.telar(job + name);
            REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
        }
        const std::vector<double> exact = column_of(shop / "f.csv", "g_en");
        for (const std::string band : {"-b 2 f.tif", "NETCDF:f.NC:g_en"}) {
            INFO(band, " of ", std::string(dem));
            // Just inside the cell of the second station in the first row.
            CHECK(std::stod(gdal("gdallocationinfo -valonly -geoloc " + band + " 500051 99")) ==
                  doctest::Approx(exact[1]).epsilon(1e-13));
            const std::string about = gdal("gdalinfo " + band.substr(band.rfind(' ') + 1));
            CHECK_HAS(about, "Origin = (499950.000000000000000,500.000000000000000)");
            CHECK((about.find("UTM zone 35S") != std::string::npos) ==
                  (dem == std::string("dem.tif")));
        }
    }
    CHECK_HAS(shop.forward("-o f.tif").output, "only with --grid");
    CHECK_HAS(shop.telar("gravity forward --prisms prisms.csv --grid 0,9,0,0,4,1,5 -o f.nc").output,
              "two stations each way");
}

} // namespace
} // namespace telar::test
