#pragma once

// What lies downstream of each cell: the number of the first stop on its way, or the length of its
// way to the outlet. The network has no cycle.

#include <telar/codelets/river/accumulate.hpp>

namespace telar::river {

/// Lengths are whole numbers of this many metres.
inline constexpr double length_unit = 0x1p-24;

struct TracePatch {
    static constexpr auto name = "trace_patch";
    static double cost(Patch patch, auto...) { return 250.0 * patch.size(); }

    /// A cell whose water leaves the patch has in `exits` 1 more than the slot where it does.
    template <class Loops>
    static void run(Loops& loops, Patch patch, In<std::uint8_t> codes, In<Stop> stops, Range own,
                    bool lengths, In<Metric> metrics, Out<std::int64_t> values,
                    Out<std::uint16_t> exits, Out<Link> links) {
        cells(loops, 1, patch.size(), [=] TELAR_STEP(int, int at) {
            values[at] = codes[at] == outlet ? 0 : no_amount;
            exits[at] = 0;
        });
        loops.each(own.size(), [=] TELAR_STEP(std::size_t index) {
            values[stops[own.begin + index].at] = stops[own.begin + index].number;
        });
        const auto step = [=] TELAR_STEP(int at, int direction) {
            return lengths ? static_cast<std::int64_t>(
                                 metrics[patch.top + patch.place(at).row].length(direction) /
                                 length_unit)
                           : 0;
        };
        loops.each(links.size(), [=] TELAR_STEP(int slot) {
            const int at = patch.rim(slot);
            if (codes[at] != no_direction && values[at] == no_amount) {
                const int direction = simd::first_bit(codes[at]);
                if (codes[at + patch.offset(direction)] == no_direction) {
                    values[at] = step(at, direction);
                    exits[at] = static_cast<std::uint16_t>(slot + 1);
                }
            }
        });
        auto* lists = loops.template workspace<std::uint32_t>(2 * patch.room());
        const std::size_t ends = sift(loops, patch.size(), lists,
                                      [=] TELAR_STEP(std::uint32_t at, Put<std::uint32_t>& put) {
                                          put(values[at] != no_amount, at);
                                      });
        flood(loops, {lists, lists + patch.room()}, ends,
              [=] TELAR_STEP(int at, Put<std::uint32_t>& put) {
                  for (unsigned donors = donors_of(&codes[at], patch.stride); donors != 0;
                       donors &= donors - 1) {
                      const int direction = simd::first_bit(donors);
                      if (const int donor = at + patch.offset(direction);
                          values[donor] == no_amount) {
                          values[donor] = values[at] + step(donor, direction);
                          exits[donor] = exits[at];
                          put(true, donor);
                      }
                  }
              });
        loops.each(links.size(), [=] TELAR_STEP(int slot) {
            const int at = patch.rim(slot);
            Link link{codes[at] == no_direction ? 0 : values[at]};
            if (exits[at] != 0) {
                const int last = patch.rim(exits[at] - 1);
                link.next =
                    patch.node(patch.place(last + patch.offset(simd::first_bit(codes[last]))));
            }
            links[slot] = link;
        });
    }
};

/// For each node, what its way adds beyond its own patch. Each round doubles the reach of a link.
struct TraceSeam {
    static constexpr auto name = "trace_seam";
    static double cost(In<Link> links, auto...) {
        return 500.0 * static_cast<double>(links.size());
    }

    template <class Loops>
    static void run(Loops& loops, In<Link> links, Out<std::int64_t> beyond) {
        const auto arrays = carve<Link, Link>(loops, links.size(), links.size());
        const Link* from = links.data;
        for (int open = 1, round = 0; open > 0; ++round) {
            Link* to = round % 2 == 0 ? std::get<0>(arrays) : std::get<1>(arrays);
            open = total<int>(loops, links.size(), [=] TELAR_STEP(std::size_t index) {
                const Link own = from[index];
                const Link next = own.next == 0 ? Link{} : from[own.next - 1];
                to[index] = {own.amount + next.amount, next.next};
                return static_cast<int>(next.next != 0);
            });
            from = to;
        }
        loops.each(beyond.size(), [=] TELAR_STEP(std::size_t node) {
            beyond[node] = node == 0 ? 0 : from[node - 1].amount - links[node - 1].amount;
        });
        release(loops);
    }
};

struct AddBeyond {
    static constexpr auto name = "add_beyond";
    static double cost(Patch patch, auto...) { return 30.0 * patch.size(); }

    template <class Loops>
    static void run(Loops& loops, Patch patch, In<std::uint16_t> exits, In<std::int64_t> beyond,
                    InOut<std::int64_t> values) {
        cells(loops, 1, patch.size(), [=] TELAR_STEP(int, int at) {
            values[at] += beyond[exits[at] == 0 ? 0 : patch.node(exits[at] - 1)];
        });
    }
};

} // namespace telar::river
