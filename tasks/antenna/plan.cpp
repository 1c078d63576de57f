#include <telar/tasks/antenna/cost.hpp>

#include <fmt/core.h>

namespace telar::antenna {
namespace {

const std::vector<tuning::Knob>& knobs() {
    static const std::vector<tuning::Knob> all{{"method", {"modal", "recomputed", "stored", "fmm"}},
                                               {"precision", {"single", "double"}}};
    return all;
}

const char* need_of(const std::string& method) {
    return method == "modal" ? "every sample well outside the sphere round the surface, which is "
                               "under 280 wavelengths in radius"
                             : "a set-up from a few to 10,000 wavelengths across, and a tolerance "
                               "of 1e-7 or more";
}

} // namespace

void check_demand(const Demand& demand) {
    if (!(demand.tolerance >= 1e-12) || demand.tolerance > 0.1) {
        throw InputError("the tolerance must be from 1e-12 to 0.1");
    }
    tuning::candidates(knobs(), demand.knobs);
}

double memory_for(const Grain& grain) {
    const std::size_t bytes = grain.gpus > 0
                                  ? std::min(grain.card_bytes * grain.gpus, grain.host_bytes)
                                  : grain.host_bytes;
    return bytes == 0 ? Box::far : 0.6 * static_cast<double>(bytes * grain.ranks);
}

tuning::Settings Plan::choices() const {
    tuning::Settings all{{"method", method}, {"precision", single ? "single" : "double"}};
    if (by_faces()) {
        all["gathering"] = "faces";
    } else if (!scheme.bases.empty()) {
        all["levels"] = std::to_string(scheme.bases.size());
    }
    if (method == "modal") {
        all["degree"] = std::to_string(degree);
    }
    return all;
}

Plan make_plan(const Crew& crew, const Grain& grain, const Link& link, const Demand& demand) {
    check_demand(demand);
    Costs costs(crew, grain, link, demand);
    std::map<tuning::Settings, std::optional<Plan>> plans;
    double best = Box::far;
    const auto seconds = [&](const tuning::Settings& settings) {
        const std::string& method = settings.at("method");
        const bool single = settings.at("precision") == "single";
        const auto known = plans.find({{"method", method}, {"precision", "single"}});
        // Double precision is never the cheaper one.
        if (demand.failed.contains(method) || (known != plans.end() && known->second && !single)) {
            return Box::far;
        }
        if (!plans.contains(settings)) {
            plans[settings] = costs.plan(method, single, best);
        }
        best = std::min(best, costs.seconds(plans[settings]));
        return costs.seconds(plans[settings]);
    };
    tuning::Settings fixed = demand.knobs;
    if (demand.margin > 1) {
        fixed.try_emplace("precision", "double");
    }
    tuning::Settings chosen = tuning::choose({knobs(), seconds}, fixed);
    const std::string method = fixed.contains("method") ? fixed["method"] : "";
    if (method == "stored" && !std::isfinite(seconds(chosen))) {
        fixed["method"] = "recomputed";
        chosen = tuning::choose({knobs(), seconds}, fixed);
    }
    if (std::isfinite(seconds(chosen))) {
        return std::move(plans[chosen]).value_or(Plan{});
    }
    if ((method != "modal" && method != "fmm") || plans[chosen]) {
        throw InputError(
            fmt::format("the job needs more than the {:.3g} GB of memory that it may take",
                        memory_for(grain) / 1e9));
    }
    throw InputError(fmt::format("the method {} cannot reach {:g} here: it needs {}", method,
                                 demand.accuracy(), need_of(method)));
}

Plan pattern_plan(const Grain& grain, const Link& link, double accuracy) {
    const Demand demand{accuracy};
    std::optional<Plan> plan = Costs({}, grain, link, demand).modes({}, Box::far, false);
    if (!plan) {
        throw InputError("a pattern needs a surface under 280 wavelengths in radius");
    }
    return *std::move(plan);
}

void tighten(Demand& demand, const Plan& plan, double error) {
    const bool by_pairs = plan.scheme.bases.empty();
    if (demand.margin == 1 && std::isfinite(error) && (!by_pairs || plan.single)) {
        demand.margin = std::min(10 * error / demand.tolerance, 1e4);
    } else if (!by_pairs && !demand.knobs.contains("method")) {
        demand.failed.insert(plan.method);
    } else {
        throw NumericalError(fmt::format(
            "the {} operator in {} precision errs by {:.1e}, over the tolerance of {:g}",
            plan.method, plan.single ? "single" : "double", error, demand.tolerance));
    }
}

} // namespace telar::antenna
