#include <telar/geometry/morton.hpp>
#include <telar/tasks/gravity/roughness.hpp>
#include <telar/tasks/gravity/stations.hpp>

#include <cmath>

namespace telar::gravity {
namespace {

/// The area that two boxes share, over the distance between their centres across it.
double contact(const Box& a, const Box& b) {
    double product = 1;
    int flat = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const double overlap =
            std::min(a.high[axis], b.high[axis]) - std::max(a.low[axis], b.low[axis]);
        if (overlap < 0) {
            return 0;
        }
        flat += overlap == 0 ? 1 : 0;
        product *= overlap == 0 ? 2 / (a.side(axis) + b.side(axis)) : overlap;
    }
    return flat == 1 ? product : 0;
}

} // namespace

Roughness::Roughness(const Crew& crew, std::span<const Box> cells, double length)
    : crew_(crew), cells_(cells), diagonal_(cells.size()) {
    std::vector<Point> corners(cells.size());
    std::ranges::transform(cells, corners.begin(), &Box::low);
    const std::vector<std::size_t> order = morton_order(corners, crew);
    const BoxTree tree(crew, cells.size(), [&](std::size_t place) { return cells[order[place]]; });
    faces_ = Lists<Face>::make(crew, cells.size(), [&](std::size_t cell, std::vector<Face>& faces) {
        tree.search(cells[cell], 0, [&](Range run, double) {
            for (std::size_t place = run.begin; place < run.end; ++place) {
                if (const double own = contact(cells[cell], cells[order[place]]); own > 0) {
                    faces.push_back({static_cast<std::uint32_t>(order[place]),
                                     static_cast<float>(length * length * own)});
                }
            }
            return 0.0;
        });
    });
    weighted_.resize(faces_.items.size());
}

void Roughness::weigh(std::span<const double> weights) {
    crew_.each(cells_.size(), [&](std::size_t cell) {
        diagonal_[cell] = weights[cell] * weights[cell] * cells_[cell].volume();
        for (std::size_t at = faces_.starts[cell]; at < faces_.starts[cell + 1]; ++at) {
            const Face face = faces_.items[at];
            weighted_[at] =
                static_cast<float>(weights[cell] * weights[face.other] * face.conductance);
            diagonal_[cell] += weighted_[at];
        }
    });
}

void Roughness::multiply(std::span<const double> model, std::span<double> product) const {
    crew_.each(cells_.size(), [&](std::size_t cell) {
        double sum = diagonal_[cell] * model[cell];
        for (std::size_t at = faces_.starts[cell]; at < faces_.starts[cell + 1]; ++at) {
            sum -= weighted_[at] * model[faces_.items[at].other];
        }
        product[cell] = sum;
    });
}

std::vector<double> survey_heights(const Crew& crew, std::span<const Box> cells,
                                   std::span<const Point> stations) {
    std::vector<Point> flat(stations.size());
    std::ranges::transform(stations, flat.begin(),
                           [](const Point& at) { return Point{at[0], at[1], 0}; });
    const Stations map(crew, flat);
    std::vector<double> heights(cells.size());
    crew.share(cells.size(), 4096, [&](Range range) {
        Point last{Box::far, 0, 0};
        std::pair nearest(Box::far, Box::far);
        for (std::size_t cell = range.begin; cell < range.end; ++cell) {
            // The cells of a column often follow each other.
            const Point centre{cells[cell].centre(0), cells[cell].centre(1), 0};
            if (std::exchange(last, centre) != centre) {
                nearest.first = Box::far;
                map.tree.search({centre, centre}, Box::far, [&](Range run, double) {
                    for (std::size_t row = run.begin; row < run.end; ++row) {
                        nearest = std::min(
                            nearest,
                            {squared_gap({centre, centre}, {map.points[row], map.points[row]}),
                             -stations[map.order[row]][2]});
                    }
                    return nearest.first;
                });
            }
            heights[cell] = -nearest.second;
        }
    });
    return heights;
}

std::vector<double> depth_weights(const Crew& crew, std::span<const Box> cells,
                                  std::span<const Point> stations, double exponent) {
    const double offset =
        std::ranges::min(cells, {}, [](const Box& cell) { return cell.side(2); }).side(2) / 2;
    std::vector<double> weights = survey_heights(crew, cells, stations);
    std::ranges::transform(weights, cells, weights.begin(), [&](double height, const Box& cell) {
        return std::abs(height - cell.centre(2)) + offset;
    });
    const double least = std::ranges::min(weights);
    crew.each(cells.size(),
              [&](std::size_t cell) { weights[cell] = std::pow(least / weights[cell], exponent); });
    return weights;
}

} // namespace telar::gravity
