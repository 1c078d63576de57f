#include "program.hpp"
#include "river_samples.hpp"

#include <telar/io/raster.hpp>
#include <telar/io/table.hpp>

#include <fmt/core.h>

using namespace telar;
using namespace telar::test;

namespace {

/// An ESRI grid of 9 × 12 cells.
std::string grid(const std::function<double(int row, int column)>& value,
                 const char* place = "xllcorner 500000\nyllcorner 4000000\ncellsize 100") {
    std::string text = fmt::format("ncols 9\nnrows 12\n{}\nNODATA_value -1\n", place);
    for (int at = 0; at < 108; ++at) {
        text += fmt::format("{}{}", value(at / 9, at % 9), at % 9 == 8 ? '\n' : ' ');
    }
    return text;
}

/// It drains down its middle, through a pit that is 3 m deep.
double valley(int row, int column) {
    return 100 + 10 * std::abs(column - 4) - row - (row == 5 && column == 4 ? 4 : 0);
}

struct Valley : Workshop {
    Valley() {
        write("dem.asc", grid(valley));
        write("river.csv",
              "section,distance (km),bed,width,side_slope,x,y\nTop,0,2,4,1,500450,4000950\n"
              "Mid,0.4,1.8,4,1,500470,4000550\nEnd,0.9,1.5,4,1,500450,4000050\n");
    }

    nlohmann::json river(const std::string& arguments, const std::string& launcher = "") const {
        const Outcome outcome = telar("river " + arguments + " --report r.json", launcher);
        REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
        return json("r.json")["result"];
    }
    std::string refusal(const std::string& arguments, int status = 2) const {
        const Outcome outcome = telar("river " + arguments);
        CHECK_MESSAGE(outcome.status == status, outcome.output);
        return outcome.output;
    }
    void translate(const std::string& arguments) const {
        REQUIRE(shell("cd " + path().string() + " && gdal_translate -q " + arguments).status == 0);
    }
    std::vector<double> column(const char* file, const char* name) const {
        return io::read_table(path() / file, std::vector<io::Column>{{{name}}}).columns[0];
    }
    /// From the north.
    double cell(const char* file, std::size_t row, std::size_t column) const {
        return io::read_raster(path() / file).values[(11 - row) * 9 + column];
    }
    /// The hydrograph under a rain.
    std::vector<double> under(const std::string& rain) const {
        river("route dem.asc --step 300 --until 4h -o h.csv --rain " + rain);
        return column("h.csv", "q_main_outlet_m3s");
    }
};

bool alike(const std::vector<double>& one, const std::vector<double>& other) {
    return std::ranges::equal(one, other,
                              [](double a, double b) { return std::abs(a - b) <= 1e-9 * (1 + a); });
}

} // namespace

