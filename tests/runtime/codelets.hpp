#pragma once

#include <telar/runtime/reduce.hpp>
#include <telar/runtime/split.hpp>
#include <telar/runtime/tiled.hpp>

namespace telar::test {

/// y = a·y + x, in whole numbers: the result tells the order of the tasks.
struct Fold {
    static constexpr auto name = "fold";
    static double cost(InOut<unsigned> y, auto...) { return static_cast<double>(y.size()); }
    TELAR_PORTABLE static void run(Team team, InOut<unsigned> y, unsigned a, In<unsigned> x) {
        team.for_each(y.size(), [&](std::size_t i) { y[i] = a * y[i] + x[i]; });
    }
};

/// Reads every third row of an array, where the task has that row's tile.
struct Pick {
    static constexpr auto name = "pick";
    static double cost(auto...) { return 1; }
    TELAR_PORTABLE static void run(Team team, Out<unsigned> picked, Across<unsigned> array) {
        team.for_each(picked.rows, [&](unsigned i) {
            picked[i] = array.tiles[3 * i / array.tile_rows] ? array.row(3 * i)[1] : 0;
        });
    }
};

struct Deposit {
    static constexpr auto name = "deposit";
    static double cost(auto...) { return 1; }
    TELAR_PORTABLE static void run(Team team, Sum<double> total, double amount) {
        team.for_each(total.size(), [&](std::size_t i) { total[i] += amount; });
    }
};

/// Sums x·(x + 1), by way of two scratches that must not alias.
struct ThroughScratch {
    static constexpr auto name = "through_scratch";
    static double cost(auto...) { return 1; }
    TELAR_PORTABLE static void run(Team team, Out<double> total, In<double> x, Scratch<double> a,
                                   Scratch<double> b) {
        team.for_each(x.size(), [&](std::size_t i) {
            a[i] = x[i];
            b[i] = x[i] + 1;
        });
        team.sum(x.size(), total[0], [&](std::size_t i) { return a[i] * b[i]; });
    }
};

/// Adds (1, row·column) for each item, and claims `flops` for it, which steers the cuts.
struct Visit {
    static constexpr auto name = "visit";
    static double cost(Piece piece, Sum<double>, double flops) { return piece.area() * flops; }
    TELAR_PORTABLE static void run(Team team, Piece piece, Sum<double> rows, double) {
        team.for_each(rows.rows, [&](std::size_t row) {
            for (std::size_t column = piece.columns.begin; column < piece.columns.end; ++column) {
                rows(row, 0) += 1;
                rows(row, 1) += static_cast<double>((piece.rows.begin + row) * column);
            }
        });
    }
};

/// Throws, on a core or on a GPU's thread.
struct Fail {
    static constexpr auto name = "fail";
    static double cost(auto...) { return 1; }
    static void cpu(InOut<double>) { throw NumericalError("the pivot is zero"); }
    static void cuda(Gpu&, InOut<double> tile) { cpu(tile); }
};

/// Marks the device that did each item. Cores are far slower than its cost says.
struct Dawdle {
    static constexpr auto name = "dawdle";
    static double cost(Piece piece, Sum<double>) { return 1e7 * piece.area(); }
    static void cpu(Piece piece, Sum<double> rows);
    static void cuda(Gpu& gpu, Piece piece, Sum<double> rows);
};

} // namespace telar::test
