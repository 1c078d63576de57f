#pragma once

// Sums over all that is upstream, in whole numbers, so that their order cannot matter. A cell is
// done when its donors are. The rim waits for the seam, and so does whatever lies below it.

#include <telar/codelets/river/patch.hpp>

namespace telar::river {

/// Meanwhile a cell holds its sum times this, plus the number of inflows that it still waits for.
inline constexpr std::int64_t waiting_room = 16;

struct Weighing {
    enum class By { count, area, plane } by = By::count;
    double scale = 1; ///< Whole numbers for a unit of weight.
};

/// What a cell of the rim stands for in the seam.
struct Link {
    std::int64_t amount = 0;
    std::uint32_t next = 0;    ///< The node below it, or 0.
    std::uint32_t crosses = 0; ///< Whether that is another patch's.
};

/// The directions from which water comes to a cell, one bit for each.
TELAR_PORTABLE inline unsigned donors_of(const std::uint8_t* code, int stride) {
    unsigned donors = 0;
    unroll<8>([&](auto direction) {
        const int other = code[row_step(direction) * stride + column_step(direction)];
        donors |= static_cast<unsigned>(other == 1 << opposite(direction)) << direction;
    });
    return donors;
}

template <class Loops>
void pass_down(Loops& loops, const Patch& patch, const std::uint8_t* codes, std::int64_t* words,
               Frontier frontier, std::size_t count) {
    const std::array<int, 8> offsets = patch.offsets();
    flood(loops, frontier, count, [=] TELAR_STEP(std::uint32_t at, Put<std::uint32_t>& put) {
        if (const unsigned code = codes[at]; code != outlet) {
            const std::uint32_t next = at + offsets[simd::first_bit(code)];
            put((add_to(words[next], words[at] - 1) & (waiting_room - 1)) == 1, next);
        }
    });
}

struct GatherPatch {
    static constexpr auto name = "gather_patch";
    static double cost(Patch patch, auto...) { return 150.0 * patch.size(); }

    template <class Loops>
    static void begin(Loops& loops, const Patch& patch, const std::uint8_t* codes,
                      std::int64_t* words) {
        cells(loops, patch.rows, patch.columns, [=] TELAR_STEP(int row, int column) {
            const int at = patch.at(row, column);
            std::uint8_t donors = 0;
            unroll<8>([&](auto direction) {
                donors += codes[at + patch.offset(direction)] == 1 << opposite(direction) ? 1 : 0;
            });
            words[at] = static_cast<std::uint8_t>(
                codes[at] == no_direction ? waiting_room - 1 : waiting_room + donors);
        });
        set_ring(loops, patch, words, waiting_room - 1);
    }

    /// From each cell of the rim a walker goes down to the first cell that another has taken. It
    /// stands for the sums that are stuck on its way.
    template <class Loops>
    static void walk(Loops& loops, const Patch& patch, const std::uint8_t* codes,
                     const std::int64_t* words, std::uint32_t* walkers, Out<Link> links) {
        cells(loops, 1, patch.size(), [=] TELAR_STEP(int, int at) { walkers[at] = 0; });
        loops.each(links.size(), [=] TELAR_STEP(int slot) {
            if (const int at = patch.rim(slot); at != 0) {
                walkers[at] = patch.node(slot);
            }
        });
        loops.each(links.size(), [=] TELAR_STEP(int slot) {
            Link link;
            for (int at = patch.rim(slot); link.next == 0 && codes[at] != no_direction;) {
                link.amount += words[at] >> 4;
                if (codes[at] == outlet) {
                    break;
                }
                at += patch.offset(simd::first_bit(codes[at]));
                link.crosses = static_cast<std::uint32_t>(codes[at] == no_direction);
                link.next = link.crosses != 0 ? patch.node(patch.place(at))
                                              : set_if_zero(walkers[at], patch.node(slot));
            }
            links[slot] = link;
        });
    }

    template <class Loops>
    static void run(Loops& loops, Patch patch, In<std::uint8_t> codes, Weighing weighing,
                    In<Metric> metrics, In<double> weights, Out<std::int64_t> words,
                    Out<Link> links) {
        begin(loops, patch, codes.data, words.data);
        cells(loops, weighing.by == Weighing::By::count ? 0 : patch.rows, patch.columns,
              [=] TELAR_STEP(int row, int column) {
                  const int at = patch.at(row, column);
                  const double weight = weighing.by == Weighing::By::area
                                            ? metrics[patch.top + row].area
                                            : weights[at];
                  if (codes[at] != no_direction) {
                      words[at] +=
                          waiting_room *
                          (static_cast<std::int64_t>(std::rint(weight * weighing.scale)) - 1);
                  }
              });
        loops.each(links.size(), [=] TELAR_STEP(int slot) {
            if (const int at = patch.rim(slot); codes[at] != no_direction) {
                ++words[at];
            }
        });
        auto* lists = loops.template workspace<std::uint32_t>(2 * patch.room());
        const std::size_t sources = sift(loops, patch.size(), lists,
                                         [=] TELAR_STEP(std::uint32_t at, Put<std::uint32_t>& put) {
                                             put((words[at] & (waiting_room - 1)) == 0, at);
                                         });
        pass_down(loops, patch, codes.data, words.data, {lists, lists + patch.room()}, sources);
        walk(loops, patch, codes.data, words.data, lists, links);
    }
};

/// What comes to each node from other patches. It is `no_amount` on a cycle.
struct GatherSeam {
    static constexpr auto name = "gather_seam";
    static double cost(In<Link> links, auto...) {
        return 200.0 * static_cast<double>(links.size());
    }