TEST_CASE("a drainage writes its maps, streams and catchments, on any ranks") {
    if (!has_module("gdal") || !has_module("cairo")) {
        return;
    }
    const Valley shop;
    shop.translate("-a_srs EPSG:32617 dem.asc dem.tif");
    shop.write("points.csv", "Name;X;Y\n=Weir \"A\";500550;4000850\n");
    const std::string job =
        "drainage dem.tif --points points.csv --point 500450,4000050 --snap 100 --stream-area 0.09 "
        "--weights dem.tif --also area,flow-length,height-above-stream --plot p.png -o ";
    const auto result = shop.river(job + "one");
    CHECK(result["raised_cells"] == 1);
    CHECK(result["raise_sum_m"] == 3);
    CHECK(result["cells_at_outlets"] == 108);
    CHECK(result["weight_at_outlets"] == 108 * 94.5 + 2400 - 4);
    CHECK(shop.cell("one/filled.tif", 5, 4) == 94);
    CHECK(shop.cell("one/directions.tif", 2, 0) == 1);
    CHECK(shop.cell("one/accumulation.tif", 11, 4) == 108);
    CHECK(shop.cell("one/area.tif", 3, 4) == 36e4);
    CHECK(shop.cell("one/streams.tif", 3, 4) == 1);
    CHECK(shop.cell("one/catchments.tif", 3, 8) == 1);
    CHECK(shop.cell("one/catchments.tif", 4, 8) == 2);
    CHECK(shop.cell("one/flow-length.tif", 0, 0) == 1500);
    CHECK(shop.cell("one/height-above-stream.tif", 2, 1) == 30);
    const auto upper = shop.json("one/catchments.geojson")["features"][0];
    CHECK(upper["properties"]["name"] == "=Weir \"A\"");
    CHECK(upper["properties"]["flows_to"] == 2);
    CHECK(upper["geometry"]["coordinates"][0][0].size() == 5);
    CHECK(upper["geometry"]["coordinates"][0][0][0][0] == -81);
    CHECK(shop.json("one/streams.geojson")["features"][0]["properties"]["length_m"] == 1100);
    shop.river(job + "three --tile 4", mpirun(3));
    CHECK(shell("diff -r " + (shop / "one").string() + " " + (shop / "three").string()).status ==
          0);

    shop.river("drainage dem.tif --codes pcraster -o keypad");
    CHECK(shop.cell("keypad/directions.tif", 2, 0) == 6);
    CHECK(shop.river(
              "drainage dem.tif --codes pcraster --directions keypad/directions.tif")["max_acc"] ==
          108);
    CHECK_HAS(shop.refusal("drainage dem.tif --directions keypad/directions.tif"),
              "directions.tif: row 0, column 0: 6 is no");
    shop.write("sinks.csv", "x,y\n500450,4000650\n");
    CHECK(shop.river("drainage dem.tif --sinks sinks.csv")["raised_cells"] == 0);
    CHECK_HAS(shop.refusal("drainage dem.tif --point 4000050,500450"), "is off the DEM");
}

TEST_CASE("a DEM's units and order are taken from its file, or asked for") {
    if (!has_module("gdal")) {
        return;
    }
    const Valley shop;
    const auto steepest = [&](const std::string& arguments) -> double {
        return std::tan(shop.river("slope " + arguments)["angle_max_deg"].get<double>() *
                        std::numbers::pi / 180);
    };
    CHECK(steepest("dem.asc -o s.tif") == doctest::Approx(0.14));
    CHECK(shop.cell("s.tif", 2, 4) == doctest::Approx(0.5729387));
    CHECK(steepest("dem.asc --cell-size 10") == doctest::Approx(1.4));
    shop.translate("-a_srs EPSG:2274 dem.asc feet.tif");
    CHECK_HAS(shop.refusal("slope feet.tif"), "give --height-unit");
    CHECK(steepest("feet.tif --height-unit ft") == doctest::Approx(0.14));
    shop.translate("-a_srs EPSG:3857 dem.asc web.tif");
    CHECK_HAS(shop.refusal("slope web.tif"), "changes lengths by");
    shop.write("arc.asc", grid(valley, "xllcorner 10\nyllcorner 60\ncellsize 0.000833333333"));
    CHECK(steepest("arc.asc") == doctest::Approx(14 / 46.33).epsilon(1e-3));
    shop.write("odd.asc", grid(valley, "xllcorner 10\nyllcorner 60\ncellsize 0.25"));
    CHECK_HAS(shop.refusal("slope odd.asc"), "in degrees or in metres");
    shop.write("void.asc",
               grid([](int row, int column) { return row == 3 ? -9999 : valley(row, column); }));
    CHECK_HAS(shop.refusal("drainage void.asc"), "give --no-data -9999");
    CHECK(shop.river("drainage void.asc --no-data -9999")["valid"] == 99);

    shop.translate("-a_ullr 500000 4000000 500900 4001200 dem.asc south.tif");
    shop.river("drainage south.tif -o up");
    CHECK(shop.cell("up/directions.tif", 5, 4) == 64);
    CHECK(shop.cell("up/accumulation.tif", 0, 4) == 108);
}

