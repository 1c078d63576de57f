#include <telar/tasks/acoustics/checks.hpp>

#include <fmt/core.h>

namespace telar::acoustics {
namespace {

/// Of the memory. The rest is for the system, and for the forecast's error.
constexpr double usable = 0.8;

} // namespace

void require(bool holds, const char* name, double value, const char* rule) {
    if (!holds) {
        throw InputError(fmt::format("{} is {}; it must be {}", name, value, rule));
    }
}

void require_finite(const char* name, std::span<const double> values) {
    for (const double value : values) {
        require(std::isfinite(value), name, value, "finite");
    }
}

double checked_wavenumber(const Layout& layout, double frequency, const Fluid& fluid) {
    for (const auto& [name, value] : {std::pair{"the frequency", frequency},
                                      {"the speed of sound", fluid.speed},
                                      {"the density", fluid.density}}) {
        require(value > 0 && std::isfinite(value), name, value, "positive and finite");
    }
    const double wavenumber = fluid.wavenumber(frequency) * layout.unit;
    require(wavenumber >= 1e-5, "the wavenumber times the body's radius", wavenumber,
            "at least 1e-5");
    const double largest = std::ranges::max(layout.radii) * wavenumber / (2 * pi);
    if (largest > 1) {
        throw InputError(
            fmt::format("at {} Hz a triangle reaches {:.3g} wavelengths from its centre: "
                        "refine the mesh, or check its unit",
                        frequency, largest));
    }
    return wavenumber;
}

void check_tolerances(double tolerance, double residual) {
    require(tolerance >= least_tolerance && tolerance <= 0.1, "the tolerance", tolerance,
            "from 1e-7 to 0.1");
    require(residual >= least_residual && residual <= 0.5, "the residual", residual,
            "from 1e-13 to 0.5");
}

bool choose_single(const tuning::Settings& knobs, double tolerance, double residual) {
    const bool enough = tolerance >= 1e-4 && residual >= 1e-5;
    const auto given = knobs.find("precision");
    if (given == knobs.end()) {
        return enough && residual >= 1e-4;
    }
    tuning::candidates({{"precision", {"single", "double"}}}, {*given});
    if (given->second == "single" && !enough) {
        throw InputError(fmt::format("single precision reaches a tolerance of 1e-4 and a residual "
                                     "of 1e-5, and this job needs {:.1e} and {:.1e}",
                                     tolerance, residual));
    }
    return given->second == "single";
}

void tighten(Demand& demand, double share, const tuning::Settings& knobs) {
    demand.accuracy =
        std::max(least_tolerance / 100, demand.accuracy * std::max(0.03, 0.3 * share));
    demand.single &= demand.accuracy >= 1e-4 || knobs.contains("precision");
}

double memory_allowed(const Grain& grain, std::size_t each) {
    const std::size_t present = grain.gpus > 0 ? grain.gpus * grain.card_bytes : grain.host_bytes;
    return static_cast<double>(grain.ranks) *
           (each > 0 ? static_cast<double>(each) : usable * static_cast<double>(present));
}

void check_memory(const Plan& plan, const Grain& grain, std::size_t each) {
    // What a GPU cannot hold waits on the host.
    const double most =
        std::max(memory_allowed(grain, each), each > 0 ? 0 : memory_allowed(grain.on_cores()));
    if (plan.cost.bytes > most) {
        throw Error(
            fmt::format("this job needs {:.3g} GB of memory with the {} method, and {:.3g} GB "
                        "are allowed",
                        plan.cost.bytes / 1e9, plan.choices.at("method"), most / 1e9));
    }
}

} // namespace telar::acoustics
