#include <telar/tasks/acoustics/checks.hpp>
#include <telar/tasks/acoustics/field_request.hpp>

namespace telar::acoustics {
namespace {

/// In the order of Direct, and then the fast one.
const std::vector<std::string> methods{"bmvp",       "mmvp",          "small-blocks",
                                       "big-blocks", "heterogeneous", "fmm"};

Cost fast_cost(const FieldRequest& request, const Layout& layout, const Box& box,
               const Grain& grain) {
    const std::size_t targets = request.targets.size();
    Cost cost = targets == 0 ? Cost{1} : estimate_plan(layout, targets, box, request.demand);
    // The host builds the tree while the workers wait.
    const std::size_t cores = grain.ranks * (grain.gpus > 0 ? 1000 * grain.gpus : grain.cpus);
    cost.flops += 3e3 * static_cast<double>((layout.size() + targets) * cores);
    return cost;
}

Cost direct_cost(const FieldRequest& request, const Layout& layout, const std::string& name,
                 const Grain& grain) {
    const Demand& demand = request.demand;
    // Within a few wavelengths a direct sum takes quadrature.
    double close = 0;
    const auto sample = sample_of(request.targets.size());
    for (const std::uint32_t index : sample) {
        const double reach = demand.wavenumber * length(vector(request.targets[index]));
        close += reach * reach * demand.accuracy < 0.5 ? 1 / static_cast<double>(sample.size()) : 0;
    }
    const std::size_t sides = std::min(demand.sides, most_tiles_across);
    const std::size_t few = name == "bmvp" ? 1 : many_sides;
    const std::size_t together = name.ends_with("mvp") ? few : sides;
    double each = direct_flops(FieldRequest::direct(name), sides, demand.single) *
                      static_cast<double>(demand.sides) / static_cast<double>(sides) +
                  close * entry_flops / 2 * static_cast<double>(divide_up(demand.sides, together));
    if (name ==
        "heterogeneous") { // cores share the work best so, but beside a GPU do not repay the copies
        each *= grain.gpus > 0 ? 1.01 : 0.99;
    }
    const auto sources = static_cast<double>(layout.size());
    const auto targets = static_cast<double>(request.targets.size());
    return {each * sources * targets * (request.gradient ? 13 : 1),
            (sources + targets) * static_cast<double>(200 + 32 * sides)};
}

} // namespace

FieldRequest::FieldRequest(const Layout& layout, double wavenumber, std::size_t configurations,
                           std::span<const Point> receivers, const FieldOptions& options,
                           const Grain& grain, const Crew& crew)
    : demand{wavenumber, options.tolerance, true, std::max<std::size_t>(configurations, 1),
             options.gradient ? 4.0 : 1.0},
      gradient(options.gradient), memory_bytes(options.memory_bytes) {
    check_tolerances(options.tolerance, 0.1);
    // The far layers of a small body cancel but for the square of its size.
    demand.accuracy =
        std::max(least_tolerance, options.tolerance * std::pow(smallness(wavenumber), 2));
    demand.single = choose_single(options.knobs, demand.accuracy, 0.1);
    targets.resize(receivers.size());
    crew.each(receivers.size(), [&](std::size_t index) {
        require_finite("a receiver's coordinate", receivers[index]);
        targets[index] = point(layout.place(receivers[index]));
    });
    Box box;
    std::ranges::for_each(targets, [&](const Point& target) { box.include(target); });
    double farthest = 0;
    for (int axis = 0; axis < 3 && !targets.empty(); ++axis) {
        farthest = std::max({farthest, -box.low[axis], box.high[axis]});
    }
    require(farthest < 1e9, "a receiver's distance over the body's radius", farthest, "under 1e9");
    // Rounding a distance shifts the phase.
    demand.single &=
        2e-7 * farthest * wavenumber < options.tolerance || options.knobs.contains("precision");
    demand.knobs = {{"near", "recomputed"}, {"method", "multilevel"}};
    if (grain.host_bytes > 0 || memory_bytes > 0) {
        demand.most_bytes = memory_allowed(grain, memory_bytes);
    }
    const auto cost_of = [&](const std::string& name) {
        return name == "fmm" ? fast_cost(*this, layout, box, grain)
                             : direct_cost(*this, layout, name, grain);
    };
    tuning::Settings knobs = options.knobs;
    knobs.erase("precision");
    const auto seconds = [&](const tuning::Settings& settings) {
        const Cost one = cost_of(settings.at("method"));
        const bool idle_gpu = settings.at("method") == "small-blocks" && grain.gpus > 0;
        return one.flops * (one.bytes > demand.most_bytes || idle_gpu ? 1e50 : 1);
    };
    method = tuning::choose({{{"method", methods}}, seconds}, knobs).at("method");
    cost = cost_of(method);
    // A scattered field cancels more than a matrix product does.
    demand.accuracy /= method == "fmm" ? 4 : 1;
}

Direct FieldRequest::direct(const std::string& name) {
    return static_cast<Direct>(std::ranges::find(methods, name) - methods.begin());
}

} // namespace telar::acoustics
