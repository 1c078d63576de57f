#include "basin.hpp"

#include <telar/tasks/river/catchments.hpp>
#include <telar/tasks/river/streams.hpp>

#include <set>

namespace telar::test {
namespace {

using namespace river;
using bench::river_frame;
using bench::uniform;

/// So few different heights make flats of every shape; some are below zero.
std::vector<double> rough(const Frame& frame, std::uint64_t seed, double levels, double gaps) {
    std::vector<double> heights(frame.cells());
    for (std::size_t at = 0; at < heights.size(); ++at) {
        heights[at] =
            uniform(at, seed + 500) < gaps ? NAN : std::floor(levels * uniform(at, seed)) - 2;
    }
    return heights;
}

/// Calls `visit(cell)` from a cell down to its outlet, and returns whether it got there.
bool follow(const Mosaic& grid, const Buffer<std::uint8_t>& codes, Cell cell, const auto& visit) {
    for (std::size_t steps = 0; steps < codes.size() && codes[cell] != no_direction; ++steps) {
        visit(cell);
        if (codes[cell] == outlet) {
            return true;
        }
        cell = grid.below(cell, codes[cell]);
    }
    return false;
}

/// The code that the definition gives a cell, or −1 where that lies in a flat.
int steepest(const Mosaic& grid, const std::vector<double>& filled, Cell cell) {
    int code = -1;
    double best = 0;
    const auto [row, column] = grid.place(cell);
    for (int direction = 0; direction < 8; ++direction) {
        const Place other{row + row_step(direction), column + column_step(direction)};
        const bool off = std::min(other.row, other.column) < 0 || other.row >= grid.tiling.rows ||
                         other.column >= grid.tiling.columns;
        const double drop = off ? NAN : filled[cell] - filled[grid.below(cell, 1 << direction)];
        code = std::isnan(drop) ? std::max(code, 0) : code;
        if (const double slope = drop / grid.metrics[row].length(direction); slope > best) {
            best = slope;
            code = 1 << direction;
        }
    }
    return std::isnan(filled[cell]) ? no_direction : code;
}

void check_drainage(const Basin& basin, Cells raw) {
    const Mosaic& grid = basin.grid;
    const std::vector<double> filled = basin.filled();
    REQUIRE(same_bits(filled, bench::priority_flood(grid.frame, raw)));
    const auto codes = grid.gather(basin.codes);
    std::vector<double> counts(codes.size());
    std::size_t wrong = 0;
    for (Cell cell = 0; cell < codes.size(); ++cell) {
        const int expected = steepest(grid, filled, cell);
        const bool level = expected < 0 && std::has_single_bit(codes[cell]) &&
                           filled[grid.below(cell, codes[cell])] == filled[cell];
        const bool drains = follow(grid, codes, cell, [&](Cell own) { ++counts[own]; });
        wrong += (level || codes[cell] == expected) && drains != std::isnan(raw[cell]) ? 0 : 1;
    }
    REQUIRE(wrong == 0);
    std::ranges::replace(counts, 0, NAN);
    const Accumulation found = accumulate(grid, basin.codes);
    CHECK(same_bits(basin.values(found), counts));
    CHECK(found.at_outlets == basin.summary.valid);
    CHECK(found.outlets == std::ranges::count(codes, outlet));
}

void check_tilings(Runtime& runtime, const Frame& frame, Cells raw,
                   std::initializer_list<int> tiles) {
    const Basin whole(runtime, frame, raw, 8192);
    check_drainage(whole, raw);
    for (const int tile : tiles) {
        CAPTURE(tile);
        const Basin cut(runtime, frame, raw, tile);
        check_drainage(cut, raw);
        CHECK(cut.grid.gather(cut.codes) == whole.grid.gather(whole.codes));
        CHECK(cut.summary.raised == whole.summary.raised);
    }
}

} // namespace

TEST_SUITE("graphs") {
    TEST_CASE("any tiling drains land as the definitions say") {
        Runtime runtime;
        const Frame frame = river_frame(37, 29);
        check_tilings(runtime, frame, {rough(frame, 1, 3, 0.01).data()}, {16});
        const Frame wide = river_frame(150, 140);
        check_tilings(runtime, wide, {bench::hills({}, wide, 0.25).data(), false}, {128});
    }

    TEST_CASE("weights, lengths and catchments follow the directions") {
        Runtime runtime;
        const Frame frame{{41, 10, 0.01}, {30, 60, -0.01}};
        const std::vector<double> raw = rough(frame, 2, 9, 0.01);
        const Basin basin(runtime, frame, {raw.data()}, 16, {}, geographic(frame));
        const Mosaic& grid = basin.grid;
        const auto codes = grid.gather(basin.codes);
        const std::vector<double> weights = rough(frame, 3, 50, 0.1);
        const Accumulation areas = upstream_area(grid, basin.codes);
        const std::vector<Cell> points = snap(grid, areas, std::vector<Cell>{215, 645, 900}, 2500);
        const std::vector<double> lengths = basin.values(flow_length(grid, basin.codes));
        const std::vector<double> labels =
            basin.values(first_downstream(grid, basin.codes, points));
        std::vector<double> sums(codes.size());
        double area = 0;
        double error = 0;
        for (Cell cell = 0; cell < codes.size(); ++cell) {
            double length = 0;
            std::ptrdiff_t label = 0;
            const bool valid = follow(grid, codes, cell, [&](Cell own) {
                sums[own] += std::isnan(weights[cell]) ? 0 : weights[cell];
                length +=
                    codes[own] == outlet
                        ? 0
                        : grid.metrics[grid.place(own).row].length(std::countr_zero(codes[own]));
                label =
                    label > 0 ? label : (std::ranges::find(points, own) - points.begin() + 1) % 4;
                area += own == points[0] ? grid.metrics[grid.place(cell).row].area : 0;
            });
            sums[cell] = valid ? sums[cell] : NAN;
            error += valid ? std::abs(lengths[cell] - length) +
                                 std::abs(labels[cell] - static_cast<double>(label))
                           : static_cast<double>(!std::isnan(lengths[cell]) ||
                                                 !std::isnan(labels[cell]));
        }
        CHECK(error < 1e-3);
        CHECK(same_bits(
            basin.values(accumulate(grid, basin.codes, GridInMemory(frame, {weights.data()}))),
            sums));
        CHECK(basin.values(areas)[points[0]] == doctest::Approx(area).epsilon(1e-13));
    }

    TEST_CASE("a given network ends at gaps, and may have no cycle") {
        Runtime runtime;
        const Frame frame = river_frame(6, 3);
        const Mosaic grid(runtime, frame, planar(frame), on_device(runtime, {{"tile", "2"}}));
        std::vector<float> codes{6, 6, 6, 6, 6, 6, 6, 2, 5, 4, 4, 4, 6, NAN, 8, 8, 9, 255};
        const auto read = [&](Coding coding) {
            return accumulate(
                grid, read_directions(grid, GridInMemory(frame, {codes.data(), false}), coding));
        };
        const Accumulation found = read(Coding::pcraster);
        CHECK(found.outlets == 4);
        CHECK(found.greatest == 7);
        CHECK(found.greatest_cell == 8);
        CHECK_HAS(message_of([&] { read(Coding::esri); }), "row 0, column 0: 6 is no direction");
        codes[2] = 4;
        CHECK_HAS(message_of([&] { read(Coding::pcraster); }),
                  "row 0, column 1: the directions from here run in a cycle");
    }

    TEST_CASE("the slope is the steepest way down") {
        Runtime runtime;
        const Frame frame{{5, 0, 3}, {3, 0, -4}};
        const Mosaic grid(runtime, frame, planar(frame), on_device(runtime, {{"tile", "2"}}));
        const std::vector<double> raw{9, 9, 9, 9, 9, 9, 8, 5, 2, 9, 3, 9, 9, 6, 9};
        const Heights heights = read_heights(grid, GridInMemory(frame, {raw.data()}));
        std::vector<double> angles;
        const SlopeSummary summary = slope(grid, heights, into(angles, frame));
        CHECK(summary.interior == 3);
        CHECK(summary.no_lower_neighbour == 1);
        CHECK(summary.sum == doctest::Approx(90).epsilon(1e-14));
        CHECK((runtime.rank() > 0 || (std::isnan(angles[5]) && angles[8] == 0)));
        CHECK(slope(grid, heights, {}, true).sum == doctest::Approx(135).epsilon(1e-14));
    }
}

TEST_CASE("random land of any shape drains, whatever its tiles") {
    Runtime runtime;
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        const Frame frame = river_frame(static_cast<std::size_t>(1 + 30 * uniform(seed, 7)),
                                        static_cast<std::size_t>(1 + 30 * uniform(seed, 8)));
        const std::vector<double> raw = rough(frame, seed, std::array{1, 2, 4, 1000}[seed % 4],
                                              std::array{0.0, 0.01, 0.3}[seed % 3]);
        check_tilings(runtime, frame, {raw.data()}, {2, 8});
    }
    for (const Frame frame : {river_frame(1, 1), river_frame(40, 1), river_frame(1, 40)}) {
        check_tilings(runtime, frame, {rough(frame, 0, 5, 0).data()}, {4});
        check_tilings(runtime, frame, {rough(frame, 0, 5, 1).data()}, {4});
    }
}

