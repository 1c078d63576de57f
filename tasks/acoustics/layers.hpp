#pragma once

#include <telar/tasks/acoustics/problem.hpp>
#include <telar/tasks/acoustics/radiation.hpp>

namespace telar::acoustics {

/// Throws InputError unless the solution fits the surface. Returns the wavenumber in
/// the layout's frame.
double check_solution(const Layout& layout, const Solution& solution);

/// Some configurations of a solution as densities: the pressure, and then its normal derivative
/// unless the body is rigid. The solution must outlive this, whose end waits for its tasks.
template <class T>
struct SolutionLayers {
    SolutionLayers(const Panels<T>& panels, const Layout& layout, const Solution& solution,
                   Range configurations);

    std::vector<Densities<T>> layers;

private:
    std::vector<Tile<Complex<double>>> borrowed_;
};

} // namespace telar::acoustics
