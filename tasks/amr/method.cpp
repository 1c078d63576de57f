#include <telar/tasks/amr/method.hpp>

#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace telar::amr {
namespace {

/// Heun's method lets smooth waves grow with fifth-order faces; here by 1e-5 a step at most.
constexpr double heun_courant = 0.3;

template <class... Values>
void require(bool good, fmt::format_string<Values...> message, Values&&... values) {
    if (!good) {
        throw InputError(fmt::format(message, std::forward<Values>(values)...));
    }
}

void choose_scheme(const Model& model, Options& options) {
    Scheme& scheme = options.scheme;
    if (scheme == Scheme::automatic) {
        // Where the flux varies in space, the split scheme does not keep a constant constant.
        const Scheme hancock = model.factors > 0 ? Scheme::unsplit : Scheme::split;
        scheme = model.flux_form ? hancock : Scheme::centred;
    }
    const bool points = scheme == Scheme::centred;
    require(points != model.flux_form, "scheme: this equation takes {}",
            model.flux_form ? "split, unsplit, weno or upwind" : "centred");
    const bool hancock = scheme == Scheme::split || scheme == Scheme::unsplit;
    require(
        !hancock || options.integrator == Integrator::automatic,
        "integrator: the split and unsplit schemes have one stage; it goes with weno and upwind");
    require(!points || options.integrator != Integrator::heun,
            "integrator: heun is unstable with centred differences; take rk3 or rk4");
    if (!hancock && options.integrator == Integrator::automatic) {
        options.integrator = scheme == Scheme::weno ? Integrator::rk3 : Integrator::rk4;
    }
    require(points || options.order == 0, "order: only the centred scheme has a choice of it");
    if (options.order == 0) {
        options.order = points ? 4 : 3 - static_cast<int>(hancock);
    }
    require(!points || options.order == 2 || options.order == 4 || options.order == 6,
            "order is {}; it is 2, 4 or 6", options.order);
    require(options.dissipation >= 0 && options.dissipation <= 0.5,
            "dissipation is {}; it is from 0 to 0.5", options.dissipation);
}

double stability_limit(const Options& options) {
    const bool fourth = options.integrator == Integrator::rk4;
    if (options.scheme == Scheme::centred) {
        return fourth ? 1 : 0.6;
    }
    if (options.integrator == Integrator::rk3) {
        return 1.4;
    }
    if (options.integrator == Integrator::heun) {
        return options.scheme == Scheme::weno ? 1 : heun_courant;
    }
    return fourth ? 1.7 : 1;
}

/// Small blocks follow a front closely, and large ones have less halo.
int choose_block(const Domain& domain, const Options& options) {
    const int least = domain.sphere || options.order >= 4 ? 16 : 8;
    const int most = domain.dimensions == 3 ? 32 : longest_block;
    int block = options.block;
    require(block == 0 || (block >= least && block <= most && std::has_single_bit(block + 0U)),
            "block is {}; here it is a power of 2 from {} to {}", block, least, most);
    const auto divides = [&](int cells) { return cells % block == 0; };
    const std::span cells = std::span(domain.cells).first(domain.dimensions);
    if (block == 0) {
        const int refined = domain.dimensions == 2 ? 32 : 16;
        const int few = options.levels > 0 ? 2 : 4;
        block = options.levels > 0 ? refined : most;
        while (block > least && (!std::ranges::all_of(cells, divides) ||
                                 (block > 16 && std::ranges::max(cells) < few * block))) {
            block /= 2;
        }
    }
    for (const int count : cells) {
        require(count > 0 && divides(count),
                "cells: {} is not a multiple of the block's {}; take {}", count, block,
                std::max(1L, std::lround(1.0 * count / block)) * block);
        require(count <= 1 << 30 >> options.levels,
                "cells and levels: the finest grid has at most 2^30 cells along an axis");
    }
    return block;
}

void settle_domain(const Model& model, Domain& domain) {
    domain.dimensions = model.dimensions;
    domain.sphere = model.sphere;
    if (domain.sphere) {
        constexpr double edge = std::numbers::pi / 4;
        domain = {
            2,   {domain.cells[0], domain.cells[0], 1}, 0, {-edge, -edge, 0}, {edge, edge, 1}, {},
            true};
    }
    for (int axis = 0; axis < 3; ++axis) {
        const char name = "xyz"[axis];
        auto& ends = domain.boundaries[axis];
        if (axis >= domain.dimensions) {
            domain.cells[axis] = 1;
            ends = {};
            continue;
        }
        const double length = domain.high[axis] - domain.low[axis];
        require(length > 1e-100 && length < 1e100, "domain: {} runs from {} to {}", name,
                domain.low[axis], domain.high[axis]);
        require((ends[0] == Boundary::periodic) == (ends[1] == Boundary::periodic),
                "boundaries: {} is periodic at one end only; make it so at both, or at neither",
                name);
        for (Boundary& end : ends) {
            end = end == Boundary::outflow && model.own_outflow ? Boundary::user : end;
            require(end != Boundary::user || model.has_boundary,
                    "boundaries: the equation has no `boundary` of its own");
            require(end != Boundary::reflecting || model.odd,
                    "boundaries: to reflect, an equation says which fields are `odd`");
        }
    }
}

void check_refinement(const Model& model, const Domain& domain, const Options& options) {
    require(options.threshold >= 0 && std::isfinite(options.threshold),
            "threshold is {}; it is above 0", options.threshold);
    require(options.keep > 0 && options.keep <= 1, "keep is {}; it is above 0, and at most 1",
            options.keep);
    require(options.efficiency > 0 && options.efficiency <= 1,
            "efficiency is {}; it is above 0, and at most 1", options.efficiency);
    require(options.regrid_every > 0 && options.regrid_every % 2 == 0,
            "regrid-every is {}; it is an even number from 2", options.regrid_every);
    const int buffer = options.buffer.value_or(0);
    require(buffer >= 0 && buffer <= options.block / 2,
            "buffer is {}; it is from 0 to half a block, {}", buffer, options.block / 2);
    require(options.buffer || !options.subcycle ||
                options.regrid_every * options.courant <= 0.5 * options.block ||
                options.levels == 0,
            "regrid-every: in {} steps a signal crosses more than half a block; take fewer, or a "
            "larger block",
            options.regrid_every);
    if (options.criterion == Criterion::user) {
        require(model.has_indicator, "criterion: the equation has no `indicator` of its own");
        require(options.threshold > 0, "threshold: the equation's own criterion needs one");
    }
    for (const std::string& name : options.watch) {
        require(std::ranges::count(model.names, name) > 0, "watch: '{}' is none of {}", name,
                fmt::join(model.names, ", "));
    }
    for (const Region& region : options.regions) {
        require(region.level >= 1 && region.level <= options.levels,
                "region: its level is {}, and levels is {}", region.level, options.levels);
        for (int axis = 0; axis < (model.sphere ? 3 : model.dimensions); ++axis) {
            require(region.low[axis] < region.high[axis], "region: {} runs from {} to {}",
                    "xyz"[axis], region.low[axis], region.high[axis]);
            require(model.sphere || (region.low[axis] < domain.high[axis] &&
                                     region.high[axis] > domain.low[axis]),
                    "region: its {} lies outside the domain", "xyz"[axis]);
        }
    }
}

std::array<double, most_taps> lagrange_weights(int taps, double position) {
    std::array<double, most_taps> weights{};
    for (int tap = 0; tap < taps; ++tap) {
        weights[tap] = 1;
        for (int other = 0; other < taps; ++other) {
            weights[tap] *= other == tap ? 1 : (position - other) / (tap - other);
        }
    }
    return weights;
}

Plan make_plan(const Model& model, const Domain& domain, const Options& options) {
    Plan plan{.domain = domain,
              .fields = static_cast<int>(model.names.size()),
              .factors = model.factors,
              .refined = options.levels > 0,
              .poison = options.poison,
              .scheme = options.scheme,
              .riemann = options.riemann,
              .limiter = options.limiter,
              .order = options.order,
              .dissipation = options.dissipation,
              .odd = model.odd.value_or(std::array<unsigned, 3>{})};
    if (plan.points()) {
        plan.halo = plan.order / 2 + 1;
        plan.taps = plan.order + 2;
    } else if (!plan.hancock()) {
        plan.halo = 3;
        plan.taps = 5;
    }
    for (int child = 0; child < 2 * plan.taps; ++child) {
        plan.child_weights[child] = lagrange_weights(plan.taps, 0.5 * child - 0.25);
    }
    plan.parent_weights = lagrange_weights(plan.parent_taps(), 0.5 * (plan.parent_taps() - 1));
    return plan;
}

} // namespace

