#include "../../../bench/noise.hpp"
#include "../../../bench/terrain/models.hpp"
#include "../../support/support.hpp"

using namespace telar;
using namespace telar::terrain;
using bench::Gaps;
using bench::Landscape;
using test::message_of;

namespace {

FitOptions by(const char* method, Terms terms) {
    return {.terms = terms, .knobs = {{"method", method}}};
}

Fit fit_grid(Runtime& runtime, const Landscape& land, const FitOptions& options) {
    return GridData(runtime, GridInMemory(land.frame, {land.z.data(), true})).fit(options);
}

/// Keeps what a sink is given.
struct Kept : std::vector<double> {
    explicit Kept(const Frame& frame)
        : std::vector<double>(frame.cells(), -1), columns(frame.x.cells) {}
    GridSink sink() {
        return [this](std::size_t, Range rows, Cells cells) {
            std::generate_n(&(*this)[rows.begin * columns], rows.size() * columns,
                            [&, at = std::size_t{0}]() mutable { return cells[at++]; });
        };
    }
    std::size_t columns;
};

double largest_gap(std::span<const double> a, std::span<const double> b) {
    double gap = 0;
    for (std::size_t at = 0; at < a.size(); ++at) {
        const double own = std::isnan(a[at]) && std::isnan(b[at]) ? 0 : std::abs(a[at] - b[at]);
        gap = std::max(gap, std::isnan(own) ? INFINITY : own);
    }
    return gap;
}

/// The cells as points.
void list_cells(Landscape& land) {
    for (std::size_t at = 0; at < land.z.size(); ++at) {
        land.x.push_back(land.frame.x[at % land.frame.x.cells]);
        land.y.push_back(land.frame.y[at / land.frame.x.cells]);
    }
}

} // namespace

TEST_SUITE("graphs") {
    TEST_CASE("every method finds a known surface on a grid") {
        Runtime runtime;
        const Landscape whole = bench::gridded({}, 301, 53, 6, Gaps::none);
        const Landscape disc = bench::gridded({}, 301, 53, 3, Gaps::disc);
        for (const char* method : {"separable", "moments", "qr", "iterative"}) {
            INFO(std::string(method));
            CHECK(whole.error_of(fit_grid(runtime, whole, by(method, {false, 6, 6})), 6) < 1e-11);
            if (method != std::string("separable")) {
                CHECK(disc.error_of(fit_grid(runtime, disc, by(method, {true, 3, 3})), 3) < 1e-11);
            }
        }
    }

    TEST_CASE("both methods find a known surface through points") {
        Runtime runtime;
        const Landscape land = bench::scattered({}, 1501, 5);
        for (const char* method : {"moments", "qr"}) {
            const Fit found = fit(runtime, {land.x, land.y, land.z}, by(method, {true, 5, 5}));
            CHECK(land.error_of(found, 5) < 1e-12);
            CHECK(
                std::abs(emit(runtime, {land.x, land.y, land.z}, found, Quantity::residual).back() +
                         30) < 1e-9);
        }
    }

    TEST_CASE("a streamed grid of floats with weights gives what its cells do as points") {
        Runtime runtime;
        Landscape land = bench::gridded({}, 45, 30, 4, Gaps::disc);
        const std::vector<float> floats(land.z.begin(), land.z.end());
        std::ranges::copy(floats, land.z.begin());
        std::vector<double> weights(floats.size());
        std::ranges::generate(weights,
                              [at = 0]() mutable { return std::floor(4 * bench::uniform(at++)); });
        list_cells(land);
        const GridInMemory values(land.frame, {floats.data(), false});
        const GridInMemory trust(land.frame, {weights.data(), true});
        GridData grid(runtime, values, &trust, 2000);
        CHECK(grid.streams());
        const Fit on_grid = grid.fit({{false, 2, 3}});
        const Fit on_points = fit(runtime, {land.x, land.y, land.z, weights}, {{false, 2, 3}});
        CHECK(on_grid.rmse == doctest::Approx(on_points.rmse).epsilon(1e-12));
        CHECK(on_grid.count == on_points.count);
        for (const Quantity quantity :
             {Quantity::trend, Quantity::residual, Quantity::weight, Quantity::surface}) {
            Kept kept(land.frame);
            grid.emit(on_grid, quantity, kept.sink());
            CHECK(largest_gap(kept, emit(runtime, {land.x, land.y, land.z, weights}, on_points,
                                         quantity)) < 1e-9);
        }
    }
}

