// A cell's F is a sum of e^{jξ·y} over sources y within some radius ρ. If they lie at random, its
// values at two wave vectors have the covariance sinc(ρ|ξ − ξ′|). The stencils are the best linear
// predictors for that covariance, on a circle of the sphere or on an axis of the lattice alike.

#include <telar/tasks/blocks/waves/basis.hpp>

#include <map>
#include <numeric>
#include <unordered_map>

namespace telar::waves {
namespace {

struct Weight {
    std::size_t node;
    double value;
};

/// The nodes that predictions draw on.
class Nodes {
public:
    using Real = long double;

    Nodes(std::vector<Vector3> places, double radius)
        : places(std::move(places)), radius_(radius) {}

    Real covariance(const Vector3& a, const Vector3& b) const {
        const Vector<Real> gap = a.as<Real>() - b.as<Real>();
        const Real x = radius_ * std::sqrt(dot(gap, gap));
        return x == 0 ? 1 : std::sin(x) / x;
    }

    /// Neighbouring targets ask for the same ones, and a sine in long double is slow.
    Real between(std::size_t a, std::size_t b) {
        const auto [known, fresh] =
            known_.try_emplace(std::min(a, b) * places.size() + std::max(a, b));
        return known->second = fresh ? covariance(places[a], places[b]) : known->second;
    }

