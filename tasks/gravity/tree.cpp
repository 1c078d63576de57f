#include <telar/codelets/gravity/tree/walk.hpp>
#include <telar/runtime/tiled.hpp>
#include <telar/tasks/gravity/clusters.hpp>
#include <telar/tasks/gravity/method.hpp>

namespace telar::gravity {
namespace {

using namespace tree;

class TreeMethod final : public Method {
public:
    explicit TreeMethod(const Request& request) : request_(request) {
        const auto prisms = static_cast<double>(request.prisms.size());
        const double order = accuracy(request.tolerance).top_order;
        // Fitted to meshes under surveys. Prisms that overlap, or are long, are near more often.
        const double near = std::min(prisms, 150 + 2 * prisms * share_of_near_pairs());
        const double clusters = 40 * std::log2(2 + prisms / 100);
        station_flops_ = near * faces::flops(request.fields) +
                         clusters * (0.25 * order * order + 30) * (16 + 2 * request.fields.size());
        flops = station_flops_ * static_cast<double>(request.stations.size()) + 60 * order * prisms;
        host_flops = 2e7 + 2000 * prisms;
        bytes = (110 + 0.3 * order * order) * prisms;
        exact = false;
    }

    std::vector<double> sum(Runtime& runtime, const Grain& grain, const Stations& stations,
                            double tolerance) const override {
        const std::span prisms = request_.prisms;
        const Accuracy wanted = accuracy(tolerance);
        // A cluster's expansion costs as much to make as so many exact pairs.
        const double leaf_pairs =
            500 * std::pow(wanted.top_order, 3) / faces::flops(request_.fields);
        const Clusters tree(
            runtime, prisms.size(), [&](std::size_t index) { return prisms[index].box; }, stations,
            wanted, leaf_pairs);
        const Replicated<double> densities(runtime, prisms.size(), 1);
        densities.generate([&](std::size_t index) { return prisms[tree.order[index]].density; });
        const Replicated<Term> moments(runtime, tree.terms, 1);
        const Replicated<double> reach(runtime, tree.all.size(), wanted.top_order + 2);
        const Hints hints = grain.hints_for(bytes + 16 * static_cast<double>(tree.terms));
        for (const Tile<Term>& tile : moments) {
            tree.expand(hints, tile, densities.beside(tile));
            runtime.submit<Looped<Judge>>(hints, reach.beside(tile), tree.clusters.beside(tile),
                                          tile, wanted);
        }

        // Whole warps, so that a station's bits do not depend on the number of ranks.
        const std::size_t count = stations.points.size();
        const std::size_t rows =
            32 * divide_up(grain.tile_rows(count, flops, 120.0 * static_cast<double>(count)), 32);
        const auto points = Tiled<Point>::borrow(runtime, stations.points, rows);
        const Tiled<double> sums(runtime, count, rows, request_.fields.width());
        with_fields(request_.fields, [&]<FieldSet Fields> {
            for (std::size_t index = 0; const Tile<double>& tile : sums) {
                runtime.submit<Looped<Walk<Fields>>>(hints, tile, station_flops_, points[index++],
                                                     tree.clusters.beside(tile), reach.beside(tile),
                                                     moments.beside(tile), tree.boxes.beside(tile),
                                                     densities.beside(tile));
            }
        });
        return sums.gather();
    }

private:
    Accuracy accuracy(double tolerance) const {
        return accuracy_for(tolerance, request_.fields.has_any(tensor) ? 2 : 1);
    }

    double share_of_near_pairs() const {
        constexpr std::size_t samples = 1597; // 610 of them is a golden step
        double near = 0;
        for (std::size_t index = 0; index < samples; ++index) {
            const Box& box = request_.prisms[index * request_.prisms.size() / samples].box;
            const Point& at =
                request_.stations[index * 610 % samples * request_.stations.size() / samples];
            near +=
                squared_gap(box, {at, at}) < squared_gap({box.low, box.low}, {box.high, box.high})
                    ? 1
                    : 0;
        }
        return near / samples;
    }

    Request request_;
    double station_flops_;
};

} // namespace

std::unique_ptr<Method> tree_method(const Request& request) {
    return std::make_unique<TreeMethod>(request);
}

} // namespace telar::gravity
