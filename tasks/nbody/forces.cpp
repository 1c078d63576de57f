#include <telar/tasks/nbody/attraction.hpp>

namespace telar::nbody {
namespace {

Forces evaluate(Runtime& runtime, const Bodies& bodies, std::span<const Point> targets,
                const ForceOptions& options) {
    const Crew crew(runtime);
    const Census census(bodies, targets, options.gravity, crew);
    const Choice choice = Choice::make(census, options, Grain(runtime).gpus > 0);
    Forces result{{}, {}, {}, choice.settings()};
    if (census.wanted.size() == 0) {
        return result;
    }
    Attraction attraction(runtime, census, choice);
    const auto masses = attraction.tiles<Mass>();
    const auto pulls = attraction.tiles<Pull>();
    fill(crew, masses, [&](std::size_t row) { return census[row]; });
    for (;;) {
        if (options.check) {
            result.error =
                attraction.settle(masses, pulls, true, [&] { census.refuse_coincidence(); });
            require_met(*result.error, attraction.choice());
        } else {
            attraction.apply(masses, pulls, true);
        }
        result.accelerations.resize(census.wanted.size());
        result.potentials.resize(census.wanted.size());
        std::atomic<bool> finite = true;
        read(crew, pulls, census.wanted, [&](std::size_t row, const Pull& pull) {
            const std::size_t index = targets.empty() ? census.body(row) : row - census.sources;
            result.accelerations[index] = point(pull.pull);
            result.potentials[index] = 0 - pull.depth;
            if (!std::isfinite(pull.pull.x + pull.pull.y + pull.pull.z + pull.depth)) {
                finite = false;
            }
        });
        if (finite) {
            break;
        }
        census.refuse_coincidence();
        if (const double nan = std::numeric_limits<double>::quiet_NaN(); !attraction.tighten(nan)) {
            require_met({nan, nan, nan}, attraction.choice());
        }
    }
    result.choices = attraction.choice().settings();
    result.skipped = options.gravity.softening > 0 ? 0 : census.targets_on_masses(crew);
    return result;
}

} // namespace

Forces forces(Runtime& runtime, const Bodies& bodies, const ForceOptions& options) {
    return evaluate(runtime, bodies, {}, options);
}

Forces forces_at(Runtime& runtime, const Bodies& bodies, std::span<const Point> targets,
                 const ForceOptions& options) {
    const Bodies none;
    return evaluate(runtime, targets.empty() ? none : bodies, targets, options);
}

Forecast forecast(const Bodies& bodies, std::span<const Point> targets,
                  const ForceOptions& options) {
    const Census census(bodies, targets, options.gravity);
    const Choice choice = Choice::make(census, options, false);
    const auto sampled = static_cast<double>(std::min<std::size_t>(census.wanted.size(), 1000));
    return {choice.flops(census.sources, census.wanted) +
                (options.check
                     ? choice.pairing().flops() * sampled * static_cast<double>(census.sources)
                     : 0),
            choice.bytes(census.rows)};
}

} // namespace telar::nbody
