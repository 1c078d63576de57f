#include "program.hpp"

using namespace telar::test;

TEST_CASE("the benchmark lists, filters, and records the error of what it timed") {
    const Workshop shop;
    CHECK_HAS(shop.telar("bench --list").output, "sweep/mixed/prisms/14x32");
    CHECK(shop.telar("bench nothing-like-it").status == 2);
    CHECK(shop.telar("bench nbody-256000").status == 2);
    const Outcome outcome = shop.telar("bench near --size 0.01 --repeats 1 -o records.json");
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    const nlohmann::json records = shop.json("records.json")["records"];
    REQUIRE(records.size() == 2);
    for (const nlohmann::json& record : records) {
        CHECK(record["rate"].get<double>() * record["seconds"].get<double>() ==
              doctest::Approx(1e6));
        CHECK(record["error"] > 0);
        CHECK(record["error"] < 1e-9);
    }
}

TEST_CASE("a benchmark's record has the window and the joules of its timed runs") {
    const Workshop shop;
    shop.telar("bench thesis/nbody-256000 --size 0.01 --repeats 0 --powercap none -o records.json");
    const nlohmann::json record = shop.json("records.json")["records"][0];
    const nlohmann::json& timed = record["timed"];
    CHECK(record["error"] < 1e-4);
    CHECK(timed["runs"] == 1);
    CHECK(timed["window"][0] > 1e9);
    CHECK(timed["window"][1] > timed["window"][0]);
    CHECK(timed["joules"]["total"].is_null());
}

TEST_CASE("the demo draws the tensor and a scatterer, and says who did the work") {
    const Workshop shop;
    if (has_module("cairo")) {
        const Outcome outcome = shop.telar("demo --tolerance 0.01 --report report.json");
        CHECK_HAS(outcome.output, "pairs a second");
        CHECK(shop.read("seven_spheres.png").starts_with("\x89PNG"));
        CHECK(shop.read("scatterer.png").starts_with("\x89PNG"));
        CHECK(shop.json("report.json")["result"]["scattering"]["residual"] <= 1e-3);
        CHECK(shop.json("report.json")["result"]["fields"]["g_zz"]["max"].get<double>() ==
              doctest::Approx(6.51).epsilon(0.01));
    }
}