Method::Method(const Model& model, Domain domain, Options given) : options(std::move(given)) {
    require(options.levels >= 0 && options.levels <= most_levels,
            "levels is {}; it is from 0 to {}", options.levels, most_levels);
    require(options.max_step > 0, "max-step is {}; it is above 0", options.max_step);
    choose_scheme(model, options);
    const double limit = stability_limit(options);
    if (options.courant == 0) {
        options.courant =
            options.integrator == Integrator::heun ? heun_courant : 0.8 * std::min(limit, 1.0);
    }
    require(options.courant >= 1e-3 && options.courant <= limit,
            "courant is {}; this scheme is stable from 0.001 up to {}", options.courant, limit);
    stable_courant = std::max(limit, 1.1 * options.courant);
    settle_domain(model, domain);
    domain.block = options.block = choose_block(domain, options);
    if (options.regrid_every == 0) {
        options.regrid_every = domain.block == 8 ? 2 : 4;
    }
    check_refinement(model, domain, options);
    plan = make_plan(model, domain, options);
    tableau = Tableau(options.integrator);
    watched.reserve(model.names.size());
    for (const std::string& name : model.names) {
        watched.push_back(options.watch.empty() || std::ranges::count(options.watch, name) > 0);
    }
}

int Method::buffer(int level, int finest) const {
    const double cells = (options.regrid_every + 1) * options.courant /
                         (options.subcycle ? 1 : 1 << (finest - level));
    return options.buffer.value_or(
        std::min(static_cast<int>(std::ceil(cells - 1e-9)), options.block / 2));
}

