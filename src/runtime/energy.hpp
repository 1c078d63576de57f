#pragma once

#include <telar/runtime/machine.hpp>

#include <chrono>
#include <filesystem>
#include <functional>
#include <mutex>

namespace telar {

/// The energy that one sensor has counted. It covers the whole package or board, and so other
/// users' work too.
struct Energy {
    std::string domain;
    std::optional<double> joules; ///< Absent, never zero, where nothing was measured.
    std::string source;           ///< "counter" or "unavailable".
    std::string remark;           ///< Why it is absent, or why it is rough.
};

/// Counts joules from its construction on: the CPU's through RAPL, and the cards' through NVML.
class EnergyMeter {
public:
    explicit EnergyMeter(const std::vector<Card>& cards,
                         const std::filesystem::path& powercap = "/sys/class/powercap");

    /// RAPL's counters wrap within minutes: call this, from any thread, at least once a minute.
    void poll();

    /// Call it when the work has finished.
    std::vector<Energy> read();

private:
    struct Sensor {
        std::string domain;
        std::function<std::optional<double>()> counter; ///< In joules.
        std::string trouble;                            ///< What it means if the counter fails.
        double range = 0;                               ///< Where the counter wraps.
        std::optional<double> last{};
        double joules = 0;
    };

    static void advance(Sensor& sensor);
    void add_packages(const std::filesystem::path& powercap);
    void add_card(const Card& card);

    std::mutex mutex_;
    std::vector<Sensor> sensors_;
    std::chrono::steady_clock::time_point start_;
};

} // namespace telar
