#include <telar/codelets/amr/band.hpp>
#include <telar/tasks/amr/nesting.hpp>
#include <telar/tasks/amr/regrid.hpp>
#include <telar/tasks/amr/sample.hpp>

#include <chrono>

namespace telar::amr {
namespace {

constexpr double usual_detail = 1e-3;

std::vector<std::vector<Tags>> take_tags(Levels& levels, int first) {
    std::vector<std::vector<Tags>> tags;
    for (int level = first; level <= std::min(levels.finest(), levels.method.options.levels - 1);
         ++level) {
        tags.push_back(levels.take_tags(level));
    }
    return tags;
}

/// The blocks of the levels above `first`.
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

BlockSet base_blocks(const Domain& domain) {
    const Cuboid lattice{
        {}, {domain.blocks_along(0, 0), domain.blocks_along(1, 0), domain.blocks_along(2, 0)}};
    BlockSet blocks;
    for (int index = 0; index < lattice.cells() * (domain.sphere ? 6 : 1); ++index) {
        blocks.insert({index / lattice.cells(), lattice.cell(index % lattice.cells())});
    }
    blocks.sort();
    return blocks;
}

/// Before the first step there is nothing for Richardson's estimate to compare.
Tagging first_tagging(const Levels& levels, const Progress& progress, int level) {
    Tagging tagging = tagging_for(levels, progress, level);
    if (tagging.criterion == Criterion::richardson) {
        tagging.criterion = Criterion::detail;
        tagging.refine = progress.threshold;
    }
    tagging.keep = tagging.refine;
    return tagging;
}

/// Smooth data are refined wherever a level has an eighth of the detail that the finest will have
/// at its roughest. Errors then stay within a tenth of the uniform finest grid's.
double suggested_threshold(Levels& levels, const Progress& progress) {
    const int finest = levels.method.options.levels;
    const int level = std::min(levels.finest(), finest - 1);
    Tagging tagging = first_tagging(levels, progress, level);
    tagging.criterion = Criterion::detail;
    tagging.refine = tagging.keep = std::numeric_limits<double>::infinity();
    levels.tag(level, progress.time, 0, tagging);
    const double peak =
        from_leading_bits(std::ranges::max(levels.take_tags(level), {}, &Tags::peak).peak);
    const int order = levels.method.detail_halo() + 1;
    return peak < 1e-12
               ? usual_detail
               : std::clamp(std::ldexp(peak, order * (level - finest) - 3), 1e-12, usual_detail);
}

} // namespace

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

std::vector<double> begin(Levels& levels, const Problem& problem, Progress& progress) {
    const Options& options = levels.method.options;
    const Domain& domain = levels.method.plan.domain;
    levels.check_room(domain.base_cells() / domain.block_cells());
    Sampler sampler(levels, problem);
    bool changed = false;
    const auto fill = [&](int level, const Level&) {
        sampler.fill(level);
        changed = true;
    };
    levels.rebuild(0, {base_blocks(domain)}, fill);
    std::vector<double> totals = sampler.totals();
    progress.scales = sampler.scales();
    progress.threshold = usual_detail;
    for (int pass = 0;
         options.levels > 0 && pass < options.levels + 2 && std::exchange(changed, false); ++pass) {
        progress.threshold = suggested_threshold(levels, progress);
        for (int level = 0; level <= std::min(levels.finest(), options.levels - 1) &&
                            options.criterion != Criterion::none;
             ++level) {
            levels.tag(level, progress.time, 0, first_tagging(levels, progress, level));
        }
        levels.rebuild(1, next_mesh(levels, 0, progress.time, take_tags(levels, 0)), fill);
        progress.scales = sampler.scales();
    }
    for (int level = levels.finest() - 1; level >= 0; --level) {
        levels.synchronise(level, progress.time, false, {});
    }
    return totals;
}

void resume(Levels& levels, const Hierarchy& saved) {
    std::vector<BlockSet> blocks;
    for (int level = 0; level < std::ssize(saved.levels) && level <= levels.method.options.levels;
         ++level) {
        blocks.push_back(saved.levels[level].blocks);
    }
    std::vector<BlockSet> nested(blocks.begin() + (blocks.empty() ? 0 : 1), blocks.end());
    if (!blocks.empty()) {
        nest(saved.domain, 1, blocks[0], nested, false);
    }
    if (blocks.empty() || blocks[0] != base_blocks(saved.domain) ||
        !std::ranges::equal(nested, std::span(blocks).subspan(1))) {
        throw InputError("the saved levels are incomplete, or not nested");
    }
    levels.rebuild(0, blocks, [&](int level, const Level&) {
        write_blocks(levels, level, [&](std::size_t block, double* cells) {
            std::copy_n(saved.levels[level].values[block], levels.method.plan.block_numbers(),
                        cells);
        });
    });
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
