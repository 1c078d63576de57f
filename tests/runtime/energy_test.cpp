#include "../support/support.hpp"

#include <telar/runtime/energy.hpp>
#include <telar/runtime/runtime.hpp>

#include <thread>

using namespace telar;
using namespace telar::test;

TEST_CASE(
    "packages and memory are counted, through wraps, and the zones that overlap them are not") {
    const Folder powercap;
    const auto set = [&](const std::string& zone, const char* microjoules) {
        powercap.write(zone + "/energy_uj", microjoules);
    };
    for (const auto& [zone, name] : {std::pair{"intel-rapl:0", "package-0"},
                                     {"intel-rapl:0:0", "core"},
                                     {"intel-rapl:0:1", "dram"},
                                     {"intel-rapl:1", "psys"},
                                     {"intel-rapl-mmio:0", "package-0"}}) {
        powercap.write(std::string(zone) + "/name", name);
        powercap.write(std::string(zone) + "/max_energy_range_uj", "10000000");
        set(zone, "7000000");
    }
    EnergyMeter meter({}, powercap.path());
    set("intel-rapl:0", "4000000");
    meter.poll();
    set("intel-rapl:0", "2000000");
    set("intel-rapl:0:1", "9000000");
    const std::vector<Energy> energies = meter.read();
    REQUIRE(energies.size() == 2);
    CHECK(energies[0].joules.value_or(0) == doctest::Approx(15));
    CHECK(energies[1].joules.value_or(0) == doctest::Approx(2));
    CHECK(energies[1].source == "counter");
}

TEST_CASE("without a sensor there are no joules, and a reason") {
    const Folder powercap;
    const Energy absent = EnergyMeter({}, powercap / "none").read().at(0);
    CHECK(!absent.joules);
    CHECK_HAS(absent.remark, "no RAPL");

    powercap.write("intel-rapl:0/name", "package-0");
    CHECK_HAS(EnergyMeter({}, powercap.path()).read().at(0).remark, "cannot be read");
    powercap.write("intel-rapl:0/energy_uj", "5");
    CHECK(!EnergyMeter({}, powercap.path()).read().at(0).joules);
}

TEST_CASE("a card's counter gives a plausible power") {
    if (has_gpu()) {
        const Runtime runtime;
        EnergyMeter meter(runtime.machine().cards);
        std::this_thread::sleep_for(std::chrono::milliseconds(500));
        const double joules = meter.read().back().joules.value_or(0);
        CHECK(joules > 0.5);
        CHECK(joules < 5000);
    }
}
