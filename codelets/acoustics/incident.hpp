#pragma once

#include <telar/codelets/acoustics/panel.hpp>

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
                    In<Complex<T>> driven, In<Receiver<T>> receivers, std::size_t first,
                    double wavenumber) {
        loops.each(b.size(), [=] TELAR_STEP(std::size_t index) {
            const std::size_t row = index / b.columns;
            const std::size_t side = index % b.columns;
            const Receiver<T>& receiver = receivers[first + row];
            const Site<double> at = receiver.at.template as<double>();
            Complex<double> sum = driven[row].template as<double>();
            for (std::uint32_t emitter = starts[side]; emitter < starts[side + 1]; ++emitter) {
                const auto [pressure, slope] = emitters[emitter].at(
                    wavenumber, at.high + at.low, receiver.slant.template as<double>());
                sum = sum + pressure + Complex<double>{slope.im, -slope.re};
            }
            b[index] = (-1.0 * sum).as<T>();
        });
    }
};

} // namespace telar::acoustics