    std::vector<Vector3> places;

private:
    double radius_;
    std::unordered_map<std::size_t, Real> known_;
};

/// Takes nodes, the nearest first, until the prediction's relative error is below `accuracy`.
std::vector<Weight> predict(const Vector3& target, Nodes& from, double accuracy) {
    using Real = Nodes::Real;
    const std::vector<Vector3>& nodes = from.places;
    std::vector<std::size_t> order(nodes.size());
    std::iota(order.begin(), order.end(), 0);
    const std::size_t most = std::min<std::size_t>(nodes.size(), 48);
    std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(most), {},
                              [&](std::size_t node) { return length(nodes[node] - target); });
    std::vector<std::vector<Real>> factor; // Cholesky's
    std::vector<Real> solved;
    for (Real variance = 1; factor.size() < most && variance > accuracy * accuracy;) {
        const std::size_t node = order[factor.size()];
        std::vector<Real> row;
        row.reserve(factor.size() + 1);
        const auto less_row = [&](Real value, const std::vector<Real>& other) {
            return value - std::inner_product(row.begin(), row.end(), other.begin(), Real{0});
        };
        for (const std::vector<Real>& above : factor) {
            row.push_back(less_row(from.between(node, order[row.size()]), above) / above.back());
        }
        constexpr Real rounding = 1e-17L;
        const Real pivot = std::sqrt(std::max(less_row(1 + rounding, row), rounding));
        solved.push_back(less_row(from.covariance(nodes[node], target), solved) / pivot);
        variance -= solved.back() * solved.back();
        row.push_back(pivot);
        factor.push_back(std::move(row));
    }
    std::vector<Weight> weights;
    for (std::size_t i = factor.size(); i-- > 0;) {
        solved[i] /= factor[i][i];
        for (std::size_t j = 0; j < i; ++j) {
            solved[j] -= factor[i][j] * solved[i];
        }
        weights.push_back({order[i], static_cast<double>(solved[i])});
    }
    return weights;
}

/// A weight from a child's ring or column, in a mirror image, to a parent's.
struct Entry {
    std::uint32_t parent, child;
    unsigned image;
    double weight;
    std::uint32_t ring = 0; ///< For columns, where rings differ.
};

struct Entries {
    std::vector<Entry> rings, columns;
    std::uint32_t distinct_rings = 1;
};

Entries between_spheres(const Basis& child, const Basis& parent, double accuracy) {
    const double k = child.wavenumber;
    const Spectrum from = child.spectrum();
    const Spectrum to = parent.spectrum();
    // A dipole's pattern has one more degree.
    const double margin = child.overhang / 2 + 1 / k;
    Entries entries;
    const auto child_waves = child.waves();
    const auto parent_waves = parent.waves();
    std::vector<Vector3> meridian;
    meridian.reserve(std::size_t{Spectrum::images} * from.rings);
    for (std::size_t node = 0; node < std::size_t{Spectrum::images} * from.rings; ++node) {
        meridian.push_back(
            mirror(child_waves[node / Spectrum::images * from.columns].vector, node));
    }
    Nodes on_meridian(std::move(meridian), 0.87 * child.side + margin);
    for (std::uint32_t ring = 0; ring < to.rings; ++ring) {
        for (const auto [node, weight] :
             predict(parent_waves[std::size_t{ring} * to.columns].vector, on_meridian, accuracy)) {
            const Mirrored source{static_cast<std::uint32_t>(node)};
            entries.rings.push_back({ring, source.index(), source.image(), weight});
        }
    }
    const auto on_equator = [&](std::uint32_t column, std::uint32_t columns) {
        const double angle = std::numbers::pi * column / columns;
        return k * Vector3{std::cos(angle), std::sin(angle), 0};
    };
    std::vector<Vector3> equator;
    equator.reserve(std::size_t{2} * from.columns);
    for (std::uint32_t column = 0; column < 2 * from.columns; ++column) {
        equator.push_back(on_equator(column, from.columns));
    }
    Nodes around(std::move(equator), 0.71 * child.side + margin);
    for (std::uint32_t column = 0; column < to.columns; ++column) {
        for (const auto [node, weight] :
             predict(on_equator(column, to.columns), around, accuracy)) {
            const auto source = static_cast<std::uint32_t>(node);
            entries.columns.push_back(
                {column, source % from.columns, source / from.columns, weight});
        }
    }
    return entries;
}

/// Every stencil takes the whole axis. Its weights are then smooth in ξ, and its error is not
/// magnified by a T that is large and cancels.
Entries from_lattice(const Basis& child, const Basis& parent) {
    const auto n = static_cast<std::uint32_t>(child.order);
    std::vector<Vector3> axis;
    axis.reserve(n);
    for (int node = 0; node < child.order; ++node) {
        axis.push_back({child.node(node), 0, 0});
    }
    Nodes on_axis(std::move(axis), 0.6 * child.side + child.overhang);
    std::map<double, std::vector<Weight>> known;
    const auto weights = [&](double coordinate) -> const std::vector<Weight>& {
        if (!known.contains(coordinate)) {
            known[coordinate] = predict({coordinate, 0, 0}, on_axis, 0);
        }
        return known[coordinate];
    };
    // The upper half of the nodes is the quadrant's, and the lower half its image, reversed.
    const auto fold = [](std::size_t node, std::uint32_t half) {
        return static_cast<std::uint32_t>(node >= half ? node - half : half - 1 - node);
    };
    const Spectrum to = parent.spectrum();
    const auto waves = parent.waves();
    Entries entries{{}, {}, parent.on_sphere() ? to.rings : 1};
    for (std::uint32_t ring = 0; ring < to.rings; ++ring) {
        for (const auto [z, weight] : weights(waves[std::size_t{ring} * to.columns].vector.z)) {
            entries.rings.push_back({ring, fold(z, n / 2), z < n / 2 ? 2U : 0U, weight});
        }
    }
    for (std::uint32_t wave = 0; wave < entries.distinct_rings * to.columns; ++wave) {
        for (const auto [y, along_y] : weights(waves[wave].vector.y)) {
            for (const auto [x, along_x] : weights(waves[wave].vector.x)) {
                entries.columns.push_back(
                    {wave % to.columns, fold(y * n + x, n * n / 2), y < n / 2 ? 1U : 0U,
                     static_cast<double>(waves[wave].weight != 0) * along_x * along_y,
                     wave / to.columns});
            }
        }
    }
    return entries;
}

/// A table with a row for each `lanes` of the `outputs` of each ring.
template <class T>
Stencil<T> pack(const std::vector<Entry>& entries, bool up, std::size_t rings, std::size_t outputs,
                std::size_t lanes) {
    std::vector<std::map<std::uint32_t, Term<T>>> rows(rings * outputs / lanes);
    Stencil<T> stencil;
    for (const Entry& entry : entries) {
        const std::size_t output = entry.ring * outputs + (up ? entry.parent : entry.child);
        const Mirrored input = Mirrored::of(up ? entry.child : entry.parent, entry.image);
        Term<T>& term = rows[output / lanes][input.bits];
        term.input = input;
        term.weights[output % lanes] = static_cast<T>(entry.weight);
        stencil.width = std::max(stencil.width, rows[output / lanes].size());
    }
    for (const auto& row : rows) {
        for (const auto& [bits, term] : row) {
            stencil.terms.push_back(term);
        }
        stencil.terms.resize(stencil.terms.size() + stencil.width - row.size());
    }
    return stencil;
}

} // namespace

template <class T>
Stencils<T> make_stencils(const Basis& child, const Basis& parent, double accuracy) {
    const Entries entries =
        child.on_sphere() ? between_spheres(child, parent, accuracy) : from_lattice(child, parent);
    const Spectrum from = child.spectrum();
    const Spectrum to = parent.spectrum();
    return {pack<T>(entries.rings, true, 1, to.rings, 1),
            pack<T>(entries.columns, true, entries.distinct_rings, to.columns, simd::narrow),
            pack<T>(entries.rings, false, 1, from.rings, 1),
            pack<T>(entries.columns, false, entries.distinct_rings, from.columns, simd::narrow)};
}

template Stencils<float> make_stencils(const Basis&, const Basis&, double);
template Stencils<double> make_stencils(const Basis&, const Basis&, double);

} // namespace telar::waves