double Method::block_bytes() const {
    const int states = tableau.stages() + (plan.refined ? 2 : 1);
    return 8.0 * (states * plan.block_numbers() + (plan.refined ? plan.digest_numbers() : 0));
}

double Method::flops() const {
    const double staged = plan.points() ? centred_flops : fifth_order_flops;
    return (plan.hancock() ? hancock_flops : staged) * plan.fields * plan.domain.dimensions *
           tableau.stages();
}

Forecast Method::forecast(double distance, double most_steps) const {
    const Domain& domain = plan.domain;
    double spacing = domain.spacing(0, 0);
    for (int axis = 1; axis < domain.dimensions; ++axis) {
        spacing = std::min(spacing, domain.spacing(axis, 0));
    }
    const double axes = plan.scheme == Scheme::split || plan.points() ? 1 : domain.dimensions;
    const double steps =
        std::min(most_steps, std::max(1.0, axes * distance / spacing / options.courant));
    const double front =
        std::min(1.0, 8 * domain.block / std::pow(domain.base_cells(), 1.0 / domain.dimensions) /
                          (1 << options.levels));
    Forecast forecast{};
    for (int level = 0; level <= options.levels; ++level) {
        const double share =
            level == 0 ? 1 : std::min(1.0, front * (1 << (options.levels - level)));
        const double cells = std::ldexp(share * domain.base_cells(), domain.dimensions * level);
        forecast.flops +=
            cells * flops() * steps * (1 << (options.subcycle ? level : options.levels));
        forecast.bytes += cells / domain.block_cells() * block_bytes();
    }
    return forecast;
}

} // namespace telar::amr
