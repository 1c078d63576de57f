#pragma once

// Translation by FFT. For each wave, U = Σ T·F is a convolution on the padded grid of all cells.

#include <telar/codelets/blocks/fft.hpp>
#include <telar/codelets/blocks/waves/spectrum.hpp>

namespace telar::waves {

/// Where the padded grid has no translator: at the near offsets, and between the two signs.
inline constexpr Mirrored no_translator{~0U};

/// The waves of one task, counted over all images.
struct WaveBlock {
    Spectrum spectrum;
    std::array<int, 3> shape{};
    std::uint32_t first = 0;
    std::uint32_t sides = 1;

    /// The real part of a wave in a cell's values, seen in a mirror.
    TELAR_PORTABLE std::size_t place(std::uint32_t wave, unsigned mirror = 0) const {
        return Spectrum::place(wave % spectrum.plane(), wave / spectrum.plane() ^ mirror);
    }
    double flops(std::size_t transforms) const {
        const double size = 1.0 * shape[0] * shape[1] * shape[2];
        return static_cast<double>(transforms) * size * (5 * std::log2(size) + 10);
    }
};

/// The transforms of T for `count` waves, scaled for the way back. `layout` is the padded grid.
template <class Loops, class T>
void transform_translators(Loops& loops, Complex<T>* spectra, std::size_t count, In<T> translators,
                           In<Mirrored> layout, WaveBlock block) {
    const T scale = T(1) / layout.rows;
    loops.each(count * layout.rows, [=] TELAR_STEP(std::size_t index) {
        const Mirrored translator = layout[index % layout.rows];
        Complex<T> value{0, 0};
        if (translator.bits != no_translator.bits) {
            const T* at =
                &translators(translator.index(),
                             block.place(block.first + index / layout.rows, translator.image()));
            value = {scale * at[0], scale * at[Spectrum::block]};
        }
        spectra[index] = value;
    });
    fft(loops, spectra, {block.shape, static_cast<int>(count)});
}

/// The most waves in a batch that divide a task's, so that all batches have one plan.
template <class Loops>
std::size_t waves_in_batch(std::size_t waves, std::size_t bytes_each) {
    std::size_t batch = std::min(waves, divide_up(Loops::batch_bytes, bytes_each));
    while (waves % batch != 0) {
        --batch;
    }
    return batch;
}

template <class T>
struct TransformTranslators {
    static constexpr auto name = "translator_fft";
    static double cost(Out<Complex<T>> spectra, In<T>, In<Mirrored>, WaveBlock block) {
        return block.flops(spectra.rows);
    }

    template <class Loops>
    static void run(Loops& loops, Out<Complex<T>> spectra, In<T> translators, In<Mirrored> layout,
                    WaveBlock block) {
        const std::size_t batch = waves_in_batch<Loops>(spectra.rows, layout.rows * 2 * sizeof(T));
        for (std::size_t first = 0; first < spectra.rows; first += batch, block.first += batch) {
            transform_translators(loops, &spectra(first, 0), batch, translators, layout, block);
        }
    }
};

/// The result has a row for each wave, and a column for each cell and right-hand side. `kept` is
/// from TransformTranslators, or empty: then the translators are transformed here, each time.
template <class T>
struct Convolve {
    static constexpr auto name = "translate_fft";
    static double cost(Out<Complex<T>> result, WaveBlock block, In<Complex<T>> kept, auto...) {
        return block.flops(result.rows * (2 * block.sides + (kept.rows == 0 ? 1 : 0)));
    }

    template <class Loops>
    static void run(Loops& loops, Out<Complex<T>> result, WaveBlock block, In<Complex<T>> kept,
                    Across<T> outgoing, In<T> translators, In<Mirrored> layout,
                    In<std::uint32_t> points) {
        const std::size_t size = layout.rows;
        const std::uint32_t batch = waves_in_batch<Loops>(result.rows, size * 2 * sizeof(T));
        auto* grids = loops.template workspace<Complex<T>>((kept.rows == 0 ? 2 : 1) * batch * size);
        for (std::size_t first = 0; first < result.rows; first += batch, block.first += batch) {
            const Complex<T>* spectra = kept.rows == 0 ? grids + batch * size : &kept(first, 0);
            if (kept.rows == 0) {
                transform_translators(loops, grids + batch * size, batch, translators, layout,
                                      block);
            }
            for (std::size_t side = 0; side < block.sides; ++side) {
                loops.each(batch * size,
                           [=] TELAR_STEP(std::size_t index) { grids[index] = {0, 0}; });
                loops.each(points.rows * batch, [=] TELAR_STEP(std::uint32_t index) {
                    const T* at = outgoing.row(index / batch) + side * block.spectrum.numbers() +
                                  block.place(block.first + index % batch);
                    grids[index % batch * size + points[index / batch]] = {at[0],
                                                                           at[Spectrum::block]};
                });
                fft(loops, grids, {block.shape, static_cast<int>(batch)});
                loops.each(batch * size, [=] TELAR_STEP(std::size_t index) {
                    grids[index] = grids[index] * spectra[index];
                });
                fft(loops, grids, {block.shape, static_cast<int>(batch), true});
                loops.each(points.rows * batch, [=] TELAR_STEP(std::uint32_t index) {
                    const std::uint32_t wave = index / static_cast<std::uint32_t>(points.rows);
                    const std::size_t cell = index - wave * points.rows;
                    result(first + wave, cell * block.sides + side) =
                        grids[wave * size + points[cell]];
                });
            }
        }
    }
};

/// Turns Convolve's results, which lie by wave, into expansions, which lie by cell.
template <class T>
struct CollectWaves {
    static constexpr auto name = "collect_waves";
    static double cost(Out<T> incoming, auto...) { return 20.0 * incoming.size(); }

    template <class Loops>
    static void run(Loops& loops, Out<T> incoming, Across<Complex<T>> results, Chunk chunk) {
        const WaveBlock block{chunk.spectrum};
        const std::size_t waves = chunk.spectrum.waves();
        loops.each(incoming.size() / 2, [=] TELAR_STEP(std::size_t index) {
            const std::size_t group = index / waves;
            const auto wave = static_cast<std::uint32_t>(index % waves);
            const Complex<T> value =
                results.row(wave)[std::size_t{chunk.first} * chunk.sides + group];
            T* at = &incoming[group * chunk.spectrum.numbers() + block.place(wave)];
            at[0] = value.re;
            at[Spectrum::block] = value.im;
        });
    }
};

} // namespace telar::waves
