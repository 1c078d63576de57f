#include "../case.hpp"
#include "all_sums.hpp"
#include "models.hpp"

#include <telar/runtime/reduce.hpp>
#include <telar/runtime/split.hpp>
#include <telar/tasks/blocks/dense/factors.hpp>
#include <telar/tasks/blocks/replicated.hpp>

#include <fmt/core.h>

namespace telar::bench {
namespace {

using namespace terrain;

Record record_of(const Timing& timing, const Landscape& land, const Fit& fit, std::size_t degree) {
    return {timing,
            static_cast<double>(land.z.size()),
            "values",
            land.error_of(fit, degree),
            {},
            fmt::format("{}, condition {:.0e}{}", fit.method, fit.condition,
                        fit.iterations > 0 ? fmt::format(", {} iterations", fit.iterations) : "")};
}

auto grid(std::size_t degree, Gaps gaps, double side = 5040) {
    return [=](Runtime& runtime, const Settings& settings) {
        const std::size_t cells =
            std::max(4 * degree, static_cast<std::size_t>(side * std::sqrt(settings.size)));
        const Landscape land = gridded(Crew(runtime), cells, cells, degree, gaps);
        const GridInMemory source(land.frame, {land.z.data(), true});
        Fit fit;
        const Timing timing = measure(runtime, settings, [&] {
            fit = GridData(runtime, source).fit({{degree == 3, degree, degree}});
        });
        return record_of(timing, land, fit, degree);
    };
}

auto points(std::size_t degree, double count) {
    return [=](Runtime& runtime, const Settings& settings) {
        const Landscape land = scattered(
            Crew(runtime),
            50 * degree * degree + static_cast<std::size_t>(count * settings.size / 2), degree);
        Fit found;
        const Timing timing = measure(runtime, settings, [&] {
            found = fit(runtime, {land.x, land.y, land.z}, {{degree == 3, degree, degree}});
        });
        return record_of(timing, land, found, degree);
    };
}

auto all_sums(std::size_t degree) {
    return [=](Runtime& runtime, const Settings& settings) {
        const Landscape land = scattered(
            Crew(runtime), 50 * degree * degree + static_cast<std::size_t>(650'000 * settings.size),
            degree);
        const std::size_t side = degree + 1;
        const Polynomials polynomials({}, side);
        const std::vector<Term> list = Terms{false, degree, degree}.list();
        const std::size_t size = list.size();
        Fit fit{{{false, degree, degree}, {}, {}, 0, std::vector<double>(size)}, "all sums"};
        const Timing timing = measure(runtime, settings, [&] {
            const Tiled<double> table(runtime, land.z.size(),
                                      divide_up(land.z.size(), runtime.ranks()), 2 * side + 1);
            const Replicated<Term> terms(runtime, list);
            std::vector<Tile<double>> parts;
            for (std::size_t tile = 0; tile < table.tiles(); ++tile) {
                {
                    const auto host = table[tile].write();
                    Crew(runtime).each(host.rows,
                                       [&, first = table.range(tile).begin](std::size_t at) {
                                           polynomials.at(land.x[first + at], &host(at, 0));
                                           polynomials.at(land.y[first + at], &host(at, side));
                                           host(at, 2 * side) = land.z[first + at];
                                       });
                }
                runtime.submit<Zero>(
                    parts.emplace_back(runtime, size * (size + 1), 1, table[tile].owner()));
                submit_split<AllSums>(runtime,
                                      {.rows = size * (size + 1),
                                       .columns = table[tile].rows(),
                                       .between = Axis::columns},
                                      parts.back(), table[tile], terms.beside(parts.back()));
            }
            const auto host = reduce(runtime, parts).read();
            std::vector<double> entries(host.begin(), host.end());
            const dense::Matrix<double> gram(
                runtime, dense::layout_to_factor(Grain(runtime).on_cores(), size));
            gram.generate(runtime, [&](std::size_t row, std::size_t column) {
                return entries[row * size + column];
            });
            dense::cholesky(runtime, gram);
            const dense::Triangle triangle(runtime, gram);
            const std::span<double> solution = std::span(entries).last(size);
            triangle.solve(solution);
            triangle.solve_transposed(solution);
            for (std::size_t at = 0; at < size; ++at) {
                fit.model.coefficients[list[at][1] * side + list[at][0]] = solution[at];
            }
            fit.condition = triangle.condition(size);
        });
        fit.rmse = land.rmse; // It gives none, so the fitted values alone are judged.
        return record_of(timing, land, fit, degree);
    };
}

} // namespace

std::vector<Case> terrain_cases() {
    return {
        {"terrain/grid-003", "a cubic through 5040² cells", grid(3, Gaps::none)},
        {"terrain/grid-040", "tensor degree 40", grid(40, Gaps::none)},
        {"terrain/grid-500", "tensor degree 500", grid(500, Gaps::none)},
        {"terrain/voids-040", "degree 40, with small voids", grid(40, Gaps::voids)},
        {"terrain/voids-500", "degree 500, with small voids", grid(500, Gaps::voids)},
        {"terrain/disc-08", "degree 8 on the disc in those cells", grid(8, Gaps::disc)},
        {"terrain/disc-20", "degree 20 on the disc, by QR", grid(20, Gaps::disc)},
        {"terrain/points-03", "a cubic through 1.3 million points", points(3, 1.3e6)},
        {"terrain/points-40", "tensor degree 40 through them", points(40, 1.3e6 - 160'000)},
        {"thesis/terrain-1140", "tensor degree 40 through 1140² cells", grid(40, Gaps::none, 1140)},
        {"thesis/terrain-points", "tensor degree 40 through 25 million points",
         points(40, 25e6 - 160'000)},
        {"thesis/terrain-sums-08", "degree 8 through 1.3 million points, with a sum for each entry",
         all_sums(8)},
        {"thesis/terrain-sums-40", "the same at degree 40", all_sums(40)}};
}

} // namespace telar::bench
