#include "../io/translate.hpp"
#include "program.hpp"

#include <telar/io/table.hpp>
#include <telar/io/ubc.hpp>

#include <fmt/core.h>

#include <cmath>
#include <numbers>

using namespace telar;
using namespace telar::test;

namespace {

std::vector<double> column(const Workshop& shop, const char* file, const char* name) {
    return io::read_table(shop / file, std::array{io::Column{{name}}}, true).columns[0];
}

std::string succeed(const Workshop& shop, const std::string& arguments,
                    const std::string& launcher = "") {
    const Outcome outcome = shop.telar("gravity " + arguments, launcher);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    return outcome.output;
}

std::string refusal(const Workshop& shop, const std::string& arguments) {
    const Outcome outcome = shop.telar("gravity " + arguments);
    CHECK(outcome.status == 2);
    return outcome.output;
}

/// An ESRI grid of `height(x, y)`.
template <class Height>
std::string grid(double west, double south, double cell, int side, Height height) {
    std::string text =
        fmt::format("ncols {0}\nnrows {0}\nxllcorner {1}\nyllcorner {2}\ncellsize {3}\n", side,
                    west, south, cell);
    for (int row = side - 1; row >= 0; --row) {
        for (int at = 0; at < side; ++at) {
            text +=
                fmt::format("{} ", height(west + cell * (at + 0.5), south + cell * (row + 0.5)));
        }
        text += '\n';
    }
    return text;
}

/// A block of 12 × 12 × 6 cells whose middle is dense, under 100 stations.
void write_block(const Workshop& shop, double value) {
    shop.write("mesh.msh", "12 12 7\n0 0 10\n12*10\n12*10\n7*10\n");
    std::string model;
    for (int cell = 0; cell < 12 * 12 * 7; ++cell) {
        const bool inside = std::abs(cell / 7 % 12 - 4) < 2 && std::abs(cell / 84 - 7) < 2 &&
                            std::abs(cell % 7 - 3) < 2;
        model += fmt::format("{}\n", inside ? value : 0);
    }
    shop.write("true.mod", model);
}
constexpr auto block_survey =
    "forward --mesh mesh.msh --model true.mod --grid 6,114,6,114,10,10,3 -o data.csv ";

Box strongest_cell(const std::filesystem::path& mesh, const std::filesystem::path& model) {
    const io::UbcMesh cells = io::read_ubc_mesh(mesh);
    const std::vector<double> values = io::read_ubc_model(model, cells).columns[0];
    return cells.cell(std::ranges::max_element(values) - values.begin());
}

} // namespace

TEST_CASE("terrain gives the effect, the correction and the Bouguer anomaly of a plateau") {
    if (!has_module("gdal")) {
        return;
    }
    const Workshop shop;
    shop.write("wide.asc", grid(-5e4, -5e4, 1000, 100, [](double, double) { return 100; }));
    shop.write("fine.asc", grid(-300, -300, 20, 30, [](double, double) { return 100; }));
    shop.write(
        "s.csv",
        "Station;X;Y;Elevation;Latitude;Gravity (mGal)\nA;0;0;100;45;980600,5\nB;10;5;100;45;\n");
    succeed(shop, "terrain --dem wide.asc --dem fine.asc --stations s.csv --radius 40000 -o t.csv");
    const double slab = 11.19688;
    const double cylinder = slab / 100 * (100 + 4e4 - std::hypot(4e4, 100));
    CHECK(column(shop, "t.csv", "topographic_effect")[0] ==
          doctest::Approx(cylinder).epsilon(1e-5));
    CHECK(std::abs(column(shop, "t.csv", "terrain_correction")[0] - (slab - cylinder)) < 1e-4);
    CHECK(std::abs(column(shop, "t.csv", "bouguer")[0] -
                   (980600.5 - 980619.777 + 30.855 - cylinder)) < 5e-3);
    CHECK(std::isnan(column(shop, "t.csv", "bouguer")[1]));

    shop.write("rock.asc", grid(-6e4, -6e4, 6e4, 2, [](double, double) { return 1335; }));
    shop.write("xy.csv", "x,y\n0,0\n");
    succeed(shop, "terrain --dem wide.asc --stations xy.csv --drape 0 --density-grid rock.asc "
                  "--radius 40000 -o t.csv");
    CHECK(column(shop, "t.csv", "upward")[0] == 100);
    CHECK(std::abs(column(shop, "t.csv", "terrain_correction")[0] - (slab - cylinder) / 2) < 1e-4);

    CHECK_HAS(succeed(shop, "terrain --dem fine.asc --stations s.csv --radius 500"),
              "ends inside the radius");
    shop.write("far.csv", "x,y,z\n7e5,7e6,0\n");
    CHECK_HAS(refusal(shop, "terrain --dem wide.asc --stations far.csv"),
              "no station lies on the DEM");
    shop.write("angles.csv", "lon,lat,z\n28,-25,0\n");
    CHECK_HAS(refusal(shop, "terrain --dem wide.asc --stations angles.csv"), "no reference system");
}