TEST_CASE("a winding flat drains through many tiles, down its middle") {
    Runtime runtime;
    const Frame frame = river_frame(40, 43);
    std::vector<double> raw(frame.cells(), 9);
    for (std::size_t at = 0; at < raw.size(); ++at) {
        const std::size_t row = at / 40;
        const std::size_t column = at % 40;
        const bool open = row % 6 != 0 || (row % 12 == 0 ? column < 6 : column > 33);
        raw[at] = open && row % 42 != 0 && column % 39 != 0 ? 1 : 9;
    }
    raw[std::size_t{3} * 40] = 1;
    check_tilings(runtime, frame, {raw.data()}, {4, 16});
    const Basin basin(runtime, frame, {raw.data()}, 8);
    const std::vector<double> counts = basin.values(accumulate(basin.grid, basin.codes));
    CHECK(counts[3 * 40 + 15] > 1400);
    CHECK(counts[1 * 40 + 15] < 5);
}

TEST_CASE("a declared sink keeps its depression") {
    Runtime runtime;
    const Frame frame = river_frame(30, 30);
    const std::vector<double> raw = rough(frame, 5, 50, 0);
    const std::vector<Cell> sinks{217, 248, 460};
    const Basin basin(runtime, frame, {raw.data()}, 8, sinks);
    CHECK(same_bits(basin.filled(), bench::priority_flood(frame, {raw.data()}, sinks)));
    CHECK(basin.grid.pick(basin.codes, sinks) == std::vector<std::uint8_t>(3, outlet));
    CHECK(accumulate(basin.grid, basin.codes).at_outlets == 900);
}