TEST_CASE("the polynomials of the nodes are orthonormal up to the last") {
    for (const auto& [nodes, terms] : {std::pair<std::size_t, std::size_t>(1, 1),
                                       {2, 2},
                                       {344, 344},
                                       {1000, 1000},
                                       {5040, 501},
                                       {200'001, 4}}) {
        const Buffer<double> table = node_table(nodes, terms);
        for (std::size_t trial = 0; trial < 60; ++trial) {
            const std::size_t k = terms - 1 - trial * trial % terms;
            const std::size_t l = trial % 2 == 0 ? k : (k + 2 * trial) % terms;
            long double sum = k == l ? -1 : 0;
            for (std::size_t node = 0; node < nodes; ++node) {
                sum += table[node * terms + k] * table[node * terms + l];
            }
            REQUIRE(std::abs(sum) < 2e-13);
        }
    }
}

TEST_CASE("the full tensor degree returns the grid, and the error never rises with the degree") {
    Runtime runtime;
    Landscape land = bench::gridded({}, 300, 70, 3, Gaps::none);
    const GridInMemory source(land.frame, {land.z.data(), true});
    GridData grid(runtime, source);
    const Fit found = grid.fit({{false, 299, 69}});
    Kept trend(land.frame);
    grid.emit(found, Quantity::trend, trend.sink());
    CHECK(largest_gap(trend, land.z) < 1e-9);
    CHECK(std::ranges::is_sorted(found.levels, std::greater(), &Level::rmse));
    for (const char* method : {"separable", "moments", "qr"}) {
        CHECK(grid.fit(by(method, {false, 9, 9})).levels[3].rmse ==
              doctest::Approx(land.rmse).epsilon(1e-11));
    }
    list_cells(land);
    CHECK(evaluate({}, found.model, land.x, land.y, trend).oscillating == 0);
    CHECK(largest_gap(trend, land.z) < 1e-9);
    Frame finer = land.frame;
    finer.x.step /= 3;
    CHECK(evaluate(runtime, found.model, finer, trend.sink()).oscillating > 0);
    for (std::size_t column = 1; column < 300; column += 3) {
        CHECK(trend[column] == doctest::Approx(land.z[column / 3]).epsilon(1e-10));
    }
}

TEST_CASE("a high degree holds on large grids, with voids or a border of no data") {
    Runtime runtime;
    Landscape land = bench::gridded({}, 900, 700, 120, Gaps::none);
    CHECK(land.error_of(fit_grid(runtime, land, {{true, 120, 120}}), 120) < 1e-11);
    const Landscape voids = bench::gridded({}, 900, 700, 120, Gaps::voids);
    const Fit iterated = fit_grid(runtime, voids, {{false, 120, 120}});
    CHECK(iterated.method == "iterative");
    CHECK(voids.error_of(iterated, 120) < 1e-10);

    Landscape padded = land;
    padded.frame.y = {3700, 1 - 3000 * land.frame.y.step, land.frame.y.step};
    padded.z.insert(padded.z.begin(), 3000UL * 900, NAN);
    const GridInMemory source(padded.frame, {padded.z.data(), true});
    GridData grid(runtime, source);
    const Fit found = grid.fit({{false, 120, 400}});
    CHECK(found.method == "separable");
    CHECK(land.error_of(found, 120) < 1e-11);
    Kept residual(padded.frame);
    grid.emit(found, Quantity::residual, residual.sink());
    CHECK(residual[3000UL * 900] ==
          doctest::Approx(land.z[0] - bench::landform(land.frame.x[0], land.frame.y[0], 120))
              .epsilon(1e-8));
}

TEST_CASE("what lies under a weight of zero does not count") {
    Runtime runtime;
    Landscape land = bench::gridded({}, 40, 30, 2, Gaps::none);
    std::vector<double> weights(land.z.size(), 1);
    std::fill_n(&weights[400], 400, 0);
    const GridInMemory values(land.frame, {land.z.data(), true});
    const GridInMemory trust(land.frame, {weights.data(), true});
    const Fit before = GridData(runtime, values, &trust).fit({});
    std::fill_n(&land.z[400], 400, 1e20);
    CHECK(GridData(runtime, values, &trust).fit({}).r2 == before.r2);
}

TEST_CASE("a cubic comes back in powers, with its slopes, wherever it lies") {
    Runtime runtime;
    const auto cubic = [](double x, double y) {
        return 5 - 2 * x + 0.5 * x * y + 0.25 * y * y * y;
    };
    Landscape land{{{40, -3, 0.25}, {30, 6, -0.25}}};
    land.z.resize(land.frame.cells());
    list_cells(land);
    std::ranges::transform(land.x, land.y, land.z.begin(), cubic);
    for (const Fit& found : {fit_grid(runtime, land, {{true, 3, 3}}),
                             fit(runtime, {land.x, land.y, land.z}, {{true, 3, 3}})}) {
        CHECK(found.rmse < 1e-13);
        CHECK(largest_gap(monomials(found.model).coefficients,
                          std::array<double, 16>{5, -2, 0, 0, 0, 0.5, 0, 0, 0, 0, 0, 0, 0.25}) <
              1e-12);
        const Frame other{{3, 5, 2}, {2, 0, 1}};
        Kept slopes(other);
        CHECK(evaluate(runtime, found.model, other, slopes.sink(), Derivative::y).outside == 4);
        CHECK(slopes[5] == doctest::Approx(0.5 * 10 + 0.75 * 1.5 * 1.5).epsilon(1e-12));
        evaluate({}, found.model, std::array{1.0}, std::array{2.0}, std::span(slopes).first(1),
                 Derivative::x);
        CHECK(slopes[0] == doctest::Approx(-1).epsilon(1e-12));
    }
    const double before = fit(runtime, {land.x, land.y, land.z}, {{true, 2, 2}}).rmse;
    std::ranges::for_each(land.x, [](double& x) { x += 1e7; });
    land.frame.y.edge += 1e7;
    CHECK(fit(runtime, {land.x, land.y, land.z}, {{true, 2, 2}}).rmse ==
          doctest::Approx(before).epsilon(1e-12));
    CHECK(fit_grid(runtime, land, {{true, 2, 2}}).rmse == doctest::Approx(before).epsilon(1e-12));
}

TEST_CASE("a robust fit ignores spikes, and its weights make it a plain one") {
    Runtime runtime;
    Landscape land = bench::gridded({}, 60, 50, 3, Gaps::disc);
    list_cells(land);
    for (std::size_t at = 0; at < land.z.size(); ++at) {
        land.z[at] = 0 * land.z[at] + bench::landform(land.x[at], land.y[at], 3) +
                     bench::gaussian(at) + (at % 13 == 0 ? 900 : 0);
    }
    const Points points{land.x, land.y, land.z};
    for (const Loss loss : {Loss::huber, Loss::tukey}) {
        const Fit found = fit(runtime, points, {{true, 3, 3}, loss});
        CHECK(found.converged);
        CHECK(found.scale == doctest::Approx(1.1).epsilon(0.05));
        const std::vector<double> trend = emit(runtime, points, found, Quantity::trend);
        const std::vector<double> weights = emit(runtime, points, found, Quantity::weight);
        CHECK(std::abs(trend[1530] - bench::landform(land.x[1530], land.y[1530], 3)) <
              (loss == Loss::huber ? 0.3 : 0.1));
        const double error = std::abs(land.z[1521] - trend[1521]);
        CHECK(weights[1521] ==
              doctest::Approx(loss == Loss::huber ? 1.345 * found.scale / error : 0).epsilon(1e-9));
        CHECK(largest_gap(emit(runtime, points,
                               fit(runtime, {land.x, land.y, land.z, weights}, {{true, 3, 3}}),
                               Quantity::trend),
                          trend) < 1e-5);
        for (const char* method : {"qr", "iterative"}) {
            CHECK(fit_grid(runtime, land, {{true, 3, 3}, loss, 0, {{"method", method}}}).rmse ==
                  doctest::Approx(found.rmse).epsilon(1e-6));
        }
    }
}

TEST_CASE("data that do not determine the terms are refused, with the degree that they do") {
    Runtime runtime;
    const std::vector<double> line{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    const std::vector<double> two{0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1};
    const auto refusal = [&](Points points, const FitOptions& options) {
        return message_of([&] { fit(runtime, points, options); });
    };
    CHECK_HAS(refusal({line, line, two}, {{true, 2, 2}}), "They allow total degree 0");
    CHECK_HAS(refusal({line, two, line}, {{true, 3, 3}}), "They allow total degree 1");
    CHECK_HAS(refusal({line, two, line}, {{true, 5, 5}}),
              "only 12 values; they allow total degree 3");
    CHECK_HAS(refusal({line, two, line, std::vector<double>(12)}, {}), "no value");
    CHECK_HAS(refusal({line, two, line, std::vector<double>(12, -1)}, {}), "point 0");
    CHECK_HAS(refusal({line, std::vector<double>(12, NAN), line}, {}), "point 0");
    for (const char* method : {"moments", "qr"}) {
        CHECK(fit(runtime, {line, two, line},
                  {{true, 3, 3}, Loss::squares, 1e-9, {{"method", method}}})
                  .rmse < 1e-7);
    }
    const Fit flat = fit(runtime, {line, two, std::vector<double>(12, 0.1)}, {});
    CHECK(flat.rmse == 0);
    CHECK(std::isnan(flat.r2));

    Landscape row{{{12}, {1}}, {}, {}, {line.begin(), line.end()}};
    CHECK(fit_grid(runtime, row, {{false, 2, 0}}).r2 == 1);
    CHECK_HAS(message_of([&] { fit_grid(runtime, row, {}); }), "degree in y can be 0 at most");
    row.z[7] = -3.4e38;
    CHECK_HAS(message_of([&] { fit_grid(runtime, row, {{false, 2, 0}}); }), "row 0, column 7");
    const Landscape disc = bench::gridded({}, 200, 200, 3, Gaps::disc);
    CHECK_HAS(message_of([&] { fit_grid(runtime, disc, {{false, 28, 28}}); }),
              "They allow tensor degree 2");
    CHECK_HAS(message_of<NumericalError>(
                  [&] { fit_grid(runtime, disc, by("moments", {false, 16, 16})); }),
              "use the method qr");
}
