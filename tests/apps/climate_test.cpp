#include "program.hpp"

#include <telar/io/raster.hpp>
#include <telar/io/table.hpp>

#include <fmt/core.h>

#include <map>

using namespace telar;
using namespace telar::test;

namespace {

/// Rows of numbers, under the text of their first columns.
using Keyed = std::map<std::string, std::vector<std::vector<double>>>;

Keyed read_keyed(const std::filesystem::path& path, const std::vector<std::string>& keys,
                 const std::vector<std::string>& numbers) {
    std::vector<std::string> labels;
    std::vector<io::Column> columns;
    std::ranges::transform(numbers, std::back_inserter(columns),
                           [](const std::string& name) { return io::Column{{name}}; });
    for (const std::string& key : keys) {
        columns.push_back({{key}, {}, {}, [&](std::string_view text) {
                               (&key == keys.data() ? labels.emplace_back()
                                                    : labels.back() += ' ') += text;
                           }});
    }
    const io::Table table = io::read_table(path, columns, true);
    Keyed keyed;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        std::vector<double>& own = keyed[keys.empty() ? "" : labels[row]].emplace_back();
        std::transform(table.columns.begin(), table.columns.begin() + std::ssize(numbers),
                       std::back_inserter(own), [&](const auto& column) { return column[row]; });
    }
    return keyed;
}

/// To 1e-9 of each number, or of 1.
void check_rows(const std::vector<std::vector<double>>& found,
                const std::vector<std::vector<double>>& exact) {
    REQUIRE(found.size() == exact.size());
    std::size_t wrong = 0;
    for (std::size_t row = 0; row < exact.size(); ++row) {
        wrong += std::ranges::equal(found[row], exact[row],
                                    [](double a, double b) {
                                        return std::isnan(b)
                                                   ? std::isnan(a)
                                                   : std::abs(a - b) <=
                                                         1e-9 * std::max(1.0, std::abs(b));
                                    })
                     ? 0
                     : 1;
    }
    CHECK(wrong == 0);
}

/// The file's name, and the arguments that read it.
std::map<std::string, std::string> networks(const std::filesystem::path& data) {
    const std::string folder = (data / "stations/").string();
    return {{"sic97.csv", folder + "sic97.csv --value rain"},
            {"ireland_wind_daily.csv",
             folder + "ireland_wind_daily.csv --stations " + folder + "ireland_stations.csv"},
            {"colorado_tmax_monthly.csv",
             folder + "colorado_tmax_monthly.csv --stations " + folder + "colorado_stations.csv"}};
}

struct Weather : Workshop {
    Weather() {
        write("sites.csv", "id,x,y,elev\nA,1,0,100\n\"=B, 2\",-2,0,300\nC,0,9,0\n");
        write("wide.csv", "date,\"=B, 2\",a\n2020-12-31,10,0\n2021-01-01,NA,5\n2021-03-01,20,10\n");
        write("at.csv", "name,x,y,elev\n@home,0,0,0\n");
    }

    std::vector<std::vector<double>> values(const std::string& arguments) const {
        const Outcome outcome = telar("climate map " + arguments + " --points at.csv -o out.csv");
        REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
        return read_keyed(path() / "out.csv", {}, {"value"})[""];
    }
};

} // namespace

TEST_CASE("three real networks give their reference errors") {
    const auto data = reference_data("land");
    if (!data) {
        return;
    }
    const Workshop shop;
    const std::vector<std::string> numbers{"p", "n", "mae", "rmse", "bias"};
    Keyed exact = read_keyed(*data / "ref/climate_loo.csv", {"input", "group"}, numbers);
    for (const auto& [name, arguments] : networks(*data)) {
        for (const char* by : {"all", name == "sic97.csv" ? "all" : "season"}) {
            REQUIRE(shop.telar(fmt::format("climate search {} --by {} -o all.csv --report r.json",
                                           arguments, by))
                        .status == 0);
            for (const auto& [group, rows] : read_keyed(shop / "all.csv", {"group"}, numbers)) {
                check_rows(rows, exact.at(fmt::format("{} {}", name, group)));
            }
        }
        const nlohmann::json first = shop.json("r.json")["result"]["groups"][0];
        CHECK(first["name"] == (name == "sic97.csv" ? "all" : "DJF"));
        CHECK(first["exponent"] ==
              std::ranges::min(exact.at(name + " " + first["name"].get<std::string>()), {},
                               [](const auto& row) { return row[2]; })[0]);
    }
}

