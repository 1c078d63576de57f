#include <telar/tasks/antenna/radiator.hpp>
#include <telar/tasks/antenna/tree.hpp>

namespace telar::antenna {
namespace {

template <class T>
class ByTree final : public Radiator<T> {
    using Radiator<T>::facets, Radiator<T>::grid_, Radiator<T>::nodes_;

public:
    ByTree(Runtime& runtime, const Grain& grain, const Link& link, const Plan& plan,
           const Octree& tree, const waves::Scheme& scheme)
        : Radiator<T>(runtime, grain, link, plan, tree.source_order,
                      tree.levels[0].lattice.centre(Cell{})),
          leaves_(facets, tree, &Cell::sources), levels_(runtime, grain, grain, tree, scheme) {
        levels_.resize(scheme.sides);
    }

private:
    void gather() override {
        leaves_.send(levels_);
        levels_.ascend();
        for (std::size_t index = 0; const auto& tile : grid_.values) {
            facets.runtime.template submit<Looped<Unfold<T>>>(
                facets.grain.hints(1), tile, levels_.levels[0].outgoing[0], nodes_.beside(tile),
                static_cast<std::uint32_t>(grid_.values.range(index++).begin));
        }
    }

    void scatter() override {
        const Hints hints = facets.grain.hints(1);
        const Tile<T>& root = levels_.levels[0].incoming[0];
        facets.runtime.template submit<Looped<Fold<T>>>(hints, root, grid_.values,
                                                        nodes_.beside(root));
        for (const auto& level : std::span(levels_.levels).subspan(1)) {
            for (const Tile<T>& tile : level.incoming) {
                facets.runtime.template submit<Looped<waves::Clear<T>>>(hints, tile);
            }
        }
        levels_.descend();
        leaves_.receive(levels_, 1);
    }

    Leaves<T> leaves_;
    waves::Multipole<T> levels_;
};

} // namespace

template <class T>
std::unique_ptr<Radiator<T>> Radiator<T>::make(Runtime& runtime, const Grain& grain,
                                               const Link& link, const Plan& plan) {
    if (plan.by_faces()) {
        return radiator_by_faces<T>(runtime, grain, link, plan);
    }
    waves::Scheme scheme = plan.scheme;
    scheme.sides = 3 * link.sides;
    return std::make_unique<ByTree<T>>(
        runtime, grain, link, plan,
        tree_of(Crew(runtime), link.facets.sites, link.facets.sites, plan.leaf), scheme);
}

template <class T>
Radiator<T>::Radiator(Runtime& runtime, const Grain& grain, const Link& link, const Plan& plan,
                      Buffer<std::uint32_t> order, const Vector3& centre)
    : facets(runtime, grain, link.facets, std::move(order), link.sides, plan.cost),
      degrees{plan.degree, static_cast<std::uint32_t>(link.receivers.kinds())},
      quadrant_(plan.scheme.bases[0].waves()),
      grid_(make_grid(plan.scheme.bases[0], centre - vector(plan.centre))) {}

template <class T>
Harmonics<T> Radiator<T>::make_grid(const waves::Basis& basis, const Vector3& shift) {
    const waves::Spectrum spectrum = basis.spectrum();
    const std::uint32_t around = 2 * spectrum.columns;
    const std::size_t sides = facets.sites.columns();
    nodes_ = {facets.runtime, spectrum.waves(), 1};
    nodes_.generate([&](std::size_t row) {
        const std::size_t ring = row / around;
        const auto wave =
            waves::Mirrored::of(ring % spectrum.rings * spectrum.columns + row % spectrum.columns,
                                row % around / spectrum.columns + 2 * (ring / spectrum.rings));
        const Vector3 vector = waves::mirror(quadrant_[wave.index()].vector, wave.image());
        const Complex<double> phasor{std::cos(dot(vector, shift)), std::sin(dot(vector, shift))};
        return Node<T>{phasor.as<T>(), (1 / basis.wavenumber * vector).template as<T>(), wave};
    });
    std::vector<Ring> rings;
    std::vector<Run> members;
    std::vector<double> turns;
    for (std::uint32_t ring = 0; ring < 2 * spectrum.rings; ++ring) {
        const auto& [vector, weight] =
            quadrant_[std::size_t{ring % spectrum.rings} * spectrum.columns];
        rings.push_back({(ring < spectrum.rings ? vector.z : -vector.z) / basis.wavenumber,
                         vector.x / basis.wavenumber, 0, weight});
        members.push_back({ring * around, (ring + 1) * around});
        for (std::uint32_t column = 0; column < around; ++column) {
            turns.push_back(1.0 * column / around - (column < spectrum.columns ? 0 : 1));
        }
    }
    const Grain& grain = facets.grain;
    const double flops =
        static_cast<double>(sides) * degrees.operations(2.0 * spectrum.rings, spectrum.waves()) / 4;
    const double bytes = 2.0 * spectrum.rings * sizeof(T) * static_cast<double>(degrees.table());
    return {facets.runtime,
            grain.hints(1),
            degrees,
            rings,
            members,
            turns,
            grain.tiled<Dual<T>>(facets.runtime, turns.size(),
                                 around * grain.tile_rows(rings.size(), flops, bytes), sides)};
}

template class Radiator<float>;
template class Radiator<double>;

} // namespace telar::antenna
