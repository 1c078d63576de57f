#include <telar/runtime/energy.hpp>

#include <dlfcn.h>

#include <fstream>
#include <set>

namespace telar {
namespace {

namespace fs = std::filesystem;

std::optional<double> read_microjoules(const fs::path& file) {
    double microjoules = 0;
    return std::ifstream(file) >> microjoules ? std::optional(microjoules * 1e-6) : std::nullopt;
}

/// NVML comes with the driver, so it is loaded where there is one. Its calls return 0 on success.
template <class... Arguments>
bool call_nvml(const char* name, Arguments... arguments) {
    static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    void* function = library ? dlsym(library, name) : nullptr;
    return function && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

} // namespace

void EnergyMeter::add_packages(const fs::path& powercap) {
    std::error_code absent;
    const std::set<fs::path> zones(fs::directory_iterator(powercap, absent), {});
    for (const fs::path& zone : zones) {
        std::string name;
        std::ifstream(zone / "name") >> name;
        // The other zones (core, uncore, psys, and the mmio copies) overlap these two.
        const std::string id = zone.filename();
        if (id.starts_with("intel-rapl:") && (name.starts_with("package-") || name == "dram")) {
            sensors_.push_back({name.append(" ").append(id),
                                [zone] { return read_microjoules(zone / "energy_uj"); },
                                "its RAPL counter cannot be read; that usually takes root",
                                read_microjoules(zone / "max_energy_range_uj").value_or(0)});
        }
    }
    if (sensors_.empty()) {
        sensors_.push_back(
            {"cpu", [] { return std::nullopt; }, "this machine has no RAPL counters"});
    }
}

void EnergyMeter::add_card(const Card& card) {
    void* device = nullptr;
    const bool found = call_nvml("nvmlInit_v2") && call_nvml("nvmlDeviceGetHandleByPciBusId_v2",
                                                             card.pci_address.c_str(), &device);
    const auto counter = [found, device]() -> std::optional<double> {
        unsigned long long millijoules = 0;
        if (found && call_nvml("nvmlDeviceGetTotalEnergyConsumption", device, &millijoules)) {
            return static_cast<double>(millijoules) * 1e-3;
        }
        return std::nullopt;
    };
    sensors_.push_back(
        {"gpu " + card.pci_address, counter,
         found ? "this card has no energy counter" : "NVML does not find this card"});
}

EnergyMeter::EnergyMeter(const std::vector<Card>& cards, const fs::path& powercap) {
    add_packages(powercap);
    for (const Card& card : cards) {
        add_card(card);
    }
    for (Sensor& sensor : sensors_) {
        sensor.last = sensor.counter();
    }
    start_ = std::chrono::steady_clock::now();
}

void EnergyMeter::advance(Sensor& sensor) {
    const std::optional<double> now = sensor.last ? sensor.counter() : std::nullopt;
    if (now && sensor.last) {
        sensor.joules += *now - *sensor.last + (*now < *sensor.last ? sensor.range : 0);
    }
    sensor.last = now;
}

void EnergyMeter::poll() {
    const std::scoped_lock lock(mutex_);
    for (Sensor& sensor : sensors_) {
        if (sensor.range > 0) {
            advance(sensor);
        }
    }
}

std::vector<Energy> EnergyMeter::read() {
    const std::scoped_lock lock(mutex_);
    const bool brief = std::chrono::steady_clock::now() - start_ < std::chrono::seconds(2);
    std::vector<Energy> energies;
    for (Sensor& sensor : sensors_) {
        advance(sensor);
        if (sensor.last && sensor.joules > 0) {
            energies.push_back(
                {sensor.domain, sensor.joules, "counter",
                 brief ? "rough: counters tick coarsely, and the run took under 2 s" : ""});
        } else {
            energies.push_back(
                {sensor.domain, std::nullopt, "unavailable",
                 sensor.last ? "the run ended before the counter ticked" : sensor.trouble});
        }
    }
    return energies;
}

} // namespace telar
