#pragma once

#include <telar/codelets/acoustics/integrals.hpp>

namespace telar::acoustics {

/// A plane wave or a point source.
struct Emitter {
    Vector3 vector; ///< Its direction or its position.
    Complex<double> amplitude;
    bool plane = false;

    /// Its pressure, and the derivative of that along `along`.
    TELAR_PORTABLE std::array<Complex<double>, 2> at(double wavenumber, const Vector3& position,
                                                     const Vector3& along) const {
        const Vector3 ray = position - vector;
        const double path = plane ? dot(vector, position) : length(ray);
        const Complex<double> wave{std::cos(wavenumber * path), -std::sin(wavenumber * path)};
        const Complex<double> pressure = (plane ? 1 : 1 / (4 * pi * path)) * amplitude * wave;
        const double cosine = plane ? dot(vector, along) : dot(ray, along) / path;
        return {pressure, -cosine * pressure * Complex<double>{plane ? 0 : 1 / path, wavenumber}};
    }
};

/// The mean of p + β ∂p/∂n over a panel, for a unit source that is close to it. The value at the
/// centre would miss how much of the source's flux meets the panel.
template <class T>
TELAR_PORTABLE Complex<double> mean_over(const Panel<T>& panel, const Corners& corners,
                                         const Vector3& source, double slant, double wavenumber) {
    using V = simd::Narrow<T>;
    const Receiver<T> at{Site<T>::of(source), {0, 0, 0}};
    const Layers<V> both =
        close_layers(panel, corners, in_lanes<V>([&](int) { return at; }), T(wavenumber));
    const auto first = [](const Complex<V>& lanes) {
        return Complex<double>{simd::spread(lanes.re)[0], simd::spread(lanes.im)[0]};
    };
    return 1.0 / panel.area *
           (first(both.monopole) + Complex<double>{0, -slant} * first(both.dipole));
}

/// Column c of `b` becomes −(p + β ∂p/∂n) of the emitters from starts[c] on, less `driven`: what
/// the prescribed values give at these receivers, which are those from `first` on.
template <class T>
struct RightSide {
    static constexpr auto name = "incident";
    static double cost(Out<Complex<T>> b, In<Emitter> emitters, auto...) {
        return 500.0 * b.rows * emitters.rows;
    }

    template <class Loops>
    static void run(Loops& loops, Out<Complex<T>> b, In<Emitter> emitters, In<std::uint32_t> starts,
                    In<Complex<T>> driven, In<Receiver<T>> receivers, In<std::uint32_t> places,
                    In<Panel<T>> panels, In<Vector3> vertices, In<Indices> triangles,
                    std::size_t first, double wavenumber) {
        loops.each(b.size(), [=] TELAR_STEP(std::size_t index) {
            const std::size_t row = index / b.columns;
            const std::size_t side = index % b.columns;
            const Receiver<T>& receiver = receivers[first + row];
            const Site<double> at = receiver.at.template as<double>();
            const Vector3 slant = receiver.slant.template as<double>();
            const Panel<T>& panel = panels[places[first + row]];
            Complex<double> sum = driven[row].template as<double>();
            for (std::uint32_t emitter = starts[side]; emitter < starts[side + 1]; ++emitter) {
                const Emitter& one = emitters[emitter];
                const Vector3 ray = at.high + at.low - one.vector;
                if (!one.plane && dot(ray, ray) < 4 * panel.closed_within) {
                    sum.add(one.amplitude,
                            mean_over(panel, MeshView{vertices, triangles}.corners(panel.triangle),
                                      one.vector, length(slant), wavenumber));
                    continue;
                }
                const auto [pressure, slope] = one.at(wavenumber, at.high + at.low, slant);
                sum = sum + pressure + Complex<double>{slope.im, -slope.re};
            }
            b[index] = (-1.0 * sum).as<T>();
        });
    }
};

} // namespace telar::acoustics
