#include "../../bench/gravity/models.hpp"
#include "program.hpp"

#include <telar/io/table.hpp>

using namespace telar;
using namespace telar::test;

namespace {

std::vector<double> column(const Workshop& shop, const char* name) {
    return io::read_table(shop / "out.csv", std::array{io::Column{{name}}}, true).columns[0];
}

/// g_z of the workshop's prism, by the corner formula.
doctest::Approx g_z_at(const Point& station) {
    const gravity::Prism prism{{{-50, -50, -150}, {50, 50, -50}}, 500};
    return doctest::Approx(bench::reference_fields({&prism, 1}, station)[3]).epsilon(1e-9).scale(0);
}

} // namespace

TEST_CASE(
    "gravity forward writes the fields asked for, in the stations' order, on any rank count") {
    const Workshop shop;
    for (const std::string& launcher : {std::string(), mpirun(2)}) {
        const Outcome outcome = shop.forward("--fields g_zz,G_Z -o out.csv", launcher);
        REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
        CHECK(std::ranges::count(outcome.output, '\n') == 1);
        CHECK(shop.read("out.csv").starts_with("easting,northing,upward,g_zz,g_z\n200,0,0,"));
        CHECK(column(shop, "g_z")[0] == g_z_at({200, 0, 0}));
        CHECK(column(shop, "g_z")[1] == g_z_at({0, 0, 0}));
    }
    CHECK_HAS(shop.forward("--fields g_zz,g_z").output, shop.read("out.csv").substr(0, 50).c_str());
}

TEST_CASE("a mesh, a DEM and a table of the same prism give the same field on a grid") {
    const Workshop shop;
    shop.write("mesh.msh", "2 1 1\n-50 -50 -50\n2*100\n100\n100\n");
    shop.write("model.den", "0.5\n-100\n");
    shop.write("dem.asc", "ncols 1\nnrows 1\nxllcorner -50\nyllcorner -50\ncellsize 100\n-50\n");
    std::vector<std::string> sources{"--prisms prisms.csv",
                                     "--mesh mesh.msh --model model.den --no-data -100"};
    if (has_module("gdal")) {
        sources.emplace_back("--dem dem.asc --reference -150 --density 500");
    }
    for (const std::string& source : sources) {
        const Outcome outcome =
            shop.telar("gravity forward --grid -300,300,0,400,3,2,10 -o out.csv " + source);
        REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
        CHECK(column(shop, "easting") == std::vector<double>{-300, 0, 300, -300, 0, 300});
        CHECK(column(shop, "g_z")[5] == g_z_at({300, 400, 10}));
    }
}

TEST_CASE("stations inside and on edges are counted") {
    const Workshop shop;
    shop.write("stations.csv", "x,y,z\n0,0,-100\n50,50,-100\n");
    const Outcome outcome = shop.forward("--fields all -o out.csv --report report.json");
    CHECK_HAS(outcome.output, "1 station inside");
    CHECK_HAS(outcome.output, "warning: 1 station on an edge");
    CHECK(std::isnan(column(shop, "g_en")[1]));
    CHECK(shop.json("report.json")["result"]["buried_stations"] == 1);
}

TEST_CASE("a station on a mesh's ground is on it, although the widths are not exact in binary") {
    const Workshop shop;
    shop.write("mesh.msh", "1 1 20\n0 0 100\n100\n100\n20*3.3\n");
    for (const auto& [air, level] : {std::pair{12, "60.4"}, {3, "90.1"}, {19, "37.3"}}) {
        std::string model;
        for (int cell = 0; cell < 20; ++cell) {
            model += cell < air ? "nan\n" : "2.67\n";
        }
        shop.write("model.den", model);
        shop.write("stations.csv", std::string("x,y,z\n50,50,") + level + "\n");
        REQUIRE(shop.telar("gravity forward --mesh mesh.msh --model model.den --stations "
                           "stations.csv --fields tensor -o out.csv")
                    .status == 0);
        CHECK(std::abs(column(shop, "g_ee")[0] + column(shop, "g_nn")[0] +
                       column(shop, "g_zz")[0]) < 1e-6);
    }
}

TEST_CASE("a tolerance that rounding forbids gives status 3, with the result saved and marked") {
    const Workshop shop;
    shop.write("prisms.csv",
               "west,east,south,north,bottom,top,density\n0,100,0,100,-3000,-2900,2670\n"
               "0,37,0,100,-3000,-2900,-2670\n37,100,0,100,-3000,-2900,-2669.999999\n");
    const Outcome outcome = shop.forward("-o out.csv --report report.json");
    CHECK(outcome.status == 3);
    CHECK_HAS(outcome.output, "cancel");
    CHECK(column(shop, "g_z").size() == 3);
    CHECK(shop.json("report.json")["result"]["tolerance_met"] == false);
}

TEST_CASE("ranks that read different inputs stop") {
    const Workshop shop;
    shop.write("other.csv", "x,y,z\n200,0,0\n0,0,0\n100,0,1\n");
    const Outcome outcome =
        shop.forward(": -np 1 " + built("apps/telar").string() +
                         " gravity forward --prisms prisms.csv --stations other.csv",
                     mpirun(1));
    CHECK(outcome.status == 2);
    CHECK_HAS(outcome.output, "different prisms, stations or options");
}

TEST_CASE("bad usage and bad input give status 2, name the cause and harm no file") {
    const Workshop shop;
    shop.write("out.csv", "earlier");
    shop.write("bad.csv",
               "west,east,south,north,bottom,top,density\n0,1,0,1,0,1,900\n5,1,0,1,0,1,900\n");
    const auto refusal = [&](const Outcome& outcome) {
        CHECK(outcome.status == 2);
        CHECK(shop.read("out.csv") == "earlier");
        return outcome.output;
    };
    CHECK_HAS(
        refusal(shop.telar("gravity forward --prisms bad.csv --stations stations.csv -o out.csv")),
        "bad.csv:3");
    CHECK_HAS(refusal(shop.telar("gravity forward --stations stations.csv")),
              "give one of --prisms");
    CHECK_HAS(refusal(shop.forward("-o out.csv --precision mixed")), "cannot meet");
    CHECK_HAS(refusal(shop.forward("-o out.csv --density 3000")), "--dem alone");
    CHECK_HAS(refusal(shop.forward("-o out.csv --method fmm")), "direct");
    CHECK_HAS(refusal(shop.forward("-o out.csv --cpus many")), "--cpus");
    CHECK_HAS(refusal(shop.forward("-o out.tif")), ".csv");
    CHECK_HAS(refusal(shop.forward("-o stations.csv")), "input");
    CHECK_HAS(refusal(shop.telar("gravity")), "name a command");
    CHECK(shop.forward(">/dev/full").status == 1);
}
