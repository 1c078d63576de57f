#include <telar/tasks/amr/cycle.hpp>
#include <telar/tasks/amr/regrid.hpp>

namespace telar::amr {

Cycle::Cycle(Levels& levels, const Progress& progress, double step, unsigned attempt)
    : levels_(levels), options_(levels.method.options), progress_(progress), step_(step),
      attempt_(attempt) {}

int Cycle::first_ready() const {
    int level = 0;
    while (tick_ % span(level) != 0) {
        ++level;
    }
    return level;
}

bool Cycle::due(int level, int ahead) const {
    const std::uint64_t steps = (progress_.steps << depth(level)) + tick_ / span(level) + ahead;
    return level < options_.levels && steps % options_.regrid_every == 0;
}

Moment Cycle::moment(int level) const {
    const double scale = 1.0 / (1 << depth(level));
    const bool odd = ((progress_.steps << depth(level)) + tick_ / span(level)) % 2 == 1;
    return {time(), step_ * scale,         odd && depth(level) > 0 ? 0.5 : 0,
            odd,    progress_.careful > 0, {attempt_, scale}};
}

void Cycle::step_levels() {
    const Domain& domain = levels_.method.plan.domain;
    const int finest = levels_.finest();
    for (int level = first_ready(); level <= finest; ++level) {
        levels_.step(level, moment(level));
        const std::size_t covered =
            level < finest ? levels_.all[level + 1].layout->blocks.size() : 0;
        updates += levels_.all[level].layout->blocks.size() * domain.block_cells() -
                   covered * (domain.block_cells() >> domain.dimensions);
    }
    tick_ += span(finest);
    for (int level = finest; level > first_ready(); --level) {
        if (options_.criterion == Criterion::richardson && due(level, 0)) {
            levels_.tag(level, time(), 1, tagging_for(levels_, progress_, level));
        }
        levels_.synchronise(level - 1, time(), true, moment(level - 1).verdict);
    }
}

// Tags are taken a step early, so the host builds the next mesh while that step runs.
void Cycle::submit() {
    const bool early =
        options_.criterion != Criterion::richardson && options_.criterion != Criterion::none;
    while (tick_ < span(0)) {
        for (int level = first_ready(); level <= levels_.finest() && early; ++level) {
            if (due(level, 1)) {
                levels_.tag(level, time(), moment(level).theta,
                            tagging_for(levels_, progress_, level));
            }
        }
        levels_.runtime.chain([&] { step_levels(); });
        for (int level = first_ready(); level <= levels_.finest(); ++level) {
            if (due(level, 0)) {
                regrid_seconds += regrid(levels_, level, time(), attempt_);
                break;
            }
        }
    }
}

} // namespace telar::amr