TEST_CASE("the same rain gives the same hydrograph, however it is written") {
    if (!has_module("gdal")) {
        return;
    }
    const Valley shop;
    const std::vector<double> expected = shop.under("20mm/h --rain-for 2h");
    CHECK(std::ranges::max(expected) == doctest::Approx(6).epsilon(0.02));
    CHECK(alike(shop.under("40mm --rain-for 120min"), expected));
    for (const char* table :
         {"time (min),rain (mm)\n0,20\n60,20\n", "t_s;Rain [mm/h]\n3600;20,0\n7200;20\n",
          "Storm\n\ndate,precip_mm\n2024-05-01 06:00,20\n2024-05-01 07:00,20\n",
          "t (h),rain (mm/h)\n0.667,20\n1.333,20\n2,20\n", "time (h);rain (mm)\n0;20\n1;20\n",
          "time (h) rain (mm)\n0 20\n1 20\n", "hours,intensity_mm_h\n0,20\n2,0\n9,0\n",
          "time,gauge 7\nh,mm/d\n0,480\n1,480\n"}) {
        CAPTURE(table);
        shop.write("rain.csv", table);
        CHECK(alike(shop.under("rain.csv"), expected));
    }
    shop.write("rain.csv", "t_min,rain_mm_h\n0,20\n10,20\n20,20\n30,20\n120,0\n");
    CHECK(alike(shop.under("rain.csv --rain-gaps span"), expected));
    shop.write("rain.csv", "date,rain_mm\n2024-02-01,29\n2024-03-01,31\n");
    CHECK_HAS(shop.refusal("route dem.asc --step 1d -o h.csv --rain rain.csv", 0),
              "60 mm of rain fell in the run, from 2 intervals of 1440 h");
    shop.write("rain.asc", grid([](int, int) { return 20; }));
    CHECK(alike(shop.under("rain.asc --rain rain.asc --rain-for 1h --rain-unit mm"), expected));
    shop.write("half.asc", grid([](int, int) { return 0.5; }));
    CHECK(alike(shop.under("80mm --rain-for 2h --runoff-coefficient half.asc"), expected));
    CHECK(
        alike(shop.under("40mm --rain-for 2h --manning 1 --channel-area 0 --channel-manning 0.05"),
              expected));
    CHECK(std::ranges::max(shop.under("0mm --rain-for 2h")) == 0);

    const std::string dated = "date,rain (mm)\n2024-05-01 07:00,20\n2024-05-01 "
                              "08:00,20\n2024-05-01 09:00,0\n2024-05-01 12:00,0\n";
    shop.write("rain.csv", dated);
    CHECK(alike(shop.under("rain.csv --rain-gaps zero --rain-stamps end"), expected));
    CHECK_HAS(shop.read("h.csv"), "\n300,2024-05-01T06:05:00,");
    for (const auto& [table, cause] : std::map<std::string, const char*>{
             {dated, "rain.csv:4: rows are missing after this one"},
             {"t_s,rain\n0,1\n60,1\n", "has no unit"},
             {"date,rain_mm\n2024-03-01,50\n2024-03-05,1\n2024-03-14,1\n",
              "rain.csv:2: rows are missing"},
             {"t_s,rain_mm\n0,1\n60,9999\n", "rain.csv:3: rain_mm cannot be 9999"},
             {"t_s,cumulative (mm)\n0,1\n60,2\n", "no column named rain"},
             {"time,rain_mm\n0,1\n60,1\n", "need a unit"},
             {"t_s,rain_mm\n0,1\n60,\n", "rain.csv:3: the rain is missing"},
             {"t_s,rain_mm\n0,1\n60,-9\n", "rain.csv:3: rain_mm cannot be -9"},
             {"t_s,rain_mm\n0,1\n60,1\n30,1\n", "rain.csv:4: its time is not after"}}) {
        shop.write("rain.csv", table);
        const char* expected_cause = cause;
        CHECK_HAS(shop.refusal("route dem.asc --rain rain.csv"), expected_cause);
    }
    shop.write("far.asc", grid(valley, "xllcorner 500050\nyllcorner 4000000\ncellsize 100"));
    CHECK_HAS(shop.refusal("route dem.asc --rain 1mm --rain-for 1h --manning far.asc"),
              "far.asc: its cells are not");
}

