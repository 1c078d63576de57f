#include <telar/codelets/gravity/vertex.hpp>
#include <telar/tasks/blocks/all_pairs.hpp>
#include <telar/tasks/gravity/method.hpp>

namespace telar::gravity {
namespace {

constexpr double merging_flops = 5000; ///< For each prism.

/// The vertices whose weights do not cancel. Only those with the same bits are one.
std::vector<Vertex> merge(std::span<const Prism> prisms) {
    std::vector<Vertex> vertices;
    std::vector<float> sizes;
    Buffer<std::uint32_t> slots(std::bit_ceil(10 * prisms.size()));
    std::ranges::fill(slots, 0);
    const int shift = std::countl_zero(slots.size()) + 1;
    const auto find = [&](const Point& at) {
        std::uint64_t hash = 0;
        for (const double coordinate : at) {
            hash = (std::rotl(hash, 29) ^ std::bit_cast<std::uint64_t>(coordinate + 0.0)) *
                   0x9e3779b97f4a7c15;
        }
        std::size_t slot = hash >> shift;
        while (slots[slot] != 0 && vertices[slots[slot] - 1].at != at) {
            slot = (slot + 1) & (slots.size() - 1);
        }
        if (slots[slot] == 0) {
            vertices.push_back({at, 0});
            sizes.push_back(0);
            slots[slot] = vertices.size();
        }
        return slots[slot] - 1;
    };
    for (const auto& [box, density] : prisms) {
        for (unsigned corner = 0; corner < 8 && box.volume() > 0; ++corner) {
            const auto bound = [&](int axis) {
                return (corner >> axis & 1) != 0 ? box.high[axis] : box.low[axis];
            };
            const std::size_t index = find({bound(0), bound(1), bound(2)});
            vertices[index].weight += std::popcount(corner) % 2 == 1 ? density : -density;
            sizes[index] += static_cast<float>(std::abs(density));
        }
    }
    std::vector<Vertex> kept;
    for (std::size_t index = 0; index < vertices.size(); ++index) {
        if (std::abs(vertices[index].weight) > 0x1p-52 * sizes[index]) {
            kept.push_back(vertices[index]);
        }
    }
    return kept;
}

class VertexMethod final : public Method {
public:
    explicit VertexMethod(const Request& request)
        : fields_(request.fields), vertices_(merge(request.prisms)) {
        const auto count = static_cast<double>(vertices_.size());
        flops = vertex_flops(fields_) * count * static_cast<double>(request.stations.size());
        bytes = sizeof(Vertex) * count;
    }

    /// About the error that rounding leaves, over the peak of the field.
    double rounding(const Request& request) const {
        Box all;
        double squares = 0;
        for (const Vertex& vertex : vertices_) {
            all.include(vertex.at);
            squares += vertex.weight * vertex.weight;
        }
        const Box bodies = all;
        double nearest2 = Box::far;
        for (const Point& station : request.stations) {
            all.include(station);
            nearest2 = std::min(nearest2, squared_gap(bodies, {station, station}));
        }
        double mass = 0;
        for (const Prism& prism : request.prisms) {
            mass += std::abs(prism.density) * prism.box.volume();
        }
        const double range2 =
            nearest2 + squared_gap({bodies.low, bodies.low}, {bodies.high, bodies.high}) / 4;
        return 1e-15 * std::sqrt(squares) * std::hypot(all.side(0), all.side(1), all.side(2)) *
               range2 / mass;
    }

    std::vector<double> sum(Runtime& runtime, const Grain&, const Stations& stations,
                            double) const override {
        const auto points = Tiled<Point>::borrow(
            runtime, stations.points, even_tile_rows(runtime, stations.points.size(), 1 << 18));
        const auto vertices = Tiled<Vertex>::borrow(
            runtime, vertices_, even_tile_rows(runtime, vertices_.size(), 1 << 18));
        std::vector<double> sums;
        with_fields(fields_, [&]<FieldSet Fields> {
            sums = all_pairs_sum(runtime, points, vertices, VertexPair<Fields>{}).gather();
        });
        return sums;
    }

private:
    FieldSet fields_;
    std::vector<Vertex> vertices_;
};

} // namespace

double vertex_forecast(const Request& request) {
    // Merging the prisms on either side of a plane gives its vertices. Either plane may be a
    // border.
    const std::span prisms = request.prisms;
    const std::array planes{prisms[prisms.size() * 3 / 8].box.low[0],
                            prisms[prisms.size() * 2 / 3].box.low[0]};
    std::vector<Prism> beside;
    std::ranges::copy_if(prisms, std::back_inserter(beside), [&](const Prism& prism) {
        return std::ranges::any_of(
            planes, [&](double x) { return prism.box.low[0] == x || prism.box.high[0] == x; });
    });
    const std::vector<Vertex> vertices = merge(beside);
    double least = Box::far;
    for (const double x : planes) {
        const auto left =
            std::ranges::count(vertices, x, [](const Vertex& vertex) { return vertex.at[0]; });
        const auto cells =
            std::ranges::count(beside, x, [](const Prism& prism) { return prism.box.low[0]; });
        least = std::min(least, static_cast<double>(left) / static_cast<double>(cells));
    }
    return static_cast<double>(prisms.size()) *
           (merging_flops +
            least * static_cast<double>(request.stations.size()) * vertex_flops(request.fields));
}

std::unique_ptr<Method> vertex_method(const Request& request, bool despite_rounding) {
    auto method = std::make_unique<VertexMethod>(request);
    if (!despite_rounding && method->flops > 0 && method->rounding(request) > request.tolerance) {
        return nullptr;
    }
    return method;
}

} // namespace telar::gravity
