#include "translate.hpp"

#include <telar/io/module.hpp>
#include <telar/io/raster.hpp>
#include <telar/io/unit.hpp>

#include <cmath>

namespace telar::test {
namespace {

constexpr double precise = 1234.56789012; // Not a single-precision number.

std::string esri(const std::string& body = "1234.56789012 2 3\n4 5 -9999\n") {
    return "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 10\nNODATA_value -9999\n" +
           body;
}

void check_sample(const io::Raster& raster) {
    CHECK(raster.x_edges == std::vector<double>{100, 110, 120, 130});
    CHECK(raster.y_edges == std::vector<double>{200, 210, 220});
    REQUIRE(raster.values.size() == 6);
    CHECK(raster.values[0] == 4);
    CHECK(std::isnan(raster.values[2]));
    CHECK(raster.values[3] == precise);
    CHECK(raster.values[5] == 3);
}

TEST_CASE("text grids are read from the south, in double precision") {
    if (!has_module("gdal")) {
        return;
    }
    const Folder folder;
    check_sample(io::read_raster(folder.write("a.asc", esri())));
    check_sample(
        io::read_raster(folder.write("comma.asc", esri("1234,56789012 2 3\n4 5 -9999\n"))));
    check_sample(io::read_raster(folder.write(
        "a.grd", "DSAA\n3 2\n105 125\n205 215\n2 1235\n4 5 1.70141e38\n1234.56789012 2 3\n")));
}

TEST_CASE("binary rasters give their values, scale and reference system") {
    const Folder folder;
    const auto source = folder.write("a.asc", esri());
    if (!has_module("gdal") || translate(folder, source, "", "probe.tif").empty()) {
        return;
    }
    const auto read = [&](const std::string& options, const std::string& name) {
        return io::read_raster(translate(folder, source, "-oo DATATYPE=Float64 " + options, name));
    };
    for (const std::string name : {"a.tif", "a.nc", "a.ers", "a.img"}) {
        CAPTURE(name);
        const io::Raster raster = read("-a_srs EPSG:32735", name);
        check_sample(raster);
        CHECK(io::spells(raster.coordinate_unit, io::Unit::metre));
        CHECK_FALSE(raster.geographic);
    }
    const io::Raster scaled = read("-a_scale 0.5 -a_offset 100", "scaled.tif");
    CHECK(scaled.values[0] == 102);
    CHECK(std::isnan(scaled.values[2]));
    const io::Raster mirrored = read("-a_ullr 130 200 100 220", "mirrored.tif");
    CHECK(mirrored.x_edges == scaled.x_edges);
    CHECK(mirrored.y_edges == scaled.y_edges);
    CHECK(mirrored.values[2] == precise);
    CHECK(read("-a_srs EPSG:4326", "degrees.tif").geographic);
    CHECK_FALSE(read("", "unstated.nc").geographic);
    CHECK(read("-a_srs EPSG:2227", "feet.tif").coordinate_unit == "US survey foot");
}

TEST_CASE("a bad raster is refused with the cause") {
    if (!has_module("gdal")) {
        return;
    }
    const Folder folder;
    const auto refusal = [&](const char* name, const std::string& content) {
        return message_of([&] { io::read_raster(folder.write(name, content)); });
    };
    CHECK_HAS(refusal("a.asc", esri("1 2 3\n4 x 6\n")), "a.asc:8: \"x\" is not a plain number");
    CHECK_HAS(refusal("b.asc", esri("1 2 3\n4 5\n")), "5 values, but the header gives 6");
    CHECK_HAS(refusal("c.asc", esri("1 2 3 4\n4 5 6 7\n")), "8 values, but the header gives 6");
    CHECK_HAS(
        refusal("d.asc", "ncols 900000\nnrows 900000\nxllcorner 0\nyllcorner 0\ncellsize 1\n1\n"),
        "more than the limit");
    CHECK_HAS(refusal("e.tif", "no raster"), "cannot read as a raster");
    const std::string envi = "ENVI\nsamples = 2\nlines = 2\nbands = 1\ndata type = 1\n";
    folder.write("f.hdr", envi);
    CHECK_HAS(refusal("f.bin", "abcd"), "does not say where its cells are");
    folder.write("g.hdr", envi + "map info = {Arbitrary, 1, 1, 0, 0, 10, 10, rotation=30}\n");
    CHECK_HAS(refusal("g.bin", "abcd"), "rotated");
}

TEST_CASE("a raster must be a local file that holds its own data") {
    if (!has_module("gdal")) {
        return;
    }
    const Folder folder;
    const std::string source = folder.write("a.asc", esri());
    CHECK_HAS(message_of([&] { io::read_raster("/vsisubfile/0," + source); }), "No such file");
    const auto indirect = folder.write(
        "a.vrt", "<VRTDataset rasterXSize='3' rasterYSize='2'><GeoTransform>0,1,0,0,0,-1"
                 "</GeoTransform><VRTRasterBand><SimpleSource><SourceFilename>" +
                     source + "</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>");
    CHECK_HAS(message_of([&] { io::read_raster(indirect); }), "not supported");
}

TEST_CASE("an absent module is named, with the option that builds it") {
    CHECK_HAS(message_of<Error>([] { io::module_function("absent", "entry", "this"); }),
              "this needs the module libtelar-absent.so, which is built with -Dabsent=enabled");
}

} // namespace
} // namespace telar::test
