#pragma once

#include <telar/codelets/blocks/krylov.hpp>
#include <telar/tasks/blocks/vectors.hpp>

namespace telar::krylov {

/// Submits the sum of tiles of one shape, in their order, on the first one's rank.
template <class Element>
Tile<Element> total_of(Runtime& runtime, Hints hints, const std::vector<Tile<Element>>& parts) {
    if (parts.size() == 1) {
        return parts[0];
    }
    Tile<Element> total(runtime, parts[0].rows(), parts[0].columns(), parts[0].owner());
    runtime.submit<Looped<Total<Element>>>(hints, total, parts);
    return total;
}

/// Operations on whole vectors, with a scalar for each column.
template <class T>
struct Algebra {
    using Slab = std::span<const Vectors<T>>;

    Runtime& runtime;
    Hints hints;

    static std::vector<Tile<Complex<T>>> slice(Slab slab, std::size_t tile) {
        std::vector<Tile<Complex<T>>> tiles;
        for (const Vectors<T>& vector : slab) {
            tiles.push_back(vector[tile]);
        }
        return tiles;
    }

    Tile<Scalar> dots(Slab slab, const Vectors<T>& w) const {
        std::vector<Tile<Scalar>> parts;
        for (std::size_t tile = 0; tile < w.tiles(); ++tile) {
            parts.emplace_back(runtime, slab.size(), w.columns(), w[tile].owner());
            runtime.submit<Looped<Dots<T>>>(hints, parts.back(), slice(slab, tile), w[tile]);
        }
        return total_of(runtime, hints, parts);
    }

    Tile<Scalar> squares(const Vectors<T>& w) const { return dots({&w, 1}, w); }

    void combine(const Vectors<T>& w, Slab slab, const Tile<Scalar>& factors, double sign) const {
        for (std::size_t tile = 0; tile < w.tiles(); ++tile) {
            runtime.submit<Looped<Combine<T>>>(hints, w[tile], slice(slab, tile), factors, sign);
        }
    }

    void add(const Vectors<T>& w, double sign, const Vectors<T>& other) const {
        const Tile<Scalar> ones(runtime, 1, w.columns());
        std::ranges::fill(ones.write(), Scalar{1, 0});
        combine(w, {&other, 1}, ones, sign);
    }

    void clear(const Vectors<T>& w) const {
        for (const auto& tile : w) {
            runtime.submit<Looped<Fill<T>>>(hints, tile, 0.0);
        }
    }

    void normalise(const Vectors<T>& unit, const Vectors<T>& w, const Tile<Scalar>& square) const {
        for (std::size_t tile = 0; tile < w.tiles(); ++tile) {
            runtime.submit<Looped<Normalise<T>>>(hints, unit[tile], w[tile], square);
        }
    }
};

inline std::vector<double> roots(const Tile<Scalar>& squares) {
    std::vector<double> norms;
    for (const Scalar& square : squares.read()) {
        norms.push_back(std::sqrt(square.re));
    }
    return norms;
}

} // namespace telar::krylov
