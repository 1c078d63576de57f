#include "program.hpp"

using namespace telar::test;

TEST_CASE("the report holds the run's choices, times, work, memory and joules") {
    const Workshop shop;
    shop.write("stations.csv", "x,y,z\n0,0,3000\n0,2000,0\n");
    REQUIRE(
        shop.forward("--tolerance 1e-5 --cpus 1 --report report.json --powercap none", mpirun(2))
            .status == 0);
    const nlohmann::json report = shop.json("report.json");
    CHECK(report["version"].is_string());
    CHECK(report["machine"]["cores"] >= 1);
    CHECK(report["choices"]["precision"] == "mixed");
    CHECK(report["choices"]["ranks"] == 2);
    double parts = 0;
    for (const char* phase : {"startup", "read", "compute", "write"}) {
        parts += report["seconds"][phase].get<double>();
    }
    CHECK(report["seconds"]["total"].get<double>() == doctest::Approx(parts));
    REQUIRE(report["devices"].size() == 2);
    CHECK(report["devices"][1]["kind"] == "cpu");
    CHECK(report["devices"][1]["tasks"] > 0);
    CHECK(report["devices"][1]["busy_seconds"] > 0);
    CHECK(report["bytes_moved"] > 0);
    CHECK(report["peak_memory_bytes"] > 1e6);
    CHECK(report["joules"]["total"].is_null());
    CHECK_HAS(report["joules"]["reason"].get<std::string>(), "no RAPL");
    CHECK(report["error_estimate"].get<double>() < 1e-5);
    CHECK(report["forecast"]["seconds"] > 0);
    CHECK(report["result"]["fields"]["g_z"]["unit"] == "mGal");
}

TEST_CASE("the trace and the graph hold every task") {
    const Workshop shop;
    REQUIRE(shop.forward("--report report.json --trace trace.json --graph graph.dot").status == 0);
    const nlohmann::json report = shop.json("report.json");
    long tasks = 0;
    for (const nlohmann::json& device : report["devices"]) {
        tasks += device["tasks"].get<long>();
    }
    const nlohmann::json events = shop.json("trace.json")["traceEvents"];
    CHECK(std::count_if(events.begin(), events.end(),
                        [](const auto& event) { return event["ph"] == "X"; }) == tasks);
    const std::string graph = shop.read("graph.dot");
    CHECK(std::ranges::count(graph, '"') == 2 * tasks);
    CHECK_HAS(graph, "[label=\"prism_sum\"]");
    CHECK_HAS(graph, "t0 -> t2");
}

TEST_CASE("a picture is a PNG") {
    const Workshop shop;
    if (has_module("cairo")) {
        REQUIRE(shop.forward("--fields all --plot map.png").status == 0);
        CHECK(shop.read("map.png").starts_with("\x89PNG"));
    }
}

TEST_CASE("a configuration file gives options, and the command line wins") {
    const Workshop shop;
    shop.write("run.toml",
               "prisms = 'prisms.csv'\ngrid = [0, 100, 0, 50.5, 2, 2, 1]\nfields = ['g_e', 'g_n']\n"
               "tolerance = 1e-4\ncpus = 1\nreproducible = true\noutput = 'out.csv'\n");
    const Outcome outcome =
        shop.telar("gravity forward --config run.toml --tolerance 1e-8 --report report.json");
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    CHECK(shop.read("out.csv").starts_with("easting,northing,upward,g_e,g_n\n"));
    const nlohmann::json choices = shop.json("report.json")["choices"];
    CHECK(choices["tolerance"] == 1e-8);
    CHECK(choices["cpus"] == 1);
    CHECK(choices["reproducible"] == true);

    for (const char* line : {"tolerence = 1e-4", "cpus = 'two'", "cpus = ", "[fields]"}) {
        shop.write("bad.toml", std::string("# a survey\n") + line + "\n");
        const Outcome refused = shop.forward("--config bad.toml");
        CHECK(refused.status == 2);
        CHECK_HAS(refused.output, "bad.toml:2");
    }
}

TEST_CASE("a dry run forecasts, and writes no result") {
    const Workshop shop;
    CHECK_HAS(shop.forward("--dry-run -o out.csv").output, "forecast: ");
    CHECK(!std::filesystem::exists(shop / "out.csv"));
}

TEST_CASE("help and bad input do not start the runtime") {
    const Workshop shop;
    const std::string cache = "XDG_CACHE_HOME=" + (shop / "cache").string() + " ";
    CHECK_HAS(shop.telar("gravity forward --help", cache).output, "--stations");
    CHECK(shop.forward("--fields none", cache).status == 2);
    CHECK(!std::filesystem::exists(shop / "cache"));
    CHECK(shop.telar("info", cache).status == 0);
    CHECK(std::filesystem::exists(shop / "cache"));
}
