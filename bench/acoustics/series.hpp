#pragma once

#include <telar/tasks/acoustics/problem.hpp>

namespace telar::bench {

/// The exact field around a unit sphere, of the plane wave e^{−jkz} or of a unit point source on
/// the z axis. The sphere has an admittance, or is soft.
class SphereSeries {
public:
    using Phasor = acoustics::Phasor;

    explicit SphereSeries(double wavenumber, std::optional<Phasor> admittance = 0.0,
                          std::optional<double> source_height = {});

    /// The total pressure, and its radial derivative, where a ray meets the sphere.
    Phasor surface(const Point& ray) const;
    Phasor surface_gradient(const Point& ray) const;
    Phasor scattered(const Point& at) const;
    Phasor far_field(const Point& direction) const;

private:
    double wavenumber_;
    // Of the Legendre polynomials.
    std::vector<Phasor> surface_, gradient_, outgoing_;
};

/// The relative L2 distance between values and `exact(index)`, over every `step`-th index.
template <class Exact>
double relative_error(const std::vector<acoustics::Phasor>& values, Exact exact,
                      std::size_t step = 1) {
    double gap = 0;
    double norm = 0;
    for (std::size_t index = 0; index < values.size(); index += step) {
        const acoustics::Phasor right = exact(index);
        gap += std::norm(values[index] - right);
        norm += std::norm(right);
    }
    return std::sqrt(gap / norm);
}

} // namespace telar::bench