TEST_CASE("and their reference values, and gstat's") {
    const auto data = reference_data("land");
    if (!data) {
        return;
    }
    const Workshop shop;
    for (const auto& [key, rows] : read_keyed(*data / "ref/climate_values.csv",
                                              {"input", "time", "p"}, {"x", "y", "value"})) {
        const std::size_t space = key.find(' ');
        const std::string time = key.substr(space + 1, key.rfind(' ') - space - 1);
        std::string points = "x,y\n";
        for (const auto& row : rows) {
            points += fmt::format("{},{}\n", row[0], row[1]);
        }
        shop.write("at.csv", points);
        const std::string period = time == "mean_JJA" ? "--period season --pool"
                                                      : fmt::format("--from {0} --to {0}", time);
        REQUIRE(shop.telar(fmt::format("climate map {} --points at.csv -o out.csv --exponent{} {}",
                                       networks(*data).at(key.substr(0, space)),
                                       key.substr(key.rfind(' ')), time.empty() ? "" : period))
                    .status == 0);
        check_rows(time.empty() ? read_keyed(shop / "out.csv", {}, {"x", "y", "rain"}).at("")
                                : read_keyed(shop / "out.csv", {"date"}, {"x", "y", "value"})
                                      .at(time == "mean_JJA" ? "JJA" : time),
                   rows);
    }
    for (const auto& [train, rows] :
         read_keyed(*data / "stations/sic97.csv", {"train"}, {"x", "y", "rain"})) {
        std::string text = "x,y,rain\n";
        for (const auto& row : rows) {
            text += fmt::format("{},{},{}\n", row[0], row[1], row[2]);
        }
        shop.write(train + ".csv", text);
    }
    for (const auto& [column, options] : {std::pair("p2", ""),
                                          {"p3.3", "--exponent 3.3"},
                                          {"p2_k8", "--nearest 8"},
                                          {"p2_r30km", "--radius 30000"}}) {
        REQUIRE(shop.telar(std::string("climate map 1.csv --points 0.csv -o out.csv ") + options)
                    .status == 0);
        check_rows(read_keyed(shop / "out.csv", {}, {"rain"}).at(""),
                   read_keyed(*data / "ref/climate_sic97_gstat.csv", {}, {column}).at(""));
    }
}

TEST_CASE("long and wide tables give the same steps and periods") {
    const Weather shop;
    shop.write("long.csv",
               "Station;Year;Month;Day;Value\nA;2021;3;1;10,0\nA;2021;1;1;5\nA;2020;12;31;0\n\"=B, "
               "2\";2020;12;31;10\n\"=B, 2\";2021;3;1;20\nC;2021;3;1;-9999\n");
    shop.write("inline.csv", "date,x,y,value\n31 Dec 2020,1,0,0\n31 Dec 2020,-2,0,10\n1 Jan "
                             "2021,1,0,5\n1 Mar 2021,1,0,10\n1 Mar 2021,-2,0,20\n");
    shop.write("days.csv", "year,day,x,y,value\n2020,366,1,0,0\n2020,366,-2,0,10\n2021,1,1,0,"
                           "5\n2021,1,-2,0,M\n2021,60,1,0,10\n2021,60,-2,0,20\n");
    shop.write("pandas.csv", shop.read("wide.csv").substr(4));
    for (const std::string input :
         {"days.csv --missing m", "pandas.csv --stations sites.csv",
          "wide.csv --stations sites.csv", "long.csv --stations sites.csv --missing -9999",
          "inline.csv"}) {
        check_rows(shop.values(input), {{2}, {5}, {12}});
        check_rows(shop.values(input + " --period season"), {{3.5}, {12}});
        CHECK_HAS(shop.read("out.csv"), "2021-DJF,'@home,0,0,");
        check_rows(shop.values(input + " --period year --sum"), {{2}, {17}});
    }
    shop.write(
        "hours.csv",
        "date,hour,x,y,value\n2020-01-01,6,1,0,1\n2020-01-01,18,1,0,2\n2021-01-01,6,1,0,7\n");
    check_rows(shop.values("hours.csv"), {{1}, {2}, {7}});
    check_rows(shop.values("hours.csv --period month --pool --sum"), {{5}});
    check_rows(shop.values("wide.csv --stations sites.csv --lapse -0.01 --to 2021-01"),
               {{3.4}, {6}});
    CHECK_HAS(shop.telar("climate search long.csv --stations sites.csv --by-station s.csv").output,
              "-9999 was taken as a value");
    CHECK_HAS(shop.read("s.csv"), "\"'=B, 2\",2,");
}