TEST_CASE("the cells of the globe add up to its area") {
    double area = 0;
    for (const Metric& row : geographic({{360, 0, 1}, {181, 90.5, -1}})) {
        area += 360 * row.area;
    }
    CHECK(area == doctest::Approx(4 * std::numbers::pi * 6371008.8 * 6371008.8).epsilon(1e-13));
}

TEST_CASE("streams have Strahler's orders, and join up") {
    Runtime runtime;
    const Frame frame = river_frame(90, 80);
    const Basin basin(runtime, frame, {bench::hills({}, frame).data(), false}, 32);
    const Mosaic& grid = basin.grid;
    const Accumulation counts = accumulate(grid, basin.codes);
    const Streams streams = find_streams(grid, basin.codes, counts, 10);
    const std::vector<double> amounts = basin.values(counts);
    CHECK(std::ssize(streams.cells) ==
          std::ranges::count_if(amounts, [](double count) { return count >= 10; }));
    std::vector<std::multiset<int>> above(streams.reaches.size());
    std::size_t cells = 0;
    for (const Reach& reach : streams.reaches) {
        cells += reach.cells.size() - (reach.below ? 1 : 0);
        if (reach.below) {
            CHECK(reach.cells.back() == streams.reaches[*reach.below].cells[0]);
            above[*reach.below].insert(reach.order);
        }
    }
    CHECK(cells == streams.cells.size());
    for (std::size_t at = 0; at < above.size(); ++at) {
        const int highest = above[at].empty() ? 1 : *above[at].rbegin();
        CHECK(streams.reaches[at].order == highest + (above[at].count(highest) > 1 ? 1 : 0));
    }
    CHECK(std::ranges::max(streams.orders) >= 3);

    std::vector<double> heights;
    write_heights_above(grid, streams, basin.codes, basin.heights, into(heights, frame));
    const std::vector<double> filled = basin.filled();
    const auto codes = grid.gather(basin.codes);
    std::vector<double> expected(heights.size(), NAN);
    for (Cell cell = 0; cell < heights.size(); ++cell) {
        follow(grid, codes, cell, [&](Cell own) {
            const bool first = std::isnan(expected[cell]) && amounts[own] >= 10;
            expected[cell] =
                first ? static_cast<float>(filled[cell] - filled[own]) : expected[cell];
        });
    }
    CHECK(same_bits(heights, expected));
}

TEST_CASE("an outline holds its catchment's cells, in rings that do not touch themselves") {
    Runtime runtime;
    std::size_t holes = 0;
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        const Frame frame = river_frame(40, 40);
        std::vector<double> raw = rough(frame, seed, 6, 0.02);
        for (std::size_t at = 0; at < raw.size(); ++at) {
            const Place place{static_cast<int>(at / 40), static_cast<int>(at % 40)};
            raw[at] += 2 * std::hypot(place.row - 39, place.column - 20);
        }
        const Basin basin(runtime, frame, {raw.data()}, 16);
        const Accumulation counts = accumulate(basin.grid, basin.codes);
        const std::vector<Cell> points =
            snap(basin.grid, counts, std::vector<Cell>{1580, 1100, 500}, 30);
        const std::vector<Catchment> found =
            Catchments(basin.grid, basin.codes, points).outlines(basin.grid);
        for (std::size_t index = 0; index < points.size(); ++index) {
            double area = 0;
            for (const Polygon& polygon : found[index].outline) {
                holes += polygon.size() - 1;
                for (const Ring& ring : polygon) {
                    std::set<std::pair<int, int>> corners;
                    double own = 0;
                    for (Place last = ring.back(); const Place& corner : ring) {
                        own += 0.5 * (last.row * corner.column - corner.row * last.column);
                        corners.emplace(corner.row, corner.column);
                        last = corner;
                    }
                    CHECK(corners.size() == ring.size());
                    CHECK((own > 0) == (&ring == polygon.data()));
                    area += own;
                }
            }
            CHECK(area == basin.values(counts)[points[index]]);
        }
    }
    CHECK(holes > 10);
}

} // namespace telar::test
