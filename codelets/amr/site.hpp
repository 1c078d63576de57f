#pragma once

// What a kernel has while it works on one block, and the codelet that runs it on every block.

#include <telar/codelets/amr/band.hpp>
#include <telar/codelets/amr/equation.hpp>
#include <telar/codelets/amr/plan.hpp>
#include <telar/codelets/blocks/loops.hpp>
#include <telar/simd/flush.hpp>

namespace telar::amr {

/// The parts of a band's scratch memory, as offsets. The block and its halo come first.
struct Store {
    int factors, planes, spare, spare_size, end;

    static constexpr int table = longest_block + 4 * widest_halo;

    TELAR_PORTABLE static Store of(const Order& order, int lanes) {
        const Plan& plan = order.plan;
        const Domain& domain = plan.domain;
        const int padded = domain.block + 2 * order.halo;
        const int main = plan.fields * (padded + lanes) * power(padded, domain.dimensions) / padded;
        const int wide = padded + (domain.sphere ? 2 * seam_reach : 0);
        const int narrow = wide / 2 + 2 + plan.taps;
        const int side = std::max(wide, narrow);
        const int spare_size = plan.fields * power(side, domain.dimensions) / side * narrow;
        const int spares = domain.sphere ? 5 : 4 * static_cast<int>(plan.refined);
        const int factors = round(main);
        const int planes = round(factors + 2 * domain.dimensions * plan.factors * table);
        const int spare = round(planes + (plan.refined ? plan.ledger_numbers() : 0));
        return {factors, planes, spare, spare_size,
                round(spare +
                      std::max(spares * spare_size, plan.scheme == Scheme::unsplit ? main : 0))};
    }

private:
    TELAR_PORTABLE static int round(int numbers) { return (numbers + 15) / 16 * 16; }
};

/// The arguments that all kernels share.
template <class Eq>
struct Work {
    Eq eq;
    Order order;
    In<int> links;
    Across<double> read;
    Store store;
};

/// Finds the coordinates of a block's cells and faces.
template <class Eq>
struct Locator {
    static constexpr int dimensions = Eq::dimensions;

    std::array<double, dimensions> low, spacing;
    std::array<int, dimensions> first, length;
    std::array<std::array<Boundary, 2>, dimensions> ends;
    double time;
    double* tables;

    TELAR_PORTABLE std::array<double, dimensions> per_cell() const {
        return fieldwise<dimensions>([&](int axis) { return 1 / spacing[axis]; });
    }

    /// The cell's centre, or its low face along an axis. The lanes run along x.
    template <class V>
    TELAR_PORTABLE At<Eq, V> at(const Int3& cell, int face = -1) const {
        At<Eq, V> at{.x{}, .t = time, .spacing = spacing, .factors{}};
        unroll<dimensions>([&](int axis) {
            const int centred = axis == face ? 0 : 1;
            at.x[axis] = coordinate<V>(axis, cell[axis], centred, axis == 0);
            unroll<factors_of<Eq>>([&](int factor) {
                const double* entry = table(axis, centred, factor) + cell[axis];
                at.factors[axis][factor] = axis == 0 ? load<V>(entry) : V(*entry);
            });
        });
        return at;
    }

    /// A periodic or mirrored ghost is where its cell is, or the fluxes at the ends would not
    /// match.
    template <class V>
    TELAR_PORTABLE V coordinate(int axis, int index, int centred, bool lanes) const {
        V cells(first[axis] + index + 0.5 * centred);
        cells = lanes ? cells + lane_numbers<V>() : cells;
        const double all = length[axis];
        if (ends[axis][0] == Boundary::periodic) {
            cells += amr::select(cells < 0.0, all, amr::select(cells < all, 0.0, -all));
        }
        cells = ends[axis][0] == Boundary::reflecting ? abs(cells) : cells;
        cells = ends[axis][1] == Boundary::reflecting ? all - abs(all - cells) : cells;
        return low[axis] + cells * spacing[axis];
    }

    TELAR_PORTABLE double* table(int axis, int centred, int factor) const {
        return tables +
               (((2 * axis + centred) * factors_of<Eq> + factor) * Store::table + widest_halo);
    }
};

template <class Equation, class Lanes>
struct Site {
    using Eq = Equation;
    using V = Lanes;
    using Loops = Band<V>;
    static constexpr int dimensions = Eq::dimensions;
    static constexpr int fields = fields_of<Eq>;

    const Work<Eq>& work;
    int slot;
    double* scratch;
    double time;

    TELAR_PORTABLE const Plan& plan() const { return work.order.plan; }
    TELAR_PORTABLE int side() const { return plan().domain.block; }
    TELAR_PORTABLE const int* links() const { return &work.links(slot, 0); }
    /// The link to the block beyond a face.
    TELAR_PORTABLE int sibling(int axis, int end) const {
        return links()[Window::siblings + cube(-1, 2).index(moved({}, axis, 2 * end - 1))];
    }
    TELAR_PORTABLE static constexpr Cuboid cube(int from, int to) {
        return Cuboid::cube(dimensions, from, to);
    }
    TELAR_PORTABLE Cuboid interior() const { return cube(0, side()); }
    TELAR_PORTABLE Cuboid padded() const {
        return cube(-work.order.halo, side() + work.order.halo);
    }