TEST_CASE("a routing ends when its flow has fallen, and is scored and drawn") {
    if (!has_module("gdal") || !has_module("cairo")) {
        return;
    }
    const Valley shop;
    const std::string job = "route dem.asc --rain 100mm --rain-for 5h --curve-number 80 --gauge "
                            "500450,4000850,Weir --snap 0 "
                            "--catchments-only ";
    const auto result = shop.river(job + "-o h.csv --peak peak.tif --runoff runoff.tif");
    const std::vector<double> flows = shop.column("h.csv", "q_Weir_m3s");
    CHECK(flows.back() <= 0.1 * std::ranges::max(flows));
    CHECK(shop.cell("peak.tif", 3, 4) == std::ranges::max(flows));
    CHECK(shop.cell("runoff.tif", 0, 0) == doctest::Approx(50.539).epsilon(1e-5));
    CHECK(result["balance"]["rain_m3"].get<double>() == doctest::Approx(36000));
    CHECK(std::abs(result["balance"]["relative"].get<double>()) < 1e-13);
    shop.write("seen.csv", fmt::format("time (h),discharge (l/s)\n3,{}\n4,\n5,{}\n900,7\n",
                                       1000 * flows[179], 1000 * flows[299]));
    const auto gauge = shop.river(job + "--observed seen.csv --plot p.png")["gauges"][0];
    CHECK(gauge["observations"] == 2);
    CHECK(gauge["nse"].get<double>() == doctest::Approx(1));
    CHECK(gauge["kge"].get<double>() == doctest::Approx(1));
    shop.write("seen.csv",
               fmt::format("date,q\n2024-05-01T04:00-05:00,{}\n2024-05-01T06:00-05:00,{}\n",
                           flows[179], flows[299]));
    CHECK(shop.river(job + "--observed seen.csv --start 2024-05-01T06:00Z")["gauges"][0]["nse"]
              .get<double>() == doctest::Approx(1));
}

TEST_CASE("a routing resumes bit for bit, also from the checkpoints of earlier releases") {
    if (!has_module("gdal")) {
        return;
    }
    const Valley shop;
    const std::string job =
        "route dem.asc --rain 40mm --rain-for 2h --curve-number 90 --step 600 --gpus 0 ";
    shop.river(job + "--until 6h -o whole.csv");
    shop.river(job + "--until 1h --checkpoint run.ckpt");
    const std::string saved = shop.read("run.ckpt");
    CHECK_HAS(shop.refusal(job + "--manning 0.1 --checkpoint run.ckpt"), "is of other land");
    CHECK(shop.read("run.ckpt") == saved);
    shop.river(job + "--until 6h --checkpoint run.ckpt --subbasin 16 -o parts.csv", mpirun(2));
    CHECK(shop.read("parts.csv") == shop.read("whole.csv"));

    shop.write("old.ckpt", from_hex(routing_checkpoint_1));
    CHECK_HAS(shop.refusal(job + "--until 6h --checkpoint old.ckpt -o old.csv", 0),
              "resumed at 3600 s");
    CHECK(alike(shop.column("old.csv", "storage_m3"), shop.column("whole.csv", "storage_m3")));

    const Outcome stopped = shop.telar(
        "river " + job +
            "--substeps 100000 --until 300d --checkpoint long.ckpt --checkpoint-every 0 & "
            "until [ -s long.ckpt ]; do sleep 0.01; done; kill $!; wait $!",
        "true; ");
    CHECK_HAS(stopped.output, "the same command resumes from long.ckpt");
}

TEST_CASE("a channel takes all of a routing's water, once") {
    if (!has_module("gdal") || !has_module("cairo")) {
        return;
    }
    const Valley shop;
    shop.river("route dem.asc --rain 10mm/h --rain-for 20h --until 20h --step 600 --snap 0 "
               "--sections river.csv -o in.csv");
    CHECK(shop.column("in.csv", "q_Top_m3s").back() == doctest::Approx(27e4 * 0.01 / 3600));
    CHECK(shop.column("in.csv", "q_Mid_m3s").back() == doctest::Approx(36e4 * 0.01 / 3600));
    const std::string job = "channel river.csv --manning 0.03 --inflow in.csv ";
    const auto result =
        shop.river(job + "--base-flow 0.5 -o out.csv --profile profile.csv --plot p.png");
    CHECK(shop.column("out.csv", "q_End_m3s").back() == doctest::Approx(3.5));
    CHECK(shop.column("profile.csv", "last_stage_m")[2] ==
          shop.column("out.csv", "stage_End_m").back());
    CHECK(std::abs(result["balance"]["relative"].get<double>()) < 1e-10);
}

