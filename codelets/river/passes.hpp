#pragma once

// Basins, and the passes between them. Each basin spills over its lowest pass into another, and
// then the two are one, as in Borůvka's spanning tree. A round at least halves their number.

#include <telar/codelets/blocks/frontier.hpp>

#include <limits>

namespace telar::river {

/// A height as a whole number of the same order, of which a GPU can keep the least.
using Level = std::int64_t;
inline constexpr Level lowest_level = std::numeric_limits<Level>::min();

TELAR_PORTABLE inline Level mirrored(Level bits) {
    return bits ^ (bits >> 63 & std::numeric_limits<Level>::max());
}
TELAR_PORTABLE inline Level level_of(double height) {
    return mirrored(std::bit_cast<Level>(height));
}
TELAR_PORTABLE inline double height_of(Level level) {
    return level == lowest_level ? -std::numeric_limits<double>::infinity()
                                 : std::bit_cast<double>(mirrored(level));
}

struct alignas(16) Pass {
    std::uint32_t one, other;
    Level level;
};

struct alignas(16) Basin {
    Level level;        ///< At which it spills,
    std::uint32_t into; ///< into this one; into itself if it does not.
    std::uint32_t pass;
};

struct Landscape {
    Basin* basins;
    Frontier open; ///< The basins that have yet to spill.
    Pass *passes, *spare;
    std::size_t pass_count = 0;
};

/// The basin in which one's water ends, and the highest level on its way.
TELAR_PORTABLE inline Basin end_of(const Basin* basins, std::uint32_t basin) {
    Level level = lowest_level;
    for (; basins[basin].into != basin; basin = basins[basin].into) {
        level = std::max(level, basins[basin].level);
    }
    return {level, basin, 0};
}

/// Passes of one level are ordered by their place in the list, so only pairs choose each other.
template <class Loops>
void choose_passes(Loops& loops, const Landscape& land, std::size_t open) {
    constexpr std::uint32_t none = ~0U;
    Basin* basins = land.basins;
    loops.each(open, [=] TELAR_STEP(std::size_t index) {
        basins[land.open.items[index]] = {std::numeric_limits<Level>::max(), land.open.items[index],
                                          none};
    });
    loops.each(land.pass_count, [=] TELAR_STEP(std::size_t index) {
        const Pass pass = land.passes[index];
        lower_to(basins[pass.one].level, pass.level);
        lower_to(basins[pass.other].level, pass.level);
    });
    loops.each(land.pass_count, [=] TELAR_STEP(std::uint32_t index) {
        const Pass pass = land.passes[index];
        for (Basin* basin : {&basins[pass.one], &basins[pass.other]}) {
            lower_to(basin->pass, index | -static_cast<std::uint32_t>(basin->level != pass.level));
        }
    });
    loops.each(open, [=] TELAR_STEP(std::size_t index) {
        const std::uint32_t own = land.open.items[index];
        if (const std::uint32_t chosen = basins[own].pass; chosen != none) {
            const std::uint32_t other = land.passes[chosen].one ^ land.passes[chosen].other ^ own;
            basins[own].into = basins[other].pass == chosen && own < other ? own : other;
        }
    });
}

/// The first `sinks` of the basins never spill. The passes that are left join these.
template <class Loops>
void spill(Loops& loops, Landscape& land, std::uint32_t sinks, std::uint32_t count) {
    Basin* basins = land.basins;
    std::size_t open = count - sinks;
    std::uint32_t* first = land.open.items;
    loops.each(count, [=] TELAR_STEP(std::uint32_t basin) {
        basins[basin] = {lowest_level, basin, ~0U};
        if (basin >= sinks) {
            first[basin - sinks] = basin;
        }
    });
    while (open > 0 && land.pass_count > 0) {
        const Landscape now = land;
        choose_passes(loops, now, open);
        // Levels fall along a chain, so a basin keeps its own when it skips others.
        for (int moved = 1; moved > 0;) {
            moved = total<int>(loops, open, [=] TELAR_STEP(std::size_t index) {
                const std::uint32_t next = basins[basins[now.open.items[index]].into].into;
                basins[now.open.items[index]].into = next;
                return static_cast<int>(basins[next].into != next);
            });
        }
        land.pass_count = sift(loops, now.pass_count, now.spare,
                               [=] TELAR_STEP(std::size_t index, Put<Pass>& put) {
                                   const auto [one, other, level] = now.passes[index];
                                   const Pass pass{basins[one].into, basins[other].into, level};
                                   put(pass.one != pass.other, pass);
                               });
        open = sift(loops, open, now.open.spare,
                    [=] TELAR_STEP(std::size_t index, Put<std::uint32_t>& put) {
                        const std::uint32_t own = now.open.items[index];
                        put(basins[own].into == own && basins[own].pass != ~0U, own);
                    });
        std::swap(land.passes, land.spare);
        std::swap(land.open.items, land.open.spare);
    }
}

} // namespace telar::river
