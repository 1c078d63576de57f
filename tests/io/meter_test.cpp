#include "../support/support.hpp"

#include <telar/io/meter.hpp>

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <vector>

namespace telar::test {
namespace {

io::MeterReading reading(const std::string& text,
                         std::optional<std::array<double, 2>> window = {}) {
    return io::read_meter(Folder().write("meter.csv", text), window);
}

TEST_CASE("220 V and 1 A, 60 degrees apart, give 110 J in a second") {
    using std::numbers::pi;
    using std::numbers::sqrt2;
    std::string text = "t,volts,amps\n";
    for (int sample = 0; sample <= 1000; ++sample) {
        const double t = sample / 1000.0;
        text += fmt::format("{},{},{}\n", t, 220 * sqrt2 * std::sin(100 * pi * t),
                            sqrt2 * std::sin(100 * pi * t - pi / 3));
    }
    CHECK(reading(text).joules == doctest::Approx(110).epsilon(1e-12));
    CHECK(reading(text).seconds == 1);
}

TEST_CASE("a meter's window is interpolated, and must be covered") {
    const std::string text = "t,watts\n10,0\n12,20\n12,40\n14,40\n";
    CHECK(reading(text).joules == 100);
    CHECK(reading(text, {{11, 13}}).joules == 55);
    CHECK(reading(text, {{10.5, 11.5}}).joules == 10);
    CHECK(reading(text, {{11, 13}}).seconds == 2);
    for (const auto& window : {std::array{9.0, 12.0}, {12, 15}, {13, 11}, {11, std::nan("")}}) {
        CHECK_HAS(message_of([&] { reading(text, window); }), "do not cover");
    }
}

TEST_CASE("a meter's units are converted") {
    for (const std::string text : {
             "Time (ms),Power [kW]\n0,0.5\n60000,0.5\n",
             "t_min;power_mW\n0;500000\n1;500000\n",
             "time/s,Voltage (V),I_mA\n0,250,2000\n60,250,2000\n",
             "Bench meter\nt,V,A\nµs,kV,A\n0,0.25,2\n6e7,0.25,2\n",
             "# t watts\n# ms kW\n0 0.5\n60000 0.5\n",
             "t,volts,amps,watts\n0,250,3,500\n60,250,3,500\n",
         }) {
        CAPTURE(text);
        CHECK(reading(text).joules == doctest::Approx(30000));
        CHECK(reading(text).seconds == doctest::Approx(60));
    }
}

TEST_CASE("a meter's file that could be misread is refused") {
    for (const auto& [text, cause] : std::vector<std::pair<std::string, const char*>>{
             {"t,watts\n0,1\n2,1\n1,1\n", "meter.csv:4: the time goes backwards"},
             {"t,watts\n0,1\n", "two times"},
             {"t,volts\n0,1\n1,1\n", "no column named amps"},
             {"t,joules\n0,1\n1,1\n", "no column named watts"},
             {"t,watts\n0,1\n1,nan\n", "meter.csv:3: watts"},
             {"t,power (VA)\n0,1\n1,1\n", "the unit of watts"},
             {"t,POWER (MW)\n0,1\n1,1\n", "the unit of watts"},
             {"t (ticks),watts\n0,1\n1,1\n", "the unit of t"},
             {"t (s),watts\nms,W\n0,1\n1,1\n", "s and ms"},
             {"timestamp,watts\n1700000000000,1\n1700000001000,1\n", "give the unit"},
         }) {
        const std::string& file = text;
        CHECK_HAS(message_of([&] { reading(file); }), cause);
    }
}

} // namespace
} // namespace telar::test
