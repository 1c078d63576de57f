#pragma once

#include <telar/runtime/tile.hpp>

#include <span>

namespace telar {

struct Zero {
    static constexpr auto name = "zero";
    static double cost(Out<double>) { return 0; }
    TELAR_PORTABLE static void run(Team team, Out<double> tile) {
        team.for_each(tile.size(), [&](std::size_t i) { tile[i] = 0; });
    }
};

/// Adds `part` to the rows of `total` from `first_row` on, in program order.
struct AddRows {
    static constexpr auto name = "add_rows";
    static double cost(InOut<double> total, In<double> part, std::size_t first_row) {
        if (part.columns != total.columns || first_row > total.rows ||
            part.rows > total.rows - first_row) {
            throw InputError("add_rows is given a part that does not fit in its total");
        }
        return static_cast<double>(part.size());
    }
    TELAR_PORTABLE static void run(Team team, InOut<double> total, In<double> part,
                                   std::size_t first_row) {
        double* target = total.data + first_row * total.columns;
        team.for_each(part.size(), [&](std::size_t i) { target[i] += part[i]; });
    }
};

/// Adds tiles of one shape into the first, and returns that. The others become undefined. The sums
/// form a binary tree fixed by the count alone, so the bits do not depend on timing or rank count.
Tile<double> reduce(Runtime& runtime, std::span<const Tile<double>> parts, Hints hints = {});

} // namespace telar
