#include "models.hpp"

#include "../noise.hpp"

#include <numeric>

namespace telar::bench {

double landform(double x, double y, std::size_t degree) {
    const auto wave = [](std::size_t order, double t) {
        return std::cos(static_cast<double>(order) * std::acos(t));
    };
    return 800 + 300 * wave(degree / 3, x) * wave(degree / 2, y) + 100 * wave(degree, x) -
           150 * wave(degree, y);
}

Landscape gridded(const Crew& crew, std::size_t columns, std::size_t rows, std::size_t degree,
                  Gaps gaps) {
    Landscape land{{{columns, -1, 2 / static_cast<double>(columns)},
                    {rows, 1, -2 / static_cast<double>(rows)}}};
    std::vector<double> stencil{1};
    for (std::size_t k = 0; k <= degree; ++k) {
        stencil.push_back(-stencil.back() * static_cast<double>(degree + 1 - k) /
                          static_cast<double>(k + 1));
    }
    const double scale = 200 / std::abs(stencil[stencil.size() / 2]);
    land.z.resize(columns * rows);
    std::vector<std::array<double, 2>> sums(rows);
    crew.share(rows, 1, [&](Range one) {
        const std::size_t row = one.begin;
        const double y = land.frame.y[row];
        const auto line = std::span(land.z).subspan(row * columns, columns);
        for (std::size_t column = 0; column < columns; ++column) {
            const double x = land.frame.x[column];
            const bool inner = std::max(std::abs(x), std::abs(y)) < 0.8;
            const bool gap = gaps == Gaps::disc
                                 ? x * x + y * y > 1
                                 : gaps == Gaps::voids && inner &&
                                       uniform(row / 2 * columns + column / 2) < 0.001;
            line[column] = gap ? NAN : landform(x, y, degree);
            sums[row][0] += gap ? 0 : 1;
        }
        for (std::size_t first = 0; first + stencil.size() <= columns; first += stencil.size()) {
            const auto part = line.subspan(first, stencil.size());
            const double size = std::ranges::any_of(part, [](double z) { return std::isnan(z); })
                                    ? 0
                                    : scale * gaussian(row * columns + first, 1);
            for (std::size_t at = 0; at < part.size(); ++at) {
                part[at] += size * stencil[at];
                sums[row][1] += std::pow(size * stencil[at], 2);
            }
        }
    });
    const auto total = [&](int kind) {
        return std::accumulate(sums.begin(), sums.end(), 0.0,
                               [&](double sum, const auto& row) { return sum + row[kind]; });
    };
    land.rmse = std::sqrt(total(1) / total(0));
    return land;
}

Landscape scattered(const Crew& crew, std::size_t pairs, std::size_t degree) {
    Landscape land{
        {}, Buffer<double>(2 * pairs), Buffer<double>(2 * pairs), Buffer<double>(2 * pairs), 30};
    crew.each(2 * pairs, [&](std::size_t at) {
        land.x[at] = 2 * uniform(at % pairs, 1) - 1;
        land.y[at] = 2 * uniform(at % pairs, 2) - 1;
        land.z[at] =
            landform(land.x[at], land.y[at], degree) + (at < pairs ? land.rmse : -land.rmse);
    });
    return land;
}

double Landscape::error_of(const terrain::Fit& fit, std::size_t degree) const {
    std::array<std::vector<double>, 2> places;
    for (std::size_t draw = 0; draw < 200; ++draw) {
        if (const auto at =
                static_cast<std::size_t>(uniform(draw, 3) * static_cast<double>(z.size()));
            !std::isnan(z[at])) {
            places[0].push_back(x.empty() ? frame.x[at % frame.x.cells] : x[at]);
            places[1].push_back(x.empty() ? frame.y[at / frame.x.cells] : y[at]);
        }
    }
    std::vector<double> values(places[0].size());
    terrain::evaluate(Crew(), fit.model, places[0], places[1], values);
    double error = std::abs(fit.rmse / rmse - 1);
    for (std::size_t at = 0; at < values.size(); ++at) {
        error = std::max(
            std::abs(values[at] - landform(places[0][at], places[1][at], degree)) / 1000, error);
    }
    return error;
}

} // namespace telar::bench
