#include <telar/tasks/climate/plan.hpp>

#include <fmt/core.h>

namespace telar::climate {
namespace {

constexpr std::size_t most_nodes = 40;

/// The nodes that hold a far station's weight to a relative tolerance over a patch, or 0. The
/// weight's singularities lie beyond an end of an axis, or beside it; its Chebyshev series decays
/// as the ellipse through them says.
std::size_t nodes_for(double exponent, double reach, double tolerance, bool single) {
    const double range =
        std::pow((reach + std::numbers::sqrt2) / (reach - std::numbers::sqrt2), exponent);
    if ((single ? 2e-7 : 4e-16) * range > tolerance) {
        return 0;
    }
    double beyond = 4 * std::sqrt(range);
    double beside = beyond;
    for (std::size_t nodes = 1; nodes <= most_nodes; ++nodes) {
        const auto n = static_cast<double>(nodes);
        beyond *= (n - 1 + std::max(exponent, 1.0)) / n / (reach + std::sqrt(reach * reach - 1));
        beside *=
            (n - 1 + std::max(exponent / 2, 1.0)) / n / (reach - 1 + std::hypot(reach - 1, 1));
        if (std::max(beyond, beside) <= tolerance) {
            return nodes;
        }
    }
    return 0;
}

/// The mean share of the stations that are near, for patches across the grid.
double near_share(const Ground& ground, const FarField& field, std::size_t side) {
    constexpr std::size_t each = 4;
    const std::size_t stride = ground.stations.size() / 512 + 1;
    double near = 0;
    double all = 0;
    for (std::size_t patch = 0; patch < each * each; ++patch) {
        const auto cells = [&](const Ruler& ruler, std::size_t index) {
            const std::size_t first = (2 * index + 1) * ruler.cells / (2 * each) / side * side;
            return Range{first, std::min(ruler.cells, first + side)};
        };
        const FarField::Zone zone(field, cells(field.frame.y, patch / each),
                                  cells(field.frame.x, patch % each));
        for (std::size_t at = 0; at < ground.stations.size(); at += stride, ++all) {
            near += zone.is_near(ground.stations[at]) ? 1 : 0;
        }
    }
    return near / all;
}

/// Sets the patches and the reach that cost least, if any meet the tolerance.
void shape_far_field(Plan& plan, const Ground& ground, double exponent, double pair,
                     double columns) {
    const FarField given = plan.field;
    const Frame& frame = given.frame;
    const auto stations = static_cast<double>(ground.stations.size());
    plan.field.share = INFINITY;
    for (const std::size_t side : {32, 64, 128, 256}) {
        // The bound on the error is the plane's.
        const auto cells = static_cast<double>(side);
        if ((ground.projection.sphere &&
             cells * std::max(std::abs(frame.x.step), std::abs(frame.y.step)) > 10) ||
            (plan.single && side > 128)) {
            break;
        }
        for (const double reach : {2.5, 3.0, 4.0, 6.0, 10.0}) {
            FarField field{frame, given.projection,
                           nodes_for(exponent, reach, plan.tolerance, plan.single), reach};
            const auto nodes = static_cast<double>(field.nodes);
            const auto area =
                static_cast<double>(std::min(side, frame.x.cells) * std::min(side, frame.y.cells));
            const double interpolation =
                (plan.single ? 1 : 2) * columns * (nodes + 6) * (1 + nodes / cells) / pair;
            field.share = near_share(ground, field, side) + (nodes * nodes + 40) / area +
                          interpolation / stations;
            // Strips of more rows would leave workers without any.
            const double strips = std::ceil(static_cast<double>(frame.y.cells) / cells);
            const auto workers = static_cast<double>(plan.grain.cpus * plan.grain.ranks);
            field.share *= columns > 2 ? 1 : std::max(1.0, workers / strips);
            if (field.nodes > 0 && field.share < plan.field.share) {
                plan.field = field;
                plan.side = side;
            }
        }
    }
}

bool takes_single(const Ground& ground, std::span<const Period> periods, const Frame& frame,
                  const MapOptions& options) {
    // A position is rounded to a share of a patch, and must stay fine beside the stations' spacing.
    const double cell = std::max(std::abs(frame.x.step), std::abs(frame.y.step)) *
                        (ground.projection.sphere ? std::numbers::pi / 180 : 1);
    const bool fine = options.tolerance >= 1e-5 * std::max(1.0, 4 * cell / ground.projection.unit);
    // The weights of a higher exponent would leave the floats' range.
    const auto mild = [](const Period& period) {
        return period.exponent <= 8 && period.steps.size() <= 400;
    };
    const auto asked = options.knobs.find("precision");
    return fine && !ground.near && std::ranges::all_of(periods, mild) &&
           (asked == options.knobs.end() || asked->second == "single");
}

void check(std::span<const Period> periods, const MapOptions& options) {
    if (periods.empty()) {
        throw InputError("there is no period to map");
    }
    const bool tolerable = options.tolerance >= 1e-14 && options.tolerance <= 0.1;
    if (!tolerable) {
        throw InputError("the tolerance must be from 1e-14 to 0.1");
    }
}

} // namespace

FarField Plan::field_for(double exponent) const {
    FarField own = field;
    own.nodes = nodes_for(exponent, field.reach, tolerance, single);
    return own;
}

Plan make_plan(const Grain& grain, const Ground& ground, std::span<const Period> periods,
               const Frame* frame, std::size_t cells, const MapOptions& options) {
    check(periods, options);
    std::size_t longest = 0;
    double steps = 0;
    Rule rule = ground.rule;
    rule.exponent = 0;
    for (const Period& period : periods) {
        climate::check(ground.network, period.steps, period.exponent);
        rule.exponent = std::max(rule.exponent, period.exponent);
        longest = std::max(longest, period.steps.size());
        steps += static_cast<double>(period.steps.size());
    }
    const bool gaps = steps > 1 && std::ranges::any_of(ground.network.values, [](double value) {
                          return std::isnan(value);
                      });
    const double columns = gaps ? 2 * steps : static_cast<double>(periods.size() + 1);
    const double panels = std::ceil(static_cast<double>(periods.size()) / 128);
    Plan plan{"",
              grain.on_cores(),
              32,
              {frame ? *frame : Frame(), ground.projection},
              0,
              options.tolerance,
              frame != nullptr && takes_single(ground, periods, *frame, options)};
    const double pair = pair_flops(rule, static_cast<std::size_t>(columns / panels), plan.single);
    const double direct =
        panels * pair * static_cast<double>(cells) *
        (ground.near ? 4 * ground.near->expected : static_cast<double>(ground.stations.size()));
    tuning::Knob methods{"method", {ground.near ? "neighbours" : "direct"}};
    // A patch holds all columns of a period at its nodes.
    if (frame && !ground.near && (!gaps || longest <= 4096) && grain.cpus > 0) {
        shape_far_field(plan, ground, rule.exponent, pair, columns / panels);
        methods.values.resize(plan.field.nodes > 0 ? 2 : 1, "far-field");
    }
    const double copies = static_cast<double>(cells * periods.size()) * (plan.single ? 4 : 8) / 6e9;
    const double on_card =
        grain.gpus > 0 && !ground.near ? grain.seconds(direct) + copies + 1e-3 : INFINITY;
    const auto seconds = [&](const tuning::Settings& settings) {
        return settings.at("method") == "far-field" ? plan.grain.seconds(direct * plan.field.share)
                                                    : std::min(on_card, plan.grain.seconds(direct));
    };
    plan.method =
        tuning::choose({{methods, {"precision", {"double", "single"}}}, seconds}, options.knobs)
            .at("method");
    const bool far = plan.method == "far-field";
    plan.flops = far ? direct * plan.field.share : direct;
    if (!far) {
        plan.grain = on_card < plan.grain.seconds(direct) ? grain : plan.grain;
        plan.side = frame ? 32 : target_grain;
    }
    return plan;
}

double map_flops(const Network& network, std::span<const Period> periods, const Frame& frame,
                 bool grid, const MapOptions& options) {
    const Ground ground(Crew(), network, options.weighting, false);
    return make_plan(Grain(), ground, periods, grid ? &frame : nullptr, frame.cells(), options)
        .flops;
}

} // namespace telar::climate
