#pragma once

// Which tiles need a finer level. Tagging and tiled clustering are one kernel.

#include <telar/codelets/amr/coupling.hpp>
#include <telar/codelets/amr/stencil.hpp>

namespace telar::amr {

/// What interpolation from the means of pairs misses in the pair that begins at `at`.
template <class V>
TELAR_PORTABLE V pair_detail(const double* at, std::ptrdiff_t stride, bool fifth) {
    const auto across = [&](std::ptrdiff_t pair) {
        return (load<V>(at + 2 * pair * stride) + load<V>(at + (2 * pair + 1) * stride)) -
               (load<V>(at - 2 * pair * stride) + load<V>(at - (2 * pair - 1) * stride));
    };
    const V guess = fifth ? 11.0 / 128 * across(1) - 3.0 / 256 * across(2) : 0.0625 * across(1);
    return abs(0.5 * (load<V>(at + stride) - load<V>(at)) - guess);
}

struct Tag : Roomless {
    static constexpr auto name = "amr_tag";
    static constexpr double flops = 10;

    template <class S>
    TELAR_PORTABLE static void run(const S& site, double*, const Tagging& tagging, Out<Tags> all) {
        using V = typename S::V;
        Tags own;
        if (tagging.criterion == Criterion::richardson) {
            against_parent(site, tagging, own);
        } else {
            gather(site);
            V highest(0.0);
            S::Loops::lanes(
                site.interior(), [&, place = site.after(0).locator()](const Int3& cell) {
                    const V value = indicator(site, tagging, place, cell);
                    highest = max(highest, value);
                    if (!every(value <= tagging.keep)) {
                        const auto lanes = std::bit_cast<std::array<double, width<V>>>(value);
                        unroll<width<V>>([&](int lane) {
                            ask(site, tagging, moved(cell, 0, cell[0] + lane), 1, lanes[lane], own);
                        });
                    }
                });
            own.peak = leading_bits(highest_lane(highest));
        }
        Tags& tags = all[site.slot - site.work.order.first_slot];
        if (S::Loops::member() == 0) {
            tags = {};
        }
        S::Loops::meet();
        if (own.keep != 0) {
            S::Loops::mark(&tags.refine, own.refine);
            S::Loops::mark(&tags.keep, own.keep);
        }
        if (const unsigned peak = S::Loops::greatest(own.peak); peak != 0) {
            S::Loops::raise(&tags.peak, peak);
        }
    }

private:
    /// Asks for the tiles within the buffer of a cube of cells.
    template <class S>
    TELAR_PORTABLE static void ask(const S& site, const Tagging& tagging, const Int3& corner,
                                   int size, double value, Tags& own) {
        unsigned long long tiles = 1;
        const int shift = simd::first_bit(site.side()) - 1;
        unroll<S::dimensions>([&](int axis) {
            const int first = ((corner[axis] - tagging.buffer) >> shift) + 1;
            const int last = ((corner[axis] + size - 1 + tagging.buffer) >> shift) + 1;
            const int bits = 1 << 2 * axis;
            tiles =
                tiles << first * bits | tiles << (first + last) / 2 * bits | tiles << last * bits;
        });
        own.refine |= value > tagging.refine ? tiles : 0;
        own.keep |= value > tagging.keep ? tiles : 0;
    }

    template <class S, class V = typename S::V>
    TELAR_PORTABLE static V indicator(const S& site, const Tagging& tagging,
                                      const Locator<typename S::Eq>& place, const Int3& cell) {
        using Eq = typename S::Eq;
        const Cells<> cells = site.cells();
        if constexpr (HasIndicator<Eq>) {
            if (tagging.criterion == Criterion::user) {
                return V(site.work.eq.indicator(
                    Stencil<Eq, V, 2>{cells.at(cell), cells, place.per_cell()},
                    place.template at<V>(cell)));
            }
        }
        V value(0.0);
        for (int field = 0; field < S::fields; ++field) {
            const double weight = tagging.weights[field];
            const double* at = cells.at(cell, field);
            if (weight == 0) {
                continue;
            }
            unroll<S::dimensions>([&](int axis) {
                const int stride = cells.stride(axis);
                value = max(value, tagging.criterion == Criterion::gradient
                                       ? 0.5 * abs(load<V>(at + stride) - load<V>(at - stride)) /
                                             max(abs(load<V>(at)), 0.05 / weight)
                                       : weight * detail<V>(at, axis, stride, cell[axis],
                                                            site.work.order.halo == widest_halo));
            });
        }
        return value;
    }

    template <class V>
    TELAR_PORTABLE static V detail(const double* at, int axis, std::ptrdiff_t stride, int index,
                                   bool fifth) {
        const V own = pair_detail<V>(at - (index & 1) * stride, stride, fifth);
        if constexpr (width<V> > 1) {
            if (axis == 0) {
                const V odd = simd::by_lane<V>([](int lane) { return lane % 2; });
                return amr::select(odd > 0.0, pair_detail<V>(at - 1, 1, fifth), own);
            }
        }
        return own;
    }

    /// Richardson's estimate. The parent has taken one step where the block has taken two.
    template <class S>
    TELAR_PORTABLE static void against_parent(const S& site, const Tagging& tagging, Tags& own) {
        const int half = site.side() / 2;
        const Cuboid tile = S::cube(0, half);
        const Cells<> fine = site.spare(3, tile);
        restrict_to(site, fine);
        Cuboid there;
        unroll<S::dimensions>([&](int axis) {
            const int first = (site.links()[Window::key + axis] & 1) * half;
            there = there.along(axis, first, first + half);
        });
        const Cells<> coarse = site.spare(0, there);
        fetch<true>(site, site.links(), there, coarse);
        const double share = 1.0 / ((2 << site.plan().order) - 2);
        S::Loops::each(tile, [&](const Int3& cell) {
            double value = 0;
            unroll<S::fields>([&](int field) {
                const int index = field * tile.cells() + tile.index(cell);
                value = max(value, share * tagging.weights[field] *
                                       abs(fine.data[index] - coarse.data[index]));
            });
            ask(site, tagging, {2 * cell[0], 2 * cell[1], 2 * cell[2]}, 2, value, own);
        });
    }
};

} // namespace telar::amr
