#include "program.hpp"

#include <telar/io/raster.hpp>
#include <telar/io/table.hpp>

#include <fmt/core.h>

using namespace telar;
using namespace telar::test;

namespace {

double surface(double x, double y) {
    return 3 + 2 * (x - 500'000) - (y - 4e6) + 0.01 * (x - 500'000) * (y - 4e6);
}

/// A grid of 6 × 5 cells of 10 m, with one gap.
struct Survey : Workshop {
    Survey() {
        std::string grid =
            "ncols 6\nnrows 5\nxllcorner 500000\nyllcorner 4000000\ncellsize 10\nNODATA_value 0\n";
        for (int at = 0; at < 30; ++at) {
            const int row = at / 6;
            grid += fmt::format(
                "{}{}", at == 8 ? 0 : surface(500'005 + 10 * (at % 6), 4'000'045 - 10 * row),
                at % 6 == 5 ? '\n' : ' ');
        }
        write("dem.asc", grid);
    }

    std::vector<double> column(const char* file, const char* name) const {
        return io::read_table(path() / file, std::vector<io::Column>{{{name}}}, true).columns[0];
    }
};

} // namespace

TEST_CASE("a raster's trend keeps its place and its gaps, in every format") {
    if (!has_module("gdal") || !has_module("cairo")) {
        return;
    }
    const Survey shop;
    REQUIRE(shell("cd " + shop.path().string() +
                  " && gdal_translate -q -oo DATATYPE=Float64 -a_srs EPSG:32613 dem.asc dem.tif")
                .status == 0);
    for (const std::string name : {"t.tif", "t.nc", "t.asc"}) {
        const Outcome outcome =
            shop.telar("terrain fit dem.tif --degree 2 --memory 1e-7 --report r.json --model "
                       "m.json --plot p.png --by-degree d.csv -o " +
                           name,
                       name == "t.nc" ? mpirun(2) : "");
        REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
        const io::Raster trend = io::read_raster(shop / name);
        CHECK(trend.x_edges.front() == 500'000);
        CHECK(trend.y_edges.back() == 4'000'050);
        CHECK(trend.values[0] == doctest::Approx(surface(500'005, 4'000'005)).epsilon(1e-12));
        CHECK(std::isnan(trend.values[20]));
        CHECK(
            (name == "t.asc" || trend.reference_system.find("UTM zone 13N") != std::string::npos));
    }
    CHECK(shop.json("r.json")["choices"]["streamed"] == true);
    CHECK(shop.json("r.json")["result"]["rmse"] < 1e-12);
    CHECK(shop.column("d.csv", "terms") == std::vector<double>{1, 3, 6});
    CHECK(shop.read("p.png").starts_with("\x89PNG"));

    REQUIRE(shop.telar("terrain evaluate m.json --cell-size 4 --derivative x -o s.csv").status ==
            0);
    CHECK(shop.column("s.csv", "slope_x")[0] ==
          doctest::Approx(2 + 0.01 * (shop.column("s.csv", "y")[0] - 4e6)).epsilon(1e-10));
    shop.write("sites.csv", "lat,lon\n36.1449,-104.9997\n36.2,-105\n");
    CHECK_HAS(shop.telar("terrain evaluate m.json --points sites.csv -o e.csv").output,
              "1 value outside");
    CHECK(shop.column("e.csv", "extrapolated") == std::vector<double>{0, 1});
    REQUIRE(
        shop.telar("terrain fit dem.tif --degree 3 --target-r2 0.9 --fill -o f.csv --report r.json")
            .status == 0);
    CHECK(shop.json("r.json")["result"]["degree"][0] == 1);
    CHECK(!std::isnan(shop.column("f.csv", "trend")[8]));
}

TEST_CASE("marks of no data are in a raster's stored numbers, and old companions go") {
    if (!has_module("gdal")) {
        return;
    }
    const Survey shop;
    shop.write("raw.asc", "ncols 3\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n10 -32768 30\n");
    REQUIRE(
        shell("cd " + shop.path().string() +
              " && gdal_translate -q -ot Int16 -a_scale 0.1 -a_srs EPSG:32613 raw.asc scaled.tif")
            .status == 0);
    CHECK_HAS(shop.telar("terrain fit scaled.tif --degree 0").output, "--no-data -32768");
    shop.write("t.asc.aux.xml", "<PAMDataset/>");
    CHECK_HAS(shop.telar("terrain fit scaled.tif --degree 0 --no-data -32768 -o t.asc").output,
              "0,1,1,0");
    CHECK(!std::filesystem::exists(shop / "t.asc.aux.xml"));
    CHECK_HAS(io::read_raster(shop / "t.asc").reference_system, "UTM zone 13N");
}

TEST_CASE("points are read with names or without, and across 180°") {
    const Survey shop;
    shop.write("bare.xyz", "0 0 1\n1 0 3\n0 1 4\n1 1 6\n2 2 nan\n");
    REQUIRE(shop.telar("terrain fit bare.xyz --degree 1 --fill -o t.csv --model m.json").status ==
            0);
    CHECK(shop.column("t.csv", "trend")[4] == doctest::Approx(11));
    CHECK(shop.json("m.json")["monomials"]["coefficients"][1][0].get<double>() ==
          doctest::Approx(3));
    shop.write(
        "sea.csv",
        "Lon;Lat;depth;w\n179;0;1,5;1\n-179;0;3,5;2\n179;1;1,5;1\n-178;1;4,5;1\n-178;2;99,0;0\n");
    REQUIRE(shop.telar("terrain fit sea.csv --weights w --degree 1 --model m.json").status == 0);
    shop.write("at.csv", "lon,lat\n-180,0.5\n");
    REQUIRE(shop.telar("terrain evaluate m.json --points at.csv -o e.csv").status == 0);
    CHECK(shop.column("e.csv", "trend")[0] == doctest::Approx(2.5));
    shop.write("far.csv", "x (km),y (km),rain\n0,0,1\n900,0,2\n0,900,3\n");
    CHECK_HAS(shop.telar("terrain fit far.csv --degree 1 --model m.json").output,
              "3 values of rain");
    CHECK_HAS(shop.telar("terrain evaluate m.json --points at.csv").output, "is in degrees");
    shop.write("at.csv", "x_m,y_m\n1,1\n");
    CHECK_HAS(shop.telar("terrain evaluate m.json --points at.csv").output,
              "convert them to one unit");
    CHECK_HAS(shop.telar("terrain fit sea.csv --degree 1").output, "which column to fit: depth, w");
    shop.write("bad.csv", "x,y,z,w\n0,0,1,1\n1,,1,-1\n");
    CHECK_HAS(shop.telar("terrain fit bad.csv --degree 0").output, "bad.csv:3: y is missing");
    CHECK_HAS(shop.telar("terrain fit bad.csv --degree 0 --weights w").output,
              "bad.csv:3: -1 is no weight");
}

TEST_CASE("a model of version 1 opens, and a newer or damaged one is refused") {
    const Survey shop;
    const auto evaluate = [&](const std::string& from, const std::string& to) {
        std::string model =
            R"({"format": "telar terrain model", "version": 1, "terms": "tensor", "level": 10,
            "data": {"name": "z", "unit": "m", "geographic": false, "coordinate_unit": "", "reference_system": ""},
            "x": {"degree": 2, "basis": "chebyshev", "first": 0, "last": 4},
            "y": {"degree": 1, "basis": "gram", "first": 3, "last": 0, "nodes": 4},
            "coefficients": [[2, 0, 4], [0, 1, 0]]})";
        shop.write("m.json", model.replace(model.find(from), from.size(), to));
        shop.write("at.csv", "x,y\n3,0\n");
        return shop.telar("terrain evaluate m.json --points at.csv -o e.csv");
    };
    REQUIRE(evaluate("", "").status == 0);
    CHECK(shop.column("e.csv", "trend")[0] ==
          doctest::Approx(10 + 0.5 * (2 + 4 * -0.5) + 0.5 * 1.5 / std::sqrt(5)).epsilon(1e-14));
    CHECK_HAS(evaluate("\"version\": 1", "\"version\": 2").output, "its version is 2");
    CHECK(evaluate("\"nodes\": 4", "\"nodes\": 1").status == 2);
    CHECK(evaluate(", [0, 1, 0]", "").status == 2);
    CHECK(evaluate("]]}", "").status == 2);
}