    /// The block and its halo, once they are gathered.
    TELAR_PORTABLE Cells<> cells() const { return Cells<>::over(scratch, padded(), width<V>); }
    TELAR_PORTABLE Cells<> spare(int index, const Cuboid& box, int lanes = 1) const {
        return Cells<>::over(scratch + (work.store.spare + index * work.store.spare_size), box,
                             lanes);
    }
    /// The block's own row of a pack.
    TELAR_PORTABLE Cells<> own(InOut<double> pack) const {
        return Cells<>::over(&pack(slot, 0), interior());
    }
    TELAR_PORTABLE const double* linked(int link, int first_tile = 0) const {
        return work.read.tiles[first_tile + (link >> slot_bits)] +
               (link & ((1 << slot_bits) - 1)) * work.read.columns;
    }

    TELAR_PORTABLE Locator<Eq> locator() const {
        Locator<Eq> found{{}, {}, {}, {}, {}, time, scratch + work.store.factors};
        unroll<dimensions>([&](int axis) {
            found.low[axis] = plan().domain.low[axis];
            found.spacing[axis] = plan().domain.spacing(axis, work.order.level);
            found.length[axis] = plan().domain.cells_along(axis, work.order.level);
            found.ends[axis] = plan().domain.boundaries[axis];
            found.first[axis] = links()[Window::key + axis] * side();
        });
        return found;
    }

    TELAR_PORTABLE void begin() const {
        if (plan().poison) {
            Loops::sheet(1, work.store.end, [all = scratch](int, int at) {
                store<V>(all + at, V(std::numeric_limits<double>::quiet_NaN()));
            });
        }
    }

    /// The site at which formulas can be evaluated, so long after the order's time.
    TELAR_PORTABLE Site after(double delay) const {
        const Site later{work, slot, scratch, work.order.time + delay};
        if constexpr (factors_of<Eq> > 0) {
            unroll<dimensions>([&](auto axis) { later.template tabulate<axis>(); });
        }
        return later;
    }

private:
    template <int Axis>
    TELAR_PORTABLE void tabulate() const {
        const int halo = work.order.halo;
        Loops::sheet(InFluxForm<Eq> ? 2 : 1, side() + 2 * halo,
                     [halo, eq = work.eq, place = locator()](int faces, int column) {
                         const V x =
                             place.template coordinate<V>(Axis, column - halo, 1 - faces, true);
                         const auto values = eq.factors(Axis, x, place.time);
                         unroll<factors_of<Eq>>([&](int factor) {
                             store<V>(place.table(Axis, 1 - faces, factor) + (column - halo),
                                      values[factor]);
                         });
                     });
    }
};

#ifdef __CUDACC__
template <class Kernel, class Eq, class... P>
__global__ void __launch_bounds__(band_threads, bands_in_a_multiprocessor)
    run_bands(const __grid_constant__ Work<Eq> work, double* scratch, unsigned* taken,
              const __grid_constant__ P... more) {
    __shared__ double room[Kernel::template room<Eq>];
    __shared__ int index;
    scratch += std::size_t{blockIdx.x} * work.store.end;
    // Blocks at a level's edge take longer, so each band asks for its next. The count ends at 0.
    for (;;) {
        __syncthreads();
        if (threadIdx.x == 0) {
            index = static_cast<int>(atomicInc(taken, work.order.slots + gridDim.x - 1));
        }
        __syncthreads();
        if (index >= work.order.slots) {
            return;
        }
        const Site<Eq, double> site{work, work.order.first_slot + index, scratch, 0};
        site.begin();
        Kernel::run(site, room, more...);
    }
}
#endif

/// A kernel has a `name`, the `flops` of a cell's field, the numbers in its `room`, which is the
/// nearest memory, and `run(site, room, P...)`.
template <class Kernel, class Eq, class... P>
struct Banded {
    static constexpr auto name = Kernel::name;
    static double cost(const Eq&, const Order& order, const auto&...) {
        return Kernel::flops * Eq::dimensions * order.slots * order.plan.block_numbers();
    }

    static void cpu(Eq eq, Order order, In<int> links, Across<double> read, P... more) {
        using V = simd::Native<double>;
        [[maybe_unused]] const simd::FlushToZero flush;
        const Work<Eq> work{eq, order, links, read, Store::of(order, width<V>)};
        auto* scratch = CoreLoops::workspace<double>(work.store.end + Kernel::template room<Eq>);
        for (int slot = order.first_slot; slot < order.first_slot + order.slots; ++slot) {
            const Site<Eq, V> site{work, slot, scratch, 0};
            site.begin();
            Kernel::run(site, scratch + work.store.end, more...);
        }
    }

#ifdef __CUDACC__
    static void cuda(Gpu& gpu, Eq eq, Order order, In<int> links, Across<double> read, P... more) {
        const Work<Eq> work{eq, order, links, read, Store::of(order, 1)};
        const int bands = std::min(order.slots, bands_in_a_multiprocessor * gpu.multiprocessors);
        double* scratch = gpu.workspace<double>(std::size_t{work.store.end + 0U} * bands);
        run_bands<Kernel, Eq, P...>
            <<<bands, band_threads, 0, gpu.stream>>>(work, scratch, gpu.counters(), more...);
    }
#endif
};

/// For the kernels that only move data.
struct Roomless {
    static constexpr double flops = 4;
    template <class>
    static constexpr int room = 1;
};

} // namespace telar::amr