TEST_CASE("a hill in longitude and latitude attracts as the same hill in metres") {
    if (!has_module("gdal")) {
        return;
    }
    const Workshop shop;
    const auto hill = [](double east, double north) {
        return 200 + 900 * std::exp(-(east * east + 2 * north * north) / 8e6);
    };
    // At 60° north on WGS 84. The meridian of 27° is the middle of UTM zone 35, which scales by
    // 0.9996.
    const auto in_degrees = [&](double longitude, double latitude) {
        return hill((longitude - 27) * 55'800.0, (latitude - 60) * 111'412.3);
    };
    shop.write("metres.asc", grid(-12'025, -12'025, 50, 481, hill));
    translate(shop, shop.write("d.asc", grid(26.7495, 59.7495, 0.001, 501, in_degrees)),
              "-a_srs EPSG:4326", "degrees.tif");
    translate(shop,
              shop.write("u.asc",
                         grid(497'000, 6'648'411.2, 40, 150,
                              [&](double x, double y) { return hill(x - 5e5, y - 6'651'411.2); })),
              "-a_srs EPSG:32635", "utm.tif");
    shop.write("xy.csv", "x,y,z\n0,0,1200\n2790,0,700\n0,-2228.2,700\n");
    shop.write("angles.csv", "longitude,latitude,height\n27,60,1200\n27.05,60,700\n27,59.98,700\n");
    succeed(shop, "terrain --dem metres.asc --stations xy.csv --radius 8000 -o plain.csv");
    const std::vector<double> expected = column(shop, "plain.csv", "topographic_effect");
    for (const char* dems :
         {"--dem degrees.tif", "--dem d.asc", "--dem degrees.tif --dem utm.tif"}) {
        succeed(shop, fmt::format("terrain {} --stations angles.csv --radius 8000 -o t.csv", dems));
        CHECK(column(shop, "t.csv", "longitude")[1] == 27.05);
        for (std::size_t row = 0;
             const double effect : column(shop, "t.csv", "topographic_effect")) {
            CHECK(effect == doctest::Approx(expected.at(row++)).epsilon(1e-3));
        }
    }
    succeed(shop,
            "terrain --dem degrees.tif --grid 26.9,27.1,59.9,60.1,3,3,1200 --radius 8000 -o t.nc");
    const std::string middle =
        shell(fmt::format("gdallocationinfo -valonly -geoloc NETCDF:{}:topographic_effect 27 60",
                          (shop / "t.nc").string()))
            .output;
    CHECK(std::stod(middle) == doctest::Approx(expected[0]).epsilon(1e-3));
    CHECK_HAS(refusal(shop, "terrain --dem degrees.tif --stations xy.csv"),
              "xy.csv:3: (2790, 0) is no longitude");
}

TEST_CASE("magnetic fields come from susceptibility, remanence, or a ratio of them") {
    const Workshop shop;
    const auto field = [&](const char* header, const std::string& values, const char* options) {
        shop.write("prisms.csv",
                   fmt::format("west,east,south,north,bottom,top,{}\n-50,50,-50,50,-150,-50,{}\n",
                               header, values));
        const Outcome outcome = shop.forward(fmt::format("--fields b_u -o b.csv {}", options));
        REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
        return column(shop, "b.csv", "b_u")[1];
    };
    // Above the prism T_zz is 56.5222 E for 500 kg/m³.
    const double per_ampere = 100 * 56.5222e-9 / (6.6743e-11 * 500);
    const double induced = -0.01 * 50'000 / (400 * std::numbers::pi) * per_ampere;
    CHECK(field("remanence_e,remanence_n,remanence_u (A/m)", "0,0,2", "") ==
          doctest::Approx(2 * per_ampere).epsilon(1e-5));
    CHECK(field("Susceptibility", "0.01", "--inducing 50000,90,0") ==
          doctest::Approx(induced).epsilon(1e-5));
    CHECK(field("chi", "0.01", "--inducing 50000,90,0 --remanence 3,-90,0") ==
          doctest::Approx(-2 * induced).epsilon(1e-5));
    CHECK_HAS(shop.forward("--fields tmi").output, "give the Earth's field");
    shop.write("prisms.csv",
               "west,east,south,north,bottom,top,susceptibility (cgs)\n0,1,0,1,0,1,0.1\n");
    CHECK_HAS(shop.forward("--fields tmi --inducing 50000,90,0").output, "must be in SI");
}

