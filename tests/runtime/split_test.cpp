#include "../support/support.hpp"
#include "codelets.hpp"

#include <random>
#include <thread>

using namespace telar;
using namespace telar::test;

void Dawdle::cpu(Piece piece, Sum<double> rows) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    for (std::size_t row = 0; row < rows.rows; ++row) {
        rows(row, 0) += static_cast<double>(piece.columns.size());
    }
}

namespace {

Grid random_grid(std::mt19937& random) {
    const auto size = [&](int bits) { return 1 + random() % (1U << random() % bits); };
    Grid grid{size(10), size(10), size(5), size(5)};
    grid.band = grid.row_grain * size(6);
    grid.between = random() % 2 == 0 ? Axis::rows : Axis::columns;
    return grid;
}

bool covers_once(const Grid& grid, const std::vector<Piece>& pieces) {
    std::vector<int> visits(grid.rows * grid.columns);
    for (const Piece& piece : pieces) {
        for (std::size_t item = 0; item < piece.rows.size() * piece.columns.size(); ++item) {
            ++visits.at((piece.rows.begin + item / piece.columns.size()) * grid.columns +
                        piece.columns.begin + item % piece.columns.size());
        }
        if (piece.area() > 0 && (piece.rows.begin % grid.row_grain != 0 ||
                                 piece.columns.begin % grid.column_grain != 0)) {
            return false;
        }
    }
    return std::ranges::all_of(visits, [](int count) { return count == 1; });
}

} // namespace

TEST_CASE("every way of cutting covers each item once, on the grains") {
    std::mt19937 random(2);
    for (int trial = 0; trial < 300; ++trial) {
        const Grid grid = random_grid(random);
        const Piece whole{{0, grid.rows}, {0, grid.columns}};
        const int count = 1 + static_cast<int>(random() % 20);
        CHECK(covers_once(grid, taper(grid, whole, count, static_cast<double>(random() % 100))));
        CHECK(covers_once(grid, deal(grid, whole, count)));
        const auto [first, second] = divide(grid, whole, static_cast<double>(random() % 11) / 10);
        CHECK(covers_once(grid, {first, second}));
    }
}

TEST_CASE("cores get few pieces, of which the last are small") {
    for (const Grid grid : {Grid{15'000, 250'000, 16, 16}, Grid{1'000'000, 10, 16, 16},
                            Grid{3, 10'000'000, 16, 16}}) {
        const Piece whole{{0, grid.rows}, {0, grid.columns}};
        const std::vector<Piece> pieces = taper(grid, whole, 16, 0);
        CHECK(pieces.size() < 16 * 32);
        CHECK(std::ranges::max(pieces, {}, &Piece::area).area() < whole.area() / 16 / 2);
        CHECK(pieces[pieces.size() - 8].area() < whole.area() / 16 / 100);
    }
}

TEST_CASE("a split visits each item once, whatever the grid and its cost" *
          doctest::test_suite("graphs")) {
    Runtime runtime;
    std::mt19937 random(3);
    for (int trial = 0; trial < 12; ++trial) {
        const Grid grid = random_grid(random);
        const Tile<double> sums(runtime, grid.rows, 2, trial % runtime.ranks());
        runtime.submit<Zero>(sums);
        submit_split<Visit>(runtime, grid, sums, std::pow(100.0, trial % 6));
        const auto host = sums.read();
        std::size_t wrong = 0;
        for (std::size_t row = 0; row < grid.rows; ++row) {
            const std::size_t products = row * grid.columns * (grid.columns - 1) / 2;
            const bool right = host(row, 0) == static_cast<double>(grid.columns) &&
                               host(row, 1) == static_cast<double>(products);
            wrong += right ? 0 : 1;
        }
        CHECK(wrong == 0);
    }
}

TEST_CASE("a GPU takes over the work that slow cores have not reached") {
    if (!has_gpu()) {
        return;
    }
    Runtime runtime({.cpus = 2, .gpus = 1});
    const Tile<double> sums(runtime, 1, 2);
    runtime.submit<Zero>(sums);
    submit_split<Dawdle>(runtime, {1, 1'000'000}, sums);
    const auto host = sums.read();
    CHECK(host[0] + host[1] == 1'000'000);
    // The cores' share by the rates is some thousand items; a slice is a few dozen.
    CHECK(host[0] < 500);
    runtime.wait();
    CHECK(runtime.statistics().workers.back().tasks > 0);
}