    /// Node n has link n − 1.
    template <class Loops>
    static void run(Loops& loops, In<Link> links, Out<std::int64_t> inflows) {
        const std::size_t nodes = inflows.size();
        const auto arrays = carve<std::int64_t, std::int32_t, std::uint32_t, std::uint32_t>(
            loops, nodes, nodes, nodes, nodes);
        std::int64_t* sums = std::get<0>(arrays);
        std::int32_t* waiting = std::get<1>(arrays);
        const Frontier frontier{std::get<2>(arrays), std::get<3>(arrays)};
        loops.each(nodes, [=] TELAR_STEP(std::size_t node) {
            sums[node] = node == 0 ? 0 : links[node - 1].amount;
            waiting[node] = 0;
            inflows[node] = 0;
        });
        loops.each(links.size(), [=] TELAR_STEP(std::size_t index) {
            if (links[index].next != 0) {
                add_to(waiting[links[index].next], 1);
            }
        });
        const std::size_t sources =
            sift(loops, links.size(), frontier.items,
                 [=] TELAR_STEP(std::uint32_t index, Put<std::uint32_t>& put) {
                     put(waiting[index + 1] == 0, index + 1);
                 });
        flood(loops, frontier, sources,
              [=] TELAR_STEP(std::uint32_t node, Put<std::uint32_t>& put) {
                  if (const Link link = links[node - 1]; link.next != 0) {
                      add_to(sums[link.next], sums[node]);
                      add_to(inflows[link.next], link.crosses * sums[node]);
                      put(add_to(waiting[link.next], -1) == 1, link.next);
                  }
              });
        loops.each(nodes, [=] TELAR_STEP(std::size_t node) {
            inflows[node] = waiting[node] == 0 ? inflows[node] : no_amount;
        });
        release(loops);
    }
};

struct Gathered {
    static constexpr std::uint64_t nowhere = ~std::uint64_t{0};

    std::uint64_t outlets = 0;
    std::int64_t at_outlets = 0;
    std::int64_t greatest = no_amount;
    std::uint64_t greatest_cell = nowhere; ///< The first that has it.
    std::uint64_t stuck_cell = nowhere;    ///< The first on or above a cycle, of those noticed.

    TELAR_PORTABLE Gathered operator+(const Gathered& other) const {
        const bool wins = other.greatest > greatest ||
                          (other.greatest == greatest && other.greatest_cell < greatest_cell);
        return {outlets + other.outlets, at_outlets + other.at_outlets,
                wins ? other.greatest : greatest, wins ? other.greatest_cell : greatest_cell,
                stuck_cell < other.stuck_cell ? stuck_cell : other.stuck_cell};
    }
};

struct AddInflow {
    static constexpr auto name = "add_inflow";
    static double cost(Patch patch, auto...) { return 50.0 * patch.size(); }

    template <class Loops>
    static void run(Loops& loops, Patch patch, In<std::uint8_t> codes, In<std::int64_t> inflows,
                    InOut<std::int64_t> words, Out<Gathered> summary) {
        auto* lists = loops.template workspace<std::uint32_t>(2 * patch.room());
        const std::size_t sources = sift(loops, patch.tiling.slots(), lists,
                                         [=] TELAR_STEP(int slot, Put<std::uint32_t>& put) {
                                             const int at = patch.rim(slot);
                                             const std::int64_t inflow = inflows[patch.node(slot)];
                                             if (codes[at] != no_direction && inflow != no_amount) {
                                                 words[at] += waiting_room * inflow - 1;
                                                 put((words[at] & (waiting_room - 1)) == 0, at);
                                             }
                                         });
        pass_down(loops, patch, codes.data, words.data, {lists, lists + patch.room()}, sources);
        const auto sum =
            total<Gathered>(loops, patch.rows, patch.columns, [=] TELAR_STEP(int row, int column) {
                const int at = patch.at(row, column);
                const std::int64_t word = words[at];
                if ((word & (waiting_room - 1)) != 0) {
                    words[at] = no_amount;
                    return Gathered{.stuck_cell = codes[at] == no_direction
                                                      ? Gathered::nowhere
                                                      : patch.cell(row, column)};
                }
                const std::int64_t amount = word >> 4;
                words[at] = amount;
                const bool ends = codes[at] == outlet;
                return Gathered{ends ? 1U : 0U, ends ? amount : 0, amount, patch.cell(row, column)};
            });
        loops.each(1, [=] TELAR_STEP(std::size_t) { summary[0] = sum; });
    }
};

} // namespace telar::river