TEST_CASE("grids are written as GeoTIFF and netCDF, with their times, and drawn") {
    if (!has_module("gdal") || !has_module("cairo")) {
        return;
    }
    const Weather shop;
    for (const std::string name : {"m.tif", "m.nc"}) {
        const Outcome outcome =
            shop.telar("climate map wide.csv --stations sites.csv --value t_max --extent "
                       "-1.5,1.5,-0.5,1.5 --cell-size 1 --epsg 2056 --plot m.png -o " +
                           name,
                       name == "m.tif" ? mpirun(2) : "");
        REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
        const auto last = io::open_raster(shop / name, 3);
        std::array<double, 6> cells{};
        last->read({0, 2}, cells.data(), true);
        CHECK(cells[4] == doctest::Approx(12).epsilon(1e-14));
        CHECK(cells[5] == 10);
        CHECK(last->frame.y[1] == 0);
        CHECK_HAS(last->reference_system, "LV95");
        CHECK_HAS(shell("gdalinfo " + (shop / name).string()).output,
                  name == "m.nc" ? "NETCDF_DIM_time=18687" : "Description = 2021-03-01");
    }
    shop.write(
        "dem.asc",
        "ncols 2\nnrows 1\nxllcorner -0.5\nyllcorner -0.5\ncellsize 1\nNODATA_value -1\n50 -1\n");
    REQUIRE(shop.telar("climate map wide.csv --stations sites.csv --dem dem.asc --lapse -0.01 "
                       "--from 2021-03 -o m.asc")
                .status == 0);
    check_rows({io::read_raster(shop / "m.asc").values}, {{12.9, NAN}});
    shop.write("dem.asc",
               "ncols 2\nnrows 1\nxllcorner -0.5\nyllcorner -0.5\ncellsize 1\n50 -9999\n");
    const std::string lapse =
        "climate map wide.csv --stations sites.csv --dem dem.asc --lapse -0.01 -o m.tif";
    CHECK_HAS(shop.telar(lapse).output, "row 0, column 1 (counted from 0) has -9999");
    CHECK(shop.telar(lapse + " --missing -9999").status == 0);

    shop.write("degrees.csv", "LAT_DD,LON_DD,t\n36.1,-105,1\n36.2,-104.9,2\n");
    const std::string degrees = "climate map degrees.csv --coordinates LAT_DD,LON_DD -o m.tif";
    CHECK_HAS(shop.telar(degrees).output, "great circle");
    CHECK_HAS(shop.telar(degrees + " --cell-size 100").output, "unit of the coordinates");
    REQUIRE(shop.telar(degrees + " --epsg 32613").status == 0);
    CHECK(io::open_raster(shop / "m.tif")->frame.x.edge == doctest::Approx(500'000).epsilon(0.001));
}

TEST_CASE("bad tables of stations are refused with their lines") {
    const Weather shop;
    for (const auto& [content, cause] :
         {std::pair("date,id,t\n2020-01-01,A,1\n2020-01-01,A,2\n",
                    "in.csv:3: station \"A\" has 2 here, and 1 on line 2"),
          {"date,id,t\n2020-01-01,D,1\n", "in.csv:2: the table of stations has no \"D\""},
          {"date,A,D\n2020-01-01,1,1\n", "has no \"D\""},
          {"date,A\n2020-02-30,1\n", "in.csv:2: the calendar has no"},
          {"date,A\n2020-02-03,inf\n", "in.csv:2: A is \"inf\""},
          {"date,A\n2020-02-03,\n", "holds no value"},
          {"date,A\n2020-02-03,1\n", "no value can be estimated"}}) {
        shop.write("in.csv", content);
        const Outcome outcome = shop.telar("climate search in.csv --stations sites.csv");
        CHECK(outcome.status == 2);
        CHECK_MESSAGE(outcome.output.find(cause) != std::string::npos, outcome.output);
    }
    shop.write("in.csv", "date,id,value\n2020-01-01,A,1\n2020-01-01,A,2\n2020-01-01,A,6\n");
    check_rows(shop.values("in.csv --stations sites.csv --merge mean"), {{3}});
    shop.write("in.csv", "lon,lat,t\n10,95,1\n");
    CHECK_HAS(shop.telar("climate search in.csv").output, "in.csv:2: 95 is no latitude");
}
