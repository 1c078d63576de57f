#include "report.hpp"

#include <set>

namespace telar::app {
namespace {

/// A sum is null, with the reason, if any of its sensors is missing.
Json add_joules(const Json& sensors) {
    Json joules = {
        {"total", 0.0}, {"cpu", 0.0}, {"gpu", nullptr}, {"reason", nullptr}, {"sensors", sensors}};
    std::set<std::string> missing;
    for (const Json& sensor : sensors) {
        const char* kind = sensor["domain"].get<std::string>().starts_with("gpu") ? "gpu" : "cpu";
        if (sensor["joules"].is_null()) {
            missing.insert({kind, "total"});
            joules["reason"] = sensor["remark"];
            continue;
        }
        for (const char* sum : {kind, "total"}) {
            joules[sum] = sensor["joules"].get<double>() +
                          (joules[sum].is_null() ? 0 : joules[sum].get<double>());
        }
    }
    for (const std::string& sum : missing) {
        joules[sum] = nullptr;
    }
    return joules;
}

} // namespace

Json describe(const Machine& machine) {
    Json cards = Json::array();
    for (const Card& card : machine.cards) {
        cards.push_back({{"name", card.name},
                         {"memory_bytes", card.memory_bytes},
                         {"multiprocessors", card.multiprocessors}});
    }
    return {{"cpu", machine.cpu},
            {"instruction_set", machine.instruction_set},
            {"cores", machine.cores},
            {"memory_bytes", machine.memory_bytes},
            {"gpus", cards}};
}

Json gather_work(Runtime& runtime, const std::vector<Energy>& energies) {
    const Statistics statistics = runtime.statistics();
    Json own = {{"host", runtime.machine().host},
                {"bytes", statistics.bytes_copied + statistics.bytes_sent},
                {"devices", Json::array()},
                {"sensors", Json::array()}};
    for (const WorkerLoad& load : statistics.workers) {
        own["devices"].push_back({{"kind", load.kind == Device::gpu ? "gpu" : "cpu"},
                                  {"name", load.name},
                                  {"rank", runtime.rank()},
                                  {"tasks", load.tasks},
                                  {"busy_seconds", load.busy_seconds},
                                  {"flops", load.flops}});
    }
    for (const Energy& energy : energies) {
        own["sensors"].push_back({{"domain", energy.domain},
                                  {"rank", runtime.rank()},
                                  {"joules", energy.joules ? Json(*energy.joules) : Json()},
                                  {"source", energy.source},
                                  {"remark", energy.remark}});
    }

    Json devices = Json::array();
    Json sensors = Json::array();
    std::uint64_t bytes = 0;
    std::set<std::pair<std::string, std::string>> counted; // ranks on one host see the same sensors
    for (const std::string& text : runtime.gather(own.dump())) {
        const Json rank = Json::parse(text);
        bytes += rank["bytes"].get<std::uint64_t>();
        devices.insert(devices.end(), rank["devices"].begin(), rank["devices"].end());
        for (const Json& sensor : rank["sensors"]) {
            if (counted.emplace(rank["host"], sensor["domain"]).second) {
                sensors.push_back(sensor);
            }
        }
    }
    return {{"devices", devices}, {"bytes_moved", bytes}, {"joules", add_joules(sensors)}};
}

} // namespace telar::app
