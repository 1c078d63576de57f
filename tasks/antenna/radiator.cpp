#include <telar/tasks/antenna/radiator.hpp>

namespace telar::antenna {
namespace {

waves::Scheme with_sides(waves::Scheme scheme, std::size_t sides) {
    scheme.sides = 3 * sides;
    return scheme;
}

} // namespace

template <class T>
Radiator<T>::Radiator(Runtime& runtime, const Grain& grain, const Link& link, const Plan& plan)
    : tree_(tree_of(Crew(runtime), link.facets.sites, link.facets.sites, plan.leaf)),
      facets(runtime, grain, link.facets, tree_.source_order, link.sides, plan.cost),
      degrees{plan.degree, static_cast<std::uint32_t>(link.receivers.kinds())},
      leaves_(facets, tree_, &Cell::sources),
      levels_(runtime, grain, grain, tree_, with_sides(plan.scheme, link.sides)),
      grid_(make_grid(plan, link.sides)) {
    levels_.resize(3 * link.sides);
}

template <class T>
Harmonics<T> Radiator<T>::make_grid(const Plan& plan, std::size_t sides) {
    const auto& root = levels_.levels[0];
    const waves::Spectrum spectrum = root.basis.spectrum();
    const std::vector<waves::Basis::Wave> quadrant = root.basis.waves();
    const std::uint32_t around = 2 * spectrum.columns;
    const Vector3 shift = root.lattice.centre(Cell{}) - vector(plan.centre);
    nodes_ = {facets.runtime, spectrum.waves(), 1};
    nodes_.generate([&](std::size_t row) {
        const std::size_t ring = row / around;
        const auto wave =
            waves::Mirrored::of(ring % spectrum.rings * spectrum.columns + row % spectrum.columns,
                                row % around / spectrum.columns + 2 * (ring / spectrum.rings));
        const Vector3 vector = waves::mirror(quadrant[wave.index()].vector, wave.image());
        const Complex<double> phasor{std::cos(dot(vector, shift)), std::sin(dot(vector, shift))};
        return Node<T>{phasor.as<T>(), (1 / root.basis.wavenumber * vector).template as<T>(), wave};
    });
    std::vector<Ring> rings;
    std::vector<Run> members;
    std::vector<double> turns;
    for (std::uint32_t ring = 0; ring < 2 * spectrum.rings; ++ring) {
        const auto& [vector, weight] =
            quadrant[std::size_t{ring % spectrum.rings} * spectrum.columns];
        rings.push_back({(ring < spectrum.rings ? vector.z : -vector.z) / root.basis.wavenumber,
                         vector.x / root.basis.wavenumber, 0, weight});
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

template <class T>
Tile<T> Radiator<T>::emit() {
    leaves_.send(levels_);
    levels_.ascend();
    for (std::size_t index = 0; const auto& tile : grid_.values) {
        facets.runtime.template submit<Looped<Unfold<T>>>(
            facets.grain.hints(1), tile, levels_.levels[0].outgoing[0], nodes_.beside(tile),
            static_cast<std::uint32_t>(grid_.values.range(index++).begin));
    }
    return grid_.analyse();
}

template <class T>
void Radiator<T>::absorb(const Tile<T>& modes) {
    const Hints hints = facets.grain.hints(1);
    grid_.synthesise(modes);
    const Tile<T>& root = levels_.levels[0].incoming[0];
    facets.runtime.template submit<Looped<Fold<T>>>(hints, root, grid_.values, nodes_.beside(root));
    for (const auto& level : std::span(levels_.levels).subspan(1)) {
        for (const Tile<T>& tile : level.incoming) {
            facets.runtime.template submit<Looped<waves::Clear<T>>>(hints, tile);
        }
    }
    levels_.descend();
    leaves_.receive(levels_, 1);
}

template class Radiator<float>;
template class Radiator<double>;

} // namespace telar::antenna
