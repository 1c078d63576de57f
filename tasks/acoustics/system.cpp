#include <telar/codelets/acoustics/incident.hpp>
#include <telar/codelets/acoustics/inverse.hpp>
#include <telar/codelets/blocks/krylov.hpp>
#include <telar/tasks/acoustics/system.hpp>

namespace telar::acoustics {
namespace {

Complex<double> plain(Phasor value) {
    return {value.real(), value.imag()};
}

/// 1/k, capped at half the radius.
double reach(double wavenumber) {
    return std::min(1 / wavenumber, 0.5);
}

/// For each item of `from`, its place in `to`.
Buffer<std::uint32_t> places_in(const Crew& crew, const Buffer<std::uint32_t>& to,
                                const Buffer<std::uint32_t>& from) {
    Buffer<std::uint32_t> places(from.size());
    Buffer<std::uint32_t> place_of(to.size());
    // The two orders differ only where a large panel was held back.
    crew.each(to.size(), [&](std::uint32_t place) {
        if (to[place] != from[place]) {
            place_of[to[place]] = place;
        }
    });
    crew.each(to.size(), [&](std::uint32_t place) {
        places[place] = to[place] == from[place] ? place : place_of[from[place]];
    });
    return places;
}

std::vector<Emitter> emitters_of(const Incident& incident) {
    std::vector<Emitter> emitters;
    emitters.reserve(incident.plane_waves.size() + incident.point_sources.size());
    for (const auto& [direction, amplitude] : incident.plane_waves) {
        emitters.push_back({vector(direction), plain(amplitude), true});
    }
    for (const auto& [position, amplitude] : incident.point_sources) {
        emitters.push_back({vector(position), plain(amplitude)});
    }
    return emitters;
}

Phasor evaluate(const Incident& incident, double wavenumber, const Point& at, const Vector3& along,
                int derivatives) {
    Phasor sum = 0;
    for (const Emitter& emitter : emitters_of(incident)) {
        const Complex<double> value = emitter.at(wavenumber, vector(at), along)[derivatives];
        sum += Phasor(value.re, value.im);
    }
    return sum;
}

} // namespace

Phasor Incident::pressure(double wavenumber, const Point& at) const {
    return evaluate(*this, wavenumber, at, {}, 0);
}

std::array<Phasor, 3> Incident::gradient(double wavenumber, const Point& at) const {
    return {evaluate(*this, wavenumber, at, {1, 0, 0}, 1),
            evaluate(*this, wavenumber, at, {0, 1, 0}, 1),
            evaluate(*this, wavenumber, at, {0, 0, 1}, 1)};
}

Boundary boundary_of(const Condition& condition, const Problem& problem, const Layout& layout) {
    const Phasor jk(0, problem.fluid.wavenumber(problem.frequency) * layout.unit);
    if (condition.pressure) {
        return {{{0, 0}, {1 / reach(jk.imag()), 0}}, {plain(*condition.pressure), {0, 0}}};
    }
    const double impedance = problem.fluid.density * problem.fluid.speed;
    return {{{1, 0}, plain(jk * condition.admittance)},
            {{0, 0}, plain(-jk * impedance * condition.velocity)}};
}

template <class T>
System<T>::System(Runtime& runtime, const Grain& grain, const Layout& layout, const Plan& plan,
                  const Problem& problem, double coupling, bool thesis)
    : runtime_(runtime), grain_(grain), layout_(layout), plan_(plan), problem_(problem),
      beta_{coupling, reach(plan.quadrature.wavenumber)},
      panels_(runtime, grain.hints(), layout, plan.tree.source_order, plan.quadrature),
      place_of_row_(places_in(Crew(runtime), plan.tree.source_order, plan.tree.target_order)),
      places_(runtime, place_of_row_),
      rows_(runtime, places_in(Crew(runtime), plan.tree.target_order, plan.tree.source_order)),
      radiation_(panels_, grain, plan, collocate(places_), thesis),
      densities_{{runtime, layout.size(), 1}, couplings(&Boundary::free)},
      driven_(radiation_.vectors(1)) {
    if (plan.stored) {
        radiation_.store_near(densities_.couplings);
    }
    if (plan.pattern > 0) {
        build_inverse();
    }
    radiation_.plan_far();
    const auto drives = [](const Condition& condition) {
        return condition.pressure.value_or(condition.velocity) != 0.0;
    };
    if (std::ranges::any_of(problem.conditions, drives)) {
        for (const auto& tile : densities_.x) {
            runtime.submit<Looped<krylov::Fill<T>>>(grain.hints(), tile, 1.0);
        }
        radiation_.apply({densities_.x, couplings(&Boundary::given)}, driven_);
    } else {
        for (const auto& tile : driven_) {
            runtime.submit<Looped<krylov::Fill<T>>>(grain.hints(), tile, 0.0);
        }
    }
}

template <class T>
Replicated<Receiver<T>> System<T>::collocate(const Replicated<std::uint32_t>& places) {
    Replicated<Receiver<T>> receivers(runtime_, places.rows(), 1);
    for (const auto& tile : receivers) {
        runtime_.submit<Looped<Collocate<T>>>(grain_.hints(), tile, panels_.panels.beside(tile),
                                              places.beside(tile), beta_);
    }
    return receivers;
}

template <class T>
Replicated<Coupling<T>> System<T>::couplings(Coupling<double> Boundary::* part) const {
    const std::vector<Condition>& conditions = problem_.conditions;
    Replicated<Coupling<T>> table(runtime_, std::max<std::size_t>(conditions.size(), 1), 1);
    table.generate([&](std::size_t source) {
        const Condition condition =
            conditions.empty() ? Condition{} : conditions[plan_.tree.source_order[source]];
        const Coupling<double> coupling = boundary_of(condition, problem_, layout_).*part;
        return Coupling<T>{coupling.pressure.as<T>(), coupling.gradient.as<T>()};
    });
    return table;
}

template <class T>
void System<T>::build_inverse() {
    const Strips& near = radiation_.near();
    for (const auto& tile : driven_) {
        const NearWork& work = near.work[inverse_.size()];
        patterns_.emplace_back(runtime_, work.strips.size(), plan_.pattern, tile.owner());
        inverse_.emplace_back(runtime_, work.strips.size(), plan_.pattern * column_numbers,
                              tile.owner());
        runtime_.submit<Looped<FindPatterns<T>>>(grain_.hints(), patterns_.back(), work,
                                                 near.strips.beside(tile), near.runs.beside(tile),
                                                 panels_.panels.beside(tile), places_.beside(tile));
        runtime_.submit<Looped<BuildInverse<T>>>(
            grain_.hints(), inverse_.back(), patterns_.back(), panels_.panels.beside(tile),
            densities_.couplings.beside(tile), panels_.vertices.beside(tile),
            panels_.triangles.beside(tile), work.wavenumber, beta_);
    }
}

template <class T>
Vectors<T> System<T>::right_sides(std::span<const Incident> incidents) {
    const double wavenumber = plan_.quadrature.wavenumber;
    std::vector<Emitter> emitters;
    Buffer<std::uint32_t> starts{0};
    for (const Incident& incident : incidents) {
        for (Emitter emitter : emitters_of(incident)) {
            if (emitter.plane) {
                emitter.amplitude = emitter.at(wavenumber / layout_.unit, layout_.centre, {})[0];
            } else {
                emitter = {layout_.place(point(emitter.vector)),
                           1 / layout_.unit * emitter.amplitude};
            }
            emitters.push_back(emitter);
        }
        starts.push_back(emitters.size());
    }
    const Replicated<Emitter> table(runtime_, emitters);
    const Replicated<std::uint32_t> firsts(runtime_, starts);
    Vectors<T> b = radiation_.vectors(incidents.size());
    for (std::size_t index = 0; const auto& tile : b) {
        runtime_.submit<Looped<RightSide<T>>>(
            grain_.hints(), tile, table.beside(tile), firsts.beside(tile), driven_[index],
            radiation_.receivers().beside(tile), places_.beside(tile), panels_.panels.beside(tile),
            panels_.vertices.beside(tile), panels_.triangles.beside(tile), b.range(index).begin,
            wavenumber);
        ++index;
    }
    return b;
}

template <class T>
const Replicated<Complex<T>>& System<T>::spread(const Vectors<T>& x) {
    if (densities_.x.begin()->columns() != x.columns()) {
        densities_.x = {runtime_, x.rows(), x.columns()};
    }
    for (const auto& tile : densities_.x) {
        runtime_.submit<Looped<GatherRows<T>>>(grain_.hints(), tile, x, rows_.beside(tile));
    }
    std::ranges::for_each(x, &Tile<Complex<T>>::flush);
    return densities_.x;
}

template <class T>
void System<T>::multiply(const Vectors<T>& x, const Vectors<T>& y) {
    spread(x);
    radiation_.apply(densities_, y, plan_.stored);
}

template <class T>
void System<T>::precondition(const Vectors<T>& x, const Vectors<T>& y) {
    const Replicated<Complex<T>>& whole = spread(x);
    for (std::size_t index = 0; const auto& tile : y) {
        runtime_.submit<Looped<ApplyInverse<T>>>(
            grain_.hints(), tile, whole.beside(tile), inverse_[index], patterns_[index],
            radiation_.near().strips.beside(tile), radiation_.near().work[index]);
        ++index;
    }
}

template <class T>
std::vector<double> System<T>::sampled_error(const Vectors<T>& x, const Vectors<T>& y) {
    const Buffer<std::uint32_t> rows = sample_of(y.rows());
    Buffer<std::uint32_t> places(rows.size());
    std::ranges::transform(rows, places.begin(),
                           [&](std::size_t row) { return place_of_row_[row]; });
    const Tile<Complex<T>> fast(runtime_, rows.size(), y.columns());
    runtime_.submit<Looped<GatherRows<T>>>(grain_.hints(), fast, y,
                                           Replicated<std::uint32_t>(runtime_, rows).beside(fast));
    spread(x);
    panels_.integrate({plan_.quadrature.wavenumber, plan_.quadrature.accuracy / 30});
    const auto dense = sum_directly(panels_, grain_, collocate({runtime_, places}), densities_);
    panels_.integrate(plan_.quadrature);
    std::vector<double> errors;
    const auto host = fast.read();
    for (std::size_t side = 0; side < y.columns(); ++side) {
        double squares = 0;
        for (std::size_t row = 0; row < rows.size(); ++row) {
            const Complex<double> gap = host(row, side).template as<double>() - dense[side][row];
            squares += gap.re * gap.re + gap.im * gap.im;
        }
        errors.push_back(std::sqrt(squares / static_cast<double>(rows.size())));
    }
    return errors;
}

template class System<float>;
template class System<double>;

} // namespace telar::acoustics
