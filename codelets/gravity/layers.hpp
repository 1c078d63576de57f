#pragma once

// Layers of equal cells under a level grid of stations: each is a convolution of its densities with
// the response of one cell. Two layers go together, as the real part of (ρ₁ + iρ₂) ∗ (K₁ − iK₂).

#include <telar/codelets/blocks/fft.hpp>

namespace telar::gravity::layers {

using Complex = simd::Complex<double>;

/// Sizes east and north. East runs fastest in all arrays.
struct Shape {
    std::array<int, 2> cells, response, padded;

    TELAR_PORTABLE std::size_t size() const { return std::size_t{1} * padded[0] * padded[1]; }
    FftBatch batch(std::size_t count, bool inverse) const {
        return {{1, padded[1], padded[0]}, static_cast<int>(count), inverse};
    }
    double flops(std::size_t count) const {
        const auto points = static_cast<double>(size());
        return 20 * std::log2(points + 1) * points * static_cast<double>(count);
    }
};

/// Adds two layers to the spectra, which have a row for each field.
/// A response has a row of `Sums` for each offset.
struct Convolve {
    static constexpr auto name = "layer_fft";
    static double cost(InOut<Complex> spectra, Shape shape, auto...) {
        return shape.flops(spectra.rows + 1);
    }

    template <class Loops>
    static void run(Loops& loops, InOut<Complex> spectra, Shape shape, In<Complex> densities,
                    In<double> first, In<double> second) {
        const std::size_t size = shape.size();
        const std::size_t width = shape.padded[0];
        Complex* model = loops.template workspace<Complex>(2 * size);
        Complex* kernel = model + size;
        loops.each(size, [=] TELAR_STEP(std::size_t index) { model[index] = Complex::zero(); });
        loops.each(densities.size(), [=] TELAR_STEP(std::size_t index) {
            const auto at = static_cast<std::uint32_t>(index);
            model[at / shape.cells[0] * width + at % shape.cells[0]] = densities[index];
        });
        fft(loops, model, shape.batch(1, false));
        for (std::size_t field = 0; field < spectra.rows; ++field) {
            loops.each(size,
                       [=] TELAR_STEP(std::size_t index) { kernel[index] = Complex::zero(); });
            loops.each(first.rows, [=] TELAR_STEP(std::size_t index) {
                const auto at = static_cast<std::uint32_t>(index);
                kernel[at / shape.response[0] * width + at % shape.response[0]] = {
                    first(index, field), -second(index, field)};
            });
            fft(loops, kernel, shape.batch(1, false));
            loops.each(size, [=] TELAR_STEP(std::size_t index) {
                spectra(field, index).add(model[index], kernel[index]);
            });
        }
    }
};

/// Rows of `Sums` at these places of the padded grid. It uses the spectra up.
struct Restore {
    static constexpr auto name = "inverse_fft";
    static double cost(Out<double>, InOut<Complex> spectra, Shape shape, auto...) {
        return shape.flops(spectra.rows);
    }

    template <class Loops>
    static void run(Loops& loops, Out<double> sums, InOut<Complex> spectra, Shape shape,
                    In<std::uint32_t> places) {
        for (std::size_t field = 0; field < spectra.rows; ++field) {
            fft(loops, &spectra(field, 0), shape.batch(1, true));
        }
        loops.each(sums.size(), [=] TELAR_STEP(std::size_t index) {
            const std::size_t field = index % sums.columns;
            sums[index] = field == spectra.rows ? 0
                                                : spectra(field, places[index / sums.columns]).re /
                                                      static_cast<double>(shape.size());
        });
    }
};

} // namespace telar::gravity::layers
