#include <telar/codelets/acoustics/columns.hpp>
#include <telar/tasks/acoustics/checks.hpp>
#include <telar/tasks/acoustics/layers.hpp>

#include <fmt/core.h>

namespace telar::acoustics {

double check_solution(const Layout& layout, const Solution& solution) {
    if (!solution.gradient.empty() && solution.gradient.size() != solution.pressure.size()) {
        throw InputError("a solution has a normal derivative for every configuration, or for none");
    }
    for (const auto* layer : {&solution.pressure, &solution.gradient}) {
        for (const std::vector<Phasor>& values : *layer) {
            if (values.size() != layout.size()) {
                throw InputError(fmt::format("the solution has {} values for {} triangles",
                                             values.size(), layout.size()));
            }
        }
    }
    return checked_wavenumber(layout, solution.frequency, solution.fluid);
}

template <class T>
SolutionLayers<T>::SolutionLayers(const Panels<T>& panels, const Layout& layout,
                                  const Solution& solution, Range configurations) {
    Runtime& runtime = panels.runtime;
    for (const auto* layer : {&solution.pressure, &solution.gradient}) {
        if (layer->empty()) {
            break;
        }
        const T pressure = layer == &solution.pressure ? 1 : 0;
        layers.push_back({{runtime, layout.size(), configurations.size()},
                          {runtime, std::vector<Coupling<T>>{{{pressure, 0}, {1 - pressure, 0}}}}});
        for (const auto& tile : layers.back().x) {
            for (std::size_t index = configurations.begin; index < configurations.end; ++index) {
                const std::span values(
                    reinterpret_cast<const Complex<double>*>((*layer)[index].data()),
                    layout.size());
                if (runtime.ranks() == 1) {
                    borrowed_.push_back(
                        Tiled<Complex<double>>::borrow(runtime, values, values.size())[0]);
                } else if (const auto host =
                               borrowed_.emplace_back(runtime, values.size(), 1, tile.owner())
                                   .write();
                           host.size() > 0) {
                    std::ranges::copy(values, host.begin());
                }
            }
            runtime.submit<Looped<JoinColumns<T>>>(
                panels.hints, tile, std::span(borrowed_).last(configurations.size()),
                panels.order.beside(tile), pressure == 1 ? 1 : layout.unit);
        }
    }
}

template struct SolutionLayers<float>;
template struct SolutionLayers<double>;

} // namespace telar::acoustics
