#include <telar/tasks/amr/nesting.hpp>
#include <telar/tasks/amr/regrid.hpp>

#include <chrono>

namespace telar::amr {

std::vector<std::vector<Tags>> take_tags(Levels& levels, int first) {
    std::vector<std::vector<Tags>> tags;
    for (int level = first; level <= std::min(levels.finest(), levels.method.options.levels - 1);
         ++level) {
        tags.push_back(levels.take_tags(level));
    }
    return tags;
}

std::vector<BlockSet> next_mesh(const Levels& levels, int first, double time,
                                std::span<const std::vector<Tags>> tags) {
    const Domain& domain = levels.method.plan.domain;
    const BlockSet none;
    std::vector<BlockSet> blocks;
    for (int level = first; const std::vector<Tags>& own : tags) {
        blocks.push_back(
            wishes(domain, levels.method.options, level, time, levels.all[level].layout->blocks,
                   own, level < levels.finest() ? levels.all[level + 1].layout->blocks : none,
                   levels.runtime.ranks()));
        ++level;
    }
    const Options& options = levels.method.options;
    nest(domain, first + 1, levels.all[first].layout->blocks, blocks,
         options.subcycle && options.criterion != Criterion::none);
    return blocks;
}

Tagging tagging_for(const Levels& levels, const Progress& progress, int level) {
    const Options& options = levels.method.options;
    double usual = options.criterion == Criterion::gradient ? 0.02 : progress.threshold;
    usual /= options.criterion == Criterion::richardson ? 1 << 2 * std::min(options.order, 4) : 1;
    const double refine = options.threshold > 0 ? options.threshold : usual;
    Tagging tagging{options.criterion, refine, refine * options.keep,
                    levels.method.buffer(level, levels.finest())};
    for (std::size_t field = 0; field < progress.scales.size(); ++field) {
        const bool counts = levels.method.watched[field] && progress.scales[field] > 0;
        tagging.weights[field] = counts ? 1 / progress.scales[field] : 0;
    }
    if (std::ranges::max(tagging.weights) == 0) {
        std::ranges::copy(levels.method.watched, tagging.weights.begin());
    }
    return tagging;
}

double regrid(Levels& levels, int level, double time, unsigned attempt) {
    const auto tags = take_tags(levels, level);
    const auto start = std::chrono::steady_clock::now();
    // With subcycling, a new level has the Courant number of its parent.
    const Verdict verdict{levels.method.options.subcycle ? 0 : attempt, 1};
    levels.rebuild(level + 1, next_mesh(levels, level, time, tags), [&](int changed, Level former) {
        levels.remap(changed, std::move(former), time, verdict);
    });
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace telar::amr