TEST_CASE("invert writes a model that gives its predicted data, on one rank as on three") {
    const Workshop shop;
    write_block(shop, 0.4);
    succeed(shop, block_survey + std::string("--fields g_z,tensor"));
    const std::string job = "invert --mesh mesh.msh --data data.csv --lower 0 --gpus 0 ";
    CHECK_HAS(refusal(shop, job + "--noise 1 -o out"), "choose g_z");
    CHECK_HAS(refusal(shop, job + "--fields g_z -o out"), "have no errors");
    CHECK_HAS(refusal(shop, job + "--fields g_z --noise 1 --upper 400 -o out"), "in g/cm³");
    CHECK(!std::filesystem::exists(shop / "out"));
    CHECK_HAS(succeed(shop, job + "--fields tensor --noise 0.2 -o out --report r.json"),
              "144 cells inactive");
    CHECK(shop.json("r.json")["result"]["misfit"].get<double>() ==
          doctest::Approx(0.985).epsilon(0.02).scale(0));
    CHECK(Box{{30, 60, -40}, {60, 90, -10}}.contains(
        strongest_cell(shop / "mesh.msh", shop / "out/model.den").low));
    CHECK_HAS(shop.read("out/model.vtu"), "NumberOfCells=\"864\"");
    CHECK((!has_module("cairo") || shop.read("out/inversion.png").starts_with("\x89PNG")));
    succeed(shop, "forward --mesh mesh.msh --model out/model.den --no-data=-100 --stations "
                  "data.csv --fields g_nz -o again.csv");
    succeed(shop, job + "--fields tensor --noise 0.2 -o three", mpirun(3));
    const std::vector<double> predicted = column(shop, "out/predicted.csv", "g_nz");
    for (const char* other : {"again.csv", "three/predicted.csv"}) {
        for (std::size_t row = 0; const double value : column(shop, other, "g_nz")) {
            CHECK(std::abs(value - predicted.at(row++)) < 1e-3);
        }
    }
    CHECK(shop.telar("gravity " + job + "--fields g_z --noise 1e-4 --upper 0.001 -o low").status ==
          3);
    CHECK(std::filesystem::exists(shop / "low/model.den"));
}

TEST_CASE("UBC-GIF gradients have x north, and magnetic files state their field") {
    const Workshop shop;
    write_block(shop, 0.05);
    const auto steps_from_truth = [&](const std::string& head, const char* options,
                                      const std::function<std::string(std::size_t)>& rest) {
        succeed(shop, block_survey + std::string(options));
        std::string text = head + "100\n";
        const std::vector<double> north = column(shop, "data.csv", "northing");
        for (std::size_t row = 0; const double east : column(shop, "data.csv", "easting")) {
            text += fmt::format("{} {} 3 {}\n", east, north[row], rest(row));
            ++row;
        }
        shop.write("data.obs", text);
        succeed(shop, "invert --mesh mesh.msh --data data.obs --reference-model true.mod -o out "
                      "--report r.json");
        return shop.json("r.json")["result"]["steps"].size();
    };
    const auto at = [&](const char* name, std::size_t row) {
        return column(shop, "data.csv", name)[row];
    };
    CHECK(steps_from_truth("datacomp=xx, xz,uv\n", "--fields tensor", [&](std::size_t row) {
              return fmt::format("{} {} {} 0.01 0.01 0.01", at("g_nn", row), at("g_nz", row),
                                 (at("g_nn", row) - at("g_ee", row)) / 2);
          }) == 0);
    CHECK(steps_from_truth(
              "-35 20 50000\n-35 20 1\n", "--fields tmi --inducing 50000,-35,20",
              [&](std::size_t row) { return fmt::format("{} 0.1", at("tmi", row)); }) == 0);
    CHECK(std::filesystem::exists(shop / "out/model.sus"));
}

