#include <telar/tasks/amr/sample.hpp>
#include <telar/tasks/blocks/quadrature.hpp>

#include <bit>
#include <cstring>
#include <mutex>

namespace telar::amr {
namespace {

/// Places from 0 to 1, and their weights.
using Rule = std::vector<std::pair<double, double>>;

Rule gauss_rule(int count) {
    Rule rule(count);
    for (int index = 0; index < count; ++index) {
        const auto [x, weight] = gauss_legendre(count, index);
        rule[index] = {0.5 + 0.5 * x, 0.5 * weight};
    }
    return rule;
}

/// The mean of so many cells; for a point, of those that touch it.
Rule grid_rule(int cells, bool point) {
    const int count = point ? std::min(cells, 2) : cells;
    Rule rule(count);
    for (int index = 0; index < count; ++index) {
        rule[index] = {(0.5 * (cells - count + 1) + index) / cells, 1.0 / count};
    }
    return rule;
}

} // namespace

void write_blocks(Levels& levels, int level,
                  const std::function<void(std::size_t, double*)>& write) {
    using Scope = Host<double, Mode::write>;
    const Layout& layout = *levels.all[level].layout;
    std::vector<std::unique_ptr<Scope>> scopes(layout.packs.size());
    for (int index = 0; auto& scope : scopes) {
        // NOLINTNEXTLINE(modernize-make-unique): a scope cannot move
        scope.reset(new Scope(levels.pack(level, index++)->write()));
    }
    Crew(levels.runtime)
        .share(layout.blocks.size(), divide_up(4096, levels.method.plan.domain.block_cells()),
               [&](Range range) {
                   for (std::size_t block = range.begin; block < range.end; ++block) {
                       const int pack = layout.pack_of[block];
                       if (const Scope& scope = *scopes[pack]; scope.data) {
                           write(block, &scope(block - layout.packs[pack].first, 0));
                       }
                   }
               });
}

Sampler::Sampler(Levels& levels, const Problem& problem) : levels_(levels), problem_(problem) {
    const Plan& plan = levels.method.plan;
    if (!problem.initial || problem.grid_level.value_or(0) < 0 ||
        std::ranges::min(problem.samples) < 0 || std::ranges::max(problem.samples) > 64) {
        throw InputError("a problem needs its initial data, and at most 64 samples along an axis");
    }
    const auto rule = [&](int axis) {
        const int excess = problem.grid_level.value_or(0) - levels.method.options.levels;
        if (problem.grid_level) {
            return grid_rule(1 << std::max(excess, 0), plan.points());
        }
        const int usual = plan.hancock() ? 2 : 3;
        const int count = problem.samples[axis] > 0 ? problem.samples[axis] : usual;
        return gauss_rule(plan.points() ? 1 : count);
    };
    for (int axis = 0; axis < plan.domain.dimensions; ++axis) {
        for (auto [point, weight] : std::exchange(nodes_, {})) {
            for (const auto& [x, share] : rule(axis)) {
                point[axis] = x;
                nodes_.emplace_back(point, weight * share);
            }
        }
    }
}

void Sampler::Extent::add(const Extent& other) {
    *this = {std::min(low, other.low), std::max(high, other.high), total + other.total,
             size + other.size};
}

Sampler::Extents Sampler::fill_block(int level, const Key& key, double* cells) const {
    const Domain& domain = levels_.method.plan.domain;
    const int fields = levels_.method.plan.fields;
    const Cuboid block = domain.interior();
    Extents extents{};
    std::array<double, most_fields> primitives{};
    std::array<double, most_fields> first{};
    std::array<double, most_fields> other{};
    for (int index = 0; index < block.cells(); ++index) {
        const Int3 cell = block.cell(index);
        double* own = cells + index;
        // As differences from the first sample, a constant stays what it is.
        for (const auto& node : nodes_) {
            const Point& at = node.first;
            const bool opens = &node == nodes_.data();
            std::fill_n(primitives.begin(), fields, 0);
            problem_.initial(
                domain.point(level, key, {cell[0] + at[0], cell[1] + at[1], cell[2] + at[2]}),
                std::span(primitives).first(fields));
            levels_.model.conserved(primitives.data(), opens ? first.data() : other.data());
            for (int field = 0, place = 0; field < fields; ++field, place += block.cells()) {
                own[place] =
                    opens ? first[field] : own[place] + node.second * (other[field] - first[field]);
            }
        }
        for (int field = 0; field < fields; ++field, own += block.cells()) {
            extents[field].add({*own, *own});
        }
    }
    return extents;
}

void Sampler::fill(int level) {
    std::mutex mutex;
    write_blocks(levels_, level, [&](std::size_t block, double* cells) {
        const Extents own = fill_block(level, levels_.all[level].layout->blocks[block], cells);
        const std::scoped_lock lock(mutex);
        for (int field = 0; field < most_fields; ++field) {
            extents_[field].add(own[field]);
        }
    });
}

Sampler::Extents Sampler::of_all_ranks(const Extents& own) const {
    Extents all{};
    for (const std::string& bytes :
         levels_.runtime.gather({reinterpret_cast<const char*>(&own), sizeof own})) {
        Extents other;
        std::memcpy(&other, bytes.data(), sizeof other);
        for (int field = 0; field < most_fields; ++field) {
            all[field].add(other[field]);
        }
    }
    return all;
}

Sampler::Totals Sampler::base_totals() const {
    const Plan& plan = levels_.method.plan;
    const auto cells = static_cast<std::size_t>(plan.domain.block_cells());
    Extents own{};
    for (int index = 0; const Layout::Pack& pack : levels_.all[0].layout->packs) {
        const auto host = levels_.pack(0, index++)->read(pack.owner);
        for (int row = 0; row < pack.count * plan.fields && host.data; ++row) {
            Extent sum;
            for (const double value : std::span(&host[row * cells], cells)) {
                sum.total += value;
                sum.size += std::abs(value);
            }
            own[row % plan.fields].add(sum);
        }
    }
    Totals totals;
    for (const Extents all = of_all_ranks(own);
         const Extent& extent : std::span(all).first(plan.fields)) {
        totals.sums.push_back(extent.total);
        totals.sizes.push_back(extent.size);
    }
    return totals;
}

std::vector<double> Sampler::scales() const {
    const Extents all = of_all_ranks(extents_);
    std::vector<double> scales(levels_.method.plan.fields);
    std::ranges::transform(
        std::span(all).first(scales.size()), scales.begin(), [](const Extent& extent) {
            const double size = std::max(extent.high, -extent.low);
            return extent.high - extent.low > 1e-10 * size ? extent.high - extent.low : size;
        });
    // The components of a vector have one scale, as the flow may turn.
    const auto odd = levels_.method.plan.odd;
    const unsigned vector = odd[0] | odd[1] | odd[2];
    if (std::popcount(vector) == levels_.model.dimensions) {
        double most = 0;
        for (unsigned rest = vector; rest != 0; rest &= rest - 1) {
            most = std::max(most, scales[std::countr_zero(rest)]);
        }
        for (unsigned rest = vector; rest != 0; rest &= rest - 1) {
            scales[std::countr_zero(rest)] = most;
        }
    }
    return scales;
}

} // namespace telar::amr