TEST_CASE("a tributary gets its own water, wherever its end is placed") {
    if (!has_module("gdal")) {
        return;
    }
    const Valley shop;
    shop.write("fork.csv",
               "reach,section,distance,joins,x,y\nbrook,Source,0,,500050,4000350\n,Foot,400,Fork,"
               "500450,4000350\n"
               "main,Top,0,,500450,4000950\n,Fork,600,,500450,4000350\n,End,900,,500450,4000050\n");
    shop.river("route dem.asc --rain 360mm/h --rain-for 9h --until 9h --snap 0 --sections fork.csv "
               "-o in.csv");
    for (const auto& [name, cells] :
         {std::pair{"q_Source", 1}, {"q_Foot", 3}, {"q_Top", 27}, {"q_Fork", 50}, {"q_End", 27}}) {
        CHECK(shop.column("in.csv", (name + std::string("_m3s")).c_str()).back() / cells ==
              doctest::Approx(1));
    }
}

TEST_CASE("a channel reads trees, surveys and boundaries") {
    const Valley shop;
    shop.write("tree.csv", "reach,section,distance,bed,width,n,joins\nmain,A,2000,0.4,100,0.03,\n,"
                           "B,1000,,,0.03,\n,C,0,0,100,0.03,\n"
                           "brook,D,0,1.5,10,0.03,\n,E,500,1,10,0.03,B\n");
    shop.write("survey.csv", "section,offset,elevation\nB,0,9\nB,0,0.2\nB,100,0.2\nB,100,9\n");
    shop.write("in.csv", "time (h),A (m3/s),D (cfs)\n0,282.960137,1e-6\n1,282.960137,1e-6\n");
    const std::string job = "channel tree.csv --survey survey.csv --inflow in.csv -o out.csv ";
    shop.write("tide.csv", "t_s,stage\n0,3\n3600,3\n");
    shop.write("rating.csv", "stage,discharge\n2,182.960137\n4,382.960137\n");
    for (const char* mouth :
         {"", "--stage 3", "--stage tide.csv", "--rating rating.csv", "--method linear"}) {
        CAPTURE(mouth);
        shop.river(job + "--spacing 100 " + mouth);
        CHECK(shop.column("out.csv", "stage_A_m").back() == doctest::Approx(3.4).epsilon(1e-8));
        CHECK(shop.column("out.csv", "stage_D_m").back() == doctest::Approx(3.2).epsilon(1e-8));
    }
    shop.write("tide.csv", "t_s,stage\n0,3\n3600,0.1\n");
    CHECK_HAS(shop.refusal(job + "--spacing 100 --stage tide.csv", 3), "section C, at ");
    CHECK(shop.column("out.csv", "t_s").back() > 1800);
    CHECK_HAS(shop.refusal(job + "--stage tide.csv --until 2h"), "does not span the run");
    shop.write("in.csv", "t_s,A,Broke\n0,9,9\n60,9,9\n");
    CHECK_HAS(shop.refusal(job), "column \"Broke\" is named after no section");
    shop.write("in.csv", "date,main,brook\n2024-03-05,100,1\n2024-03-06,200,1\n");
    shop.river(job + "--step 6h");
    CHECK(shop.column("out.csv", "q_A_m3s")[4] == doctest::Approx(150));
    CHECK(shop.column("out.csv", "t_s").back() == 172800);
    CHECK_HAS(shop.refusal("channel tree.csv --inflow 5"),
              "tree.csv:3: section \"B\": the bed's height is missing");
    CHECK_HAS(shop.refusal("channel river.csv --inflow 5 --manning 0"), "Manning's n is 0");
    CHECK_HAS(shop.refusal("channel river.csv --inflow 0 --manning 0.03"), "give a --base-flow");
}