TEST_CASE("the Bouguer anomaly keeps the surveyed height of a draped station, and holds below sea "
          "level") {
    if (!has_module("gdal")) {
        return;
    }
    const Workshop shop;
    const auto bouguer = [&](double ground, double height, const char* options) {
        shop.write("flat.asc", grid(-5e7, -5e7, 1e7, 10, [&](double, double) { return ground; }));
        shop.write("s.csv", fmt::format("x,y,z,latitude,gravity\n1,1,{},0,978032.53359\n", height));
        succeed(shop, fmt::format("terrain --dem flat.asc --stations s.csv -o t.csv {}", options));
        CHECK(std::abs(column(shop, "t.csv", "terrain_correction")[0]) < 1e-3);
        return column(shop, "t.csv", "bouguer")[0];
    };
    // The free-air gradient at the equator, and 2πG in mGal for a metre of unit density.
    const double air = 0.30877;
    const double plate = 4.193586e-5;
    CHECK(std::abs(bouguer(100, 60, "--drape 0") - 60 * (air - plate * 2670)) < 2e-3);
    CHECK(std::abs(bouguer(-100, -100, "--water-density 0") + 100 * (air - plate * 2670)) < 3e-3);
    CHECK(std::abs(bouguer(-100, -100, "") + 100 * (air - plate * (2670 + 1040))) < 3e-3);
    shop.write("s.csv", "x,y,z,free_air\n1,1,0,12\n2,2,0,-99999\n");
    CHECK_HAS(refusal(shop, "terrain --dem flat.asc --stations s.csv"),
              "s.csv:3: -99999 is a no-data mark");
}

TEST_CASE("tiles in degrees leave no seam, and a stretched map is not taken for the ground") {
    if (!has_module("gdal")) {
        return;
    }
    const Workshop shop;
    const auto plateau = [](double, double) { return 500; };
    for (const auto& [name, west] : {std::pair{"w", 9.5}, {"e", 10.0}, {"far", 14.0}}) {
        translate(shop, shop.write("a.asc", grid(west, 45, 0.005, 100, plateau)),
                  "-a_srs EPSG:4326", name + std::string(".tif"));
    }
    std::string stations = "lon,lat,z\n10.3,45.25,500\n";
    for (int step = 0; step < 200; ++step) {
        stations += fmt::format("{},{},500\n", 10 + 0.0005 * (step % 7 - 3), 45.1 + 0.0015 * step);
    }
    shop.write("s.csv", stations);
    succeed(
        shop,
        "terrain --dem w.tif --dem far.tif --dem e.tif --stations s.csv --radius 8000 -o t.csv");
    const auto [least, most] = std::ranges::minmax(column(shop, "t.csv", "terrain_correction"));
    const double cylinder = 0.1119688 * (std::hypot(8000, 500) - 8000);
    CHECK(least > cylinder - 0.02);
    CHECK(most < cylinder + 0.02);

    // At 60° north the plate carrée doubles lengths to the east. A ridge 1 km wide runs north.
    const auto ridge = [](double x, double) { return std::abs(x) < 1000 ? 300 : 0; };
    translate(shop, shop.write("a.asc", grid(-2e4, 6'659'169, 100, 400, ridge)), "-a_srs EPSG:4087",
              "wide.tif");
    shop.write("true.asc",
               grid(-1e4, -1e4, 50, 400, [&](double x, double y) { return ridge(2 * x, y); }));
    shop.write("s.csv", "x,y,z\n0,6679169,300\n");
    shop.write("xy.csv", "x,y,z\n0,0,300\n");
    succeed(shop, "terrain --dem wide.tif --stations s.csv --radius 8000 -o t.csv");
    succeed(shop, "terrain --dem true.asc --stations xy.csv --radius 8000 -o u.csv");
    CHECK(column(shop, "t.csv", "terrain_correction")[0] ==
          doctest::Approx(column(shop, "u.csv", "terrain_correction")[0]).epsilon(0.01));
}

TEST_CASE("a magnetic file's own direction is that of tmi, forward and inverse") {
    const Workshop shop;
    write_block(shop, 0.05);
    shop.write("up.obs", "60 10 50000\n90 0 1\n3\n45 75 3 90 1\n25 55 3 30 1\n65 95 3 -20 1\n");
    succeed(
        shop,
        "invert --mesh mesh.msh --data up.obs --inducing 50000,60,10 -o out --report out/r.json");
    succeed(shop, "forward --mesh mesh.msh --model out/model.sus --no-data=-100 --stations up.obs "
                  "--fields tmi,b_u -o b.csv");
    CHECK(column(shop, "b.csv", "tmi")[0] == -column(shop, "b.csv", "b_u")[0]);
    CHECK(column(shop, "b.csv", "tmi")[0] ==
          doctest::Approx(column(shop, "out/predicted.csv", "tmi")[0]));
    CHECK(std::abs(column(shop, "b.csv", "tmi")[0] - 90) < 2);
}
