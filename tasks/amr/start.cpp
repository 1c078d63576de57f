#include <telar/codelets/amr/band.hpp>
#include <telar/tasks/amr/nesting.hpp>
#include <telar/tasks/amr/regrid.hpp>
#include <telar/tasks/amr/sample.hpp>
#include <telar/tasks/amr/start.hpp>

namespace telar::amr {
namespace {

constexpr double usual_detail = 1e-3;

BlockSet all_blocks(const Domain& domain, int level) {
    const Cuboid lattice{{},
                         {domain.blocks_along(0, level), domain.blocks_along(1, level),
                          domain.blocks_along(2, level)}};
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

void check_scales(const Levels& levels, const Progress& progress) {
    const Options& options = levels.method.options;
    bool scaled = options.threshold > 0 || options.criterion == Criterion::none;
    for (std::size_t field = 0; field < progress.scales.size(); ++field) {
        scaled = scaled || (levels.method.watched[field] && progress.scales[field] > 0);
    }
    if (!scaled) {
        throw InputError(
            "threshold: the watched fields start as 0, so give one in their own units");
    }
}

/// Without a sampler, new blocks are interpolated.
void settle(Levels& levels, Progress& progress, Sampler* sampler) {
    const Options& options = levels.method.options;
    progress.levels = options.levels;
    progress.threshold = usual_detail;
    bool changed = options.levels > 0;
    for (int pass = 0; pass < options.levels + 2 && std::exchange(changed, false); ++pass) {
        progress.threshold = suggested_threshold(levels, progress);
        const int tagged = options.criterion == Criterion::none
                               ? 0
                               : std::min(levels.finest() + 1, options.levels);
        for (int level = 0; level < tagged; ++level) {
            levels.tag(level, progress.time, 0, first_tagging(levels, progress, level));
        }
        levels.rebuild(1, next_mesh(levels, 0, progress.time, take_tags(levels, 0)),
                       [&](int level, Level former) {
                           changed = true;
                           if (sampler) {
                               sampler->fill(level);
                           } else {
                               levels.remap(level, std::move(former), progress.time, {});
                           }
                       });
        progress.scales = sampler ? sampler->scales() : progress.scales;
    }
    if (options.levels > 0) {
        check_scales(levels, progress);
    }
}

void restrict_all(Levels& levels) {
    for (int level = levels.finest() - 1; level >= 0; --level) {
        levels.synchronise(level, 0, false, {});
    }
}

} // namespace

std::vector<double> begin(Levels& levels, const Problem& problem, Progress& progress) {
    const Domain& domain = levels.method.plan.domain;
    Sampler sampler(levels, problem);
    const int top = std::min(problem.grid_level.value_or(0), levels.method.options.levels);
    levels.check_room(std::ldexp(domain.base_cells(), domain.dimensions * top) /
                      domain.block_cells());
    std::vector<BlockSet> blocks(top + 1);
    for (int level = 0; level <= top; ++level) {
        blocks[level] = all_blocks(domain, level);
    }
    levels.rebuild(0, std::move(blocks), [&](int level, const Level&) {
        if (level == top) {
            sampler.fill(level);
        }
    });
    restrict_all(levels);
    const bool compares = levels.method.options.levels > 0 && !problem.grid_level;
    std::vector<double> missed = compares ? sampler.base_totals().sums : std::vector<double>{};
    progress.scales = sampler.scales();
    settle(levels, progress, problem.grid_level ? nullptr : &sampler);
    restrict_all(levels);
    const Sampler::Totals refined = compares ? sampler.base_totals() : Sampler::Totals{};
    for (std::size_t field = 0; field < missed.size(); ++field) {
        const double gap = std::abs(missed[field] - refined.sums[field]);
        missed[field] = gap > 0 ? gap / refined.sizes[field] : 0;
    }
    return missed;
}

void resume(Levels& levels, const Hierarchy& saved, Progress& progress) {
    std::vector<BlockSet> blocks;
    for (int level = 0; level < std::ssize(saved.levels) && level <= levels.method.options.levels;
         ++level) {
        blocks.push_back(saved.levels[level].blocks);
    }
    std::vector<BlockSet> nested(blocks.begin() + (blocks.empty() ? 0 : 1), blocks.end());
    if (!blocks.empty()) {
        nest(saved.domain, 1, blocks[0], nested, false);
    }
    if (blocks.empty() || blocks[0] != all_blocks(saved.domain, 0) ||
        !std::ranges::equal(nested, std::span(blocks).subspan(1))) {
        throw InputError("the saved levels are incomplete, or not nested");
    }
    levels.rebuild(0, blocks, [&](int level, const Level&) {
        write_blocks(levels, level, [&](std::size_t block, double* cells) {
            std::copy_n(saved.levels[level].values[block], levels.method.plan.block_numbers(),
                        cells);
        });
    });
    if (progress.levels != levels.method.options.levels) {
        settle(levels, progress, nullptr);
    }
}

} // namespace telar::amr
