#pragma once

// The loops of the kernels. A band works on one block at a time: it is a core, whose lanes V run
// along x, or a block of GPU threads. Each loop sees what the band wrote before it.

#include <telar/codelets/amr/numbers.hpp>
#include <telar/geometry/lattice.hpp>

/// Keeps one copy of a large function.
#ifdef __CUDACC__
#define TELAR_APART __host__ __device__ __noinline__
#else
#define TELAR_APART [[gnu::noinline]]
#endif

/// A loop is compiled with all that it calls.
#ifdef __CUDACC__
#define TELAR_LOOP __host__ __device__ __forceinline__
#else
#define TELAR_LOOP [[gnu::noinline, gnu::flatten]]
#endif

namespace telar::amr {

/// Fields on a cuboid of cells.
template <class T = double>
struct Cells {
    T* data;
    int origin; ///< Where cell (0, 0, 0) would be.
    int row, plane, field;

    /// With rows padded to a multiple of `lanes`.
    TELAR_PORTABLE static Cells over(T* data, const Cuboid& box, int lanes = 1) {
        const int row = (box.size(0) + lanes - 1) / lanes * lanes;
        const int plane = row * box.size(1);
        return {data, -box.low[0] - row * box.low[1] - plane * box.low[2], row, plane,
                plane * box.size(2)};
    }
    TELAR_PORTABLE Cells<const T> constant() const { return {data, origin, row, plane, field}; }
    TELAR_PORTABLE int stride(int axis) const {
        const int across = axis == 1 ? row : plane;
        return axis == 0 ? 1 : across;
    }
    TELAR_PORTABLE T* at(const Int3& cell, int index = 0) const {
        return data + (origin + cell[0] + row * cell[1] + plane * cell[2] + field * index);
    }
    template <int Fields, class V>
    TELAR_PORTABLE std::array<V, Fields> get(const Int3& cell, int shift = 0) const {
        const T* first = at(cell) + shift;
        return fieldwise<Fields>([&](int index) { return load<V>(first + index * field); });
    }
    template <class V, std::size_t Fields>
    TELAR_PORTABLE void put(const Int3& cell, const std::array<V, Fields>& values) const {
        T* first = at(cell);
        unroll<Fields>([&](int index) { store<V>(first + index * field, values[index]); });
    }
};

TELAR_PORTABLE constexpr Int3 moved(Int3 cell, int axis, int to) {
    cell[axis] = to;
    return cell;
}

// More bands, or wider ones, would spill registers.
inline constexpr int band_threads = 128;
inline constexpr int bands_in_a_multiprocessor = 4;

template <class V>
struct Band {
#ifdef __CUDA_ARCH__
    static constexpr int members = band_threads;
    __device__ static int member() { return static_cast<int>(threadIdx.x); }
    __device__ static void meet() { __syncthreads(); }
    __device__ static bool anyone(bool own) { return __syncthreads_or(own) != 0; }
    template <class T>
    __device__ static T raise(T* word, T value) {
        return atomicMax(word, value);
    }
    __device__ static void mark(unsigned long long* word, unsigned long long bits) {
        atomicOr(word, bits);
    }
    /// Member 0 of each warp gets the greatest.
    __device__ static unsigned greatest(unsigned own) {
        const unsigned most = __reduce_max_sync(~0U, own);
        return member() % 32 == 0 ? most : 0;
    }

    /// Calls `step(cell)`.
    template <class Step>
    TELAR_LOOP static void each(const Cuboid& box, Step step) {
        // Below two million, a float's quotient is on the right side of every whole number.
        const float per_row = __fdividef(1, static_cast<float>(box.size(0)));
        const float per_plane = __fdividef(1, static_cast<float>(box.size(1)));
#pragma unroll 1
        for (int index = member(), end = box.cells(); index < end; index += members) {
            const int row = static_cast<int>((static_cast<float>(index) + 0.5F) * per_row);
            const int plane = static_cast<int>((static_cast<float>(row) + 0.5F) * per_plane);
            step(Int3{box.low[0] + index - row * box.size(0),
                      box.low[1] + row - plane * box.size(1), box.low[2] + plane});
        }
        meet();
    }

    template <class Step>
    TELAR_LOOP static void lanes(const Cuboid& box, Step step) {
        each(box, step);
    }

    template <class Step>
    TELAR_LOOP static void sheet(int rows, int columns, Step step) {
        const float per_row = __fdividef(1, static_cast<float>(columns));
#pragma unroll 1
        for (int index = member(); index < rows * columns; index += members) {
            const int row = static_cast<int>((static_cast<float>(index) + 0.5F) * per_row);
            step(row, index - row * columns);
        }
        meet();
    }

    template <class Step>
    TELAR_LOOP static void exactly(const Cuboid& box, Step step) {
        each(box, [&](const Int3& cell) { step(0.0, cell); });
    }

    template <class Step>
    TELAR_LOOP static void pieces(const Cuboid& box, int, Step step) {
        each(box,
             [&](const Int3& cell) { step(cell, [&](const auto& work) { work(0.0, cell); }); });
    }
#else
    static int member() { return 0; }
    static void meet() {}
    static bool anyone(bool own) { return own; }
    /// Returns what the word held.
    template <class T>
    static T raise(T* word, T value) {
        return std::exchange(*word, std::max(*word, value));
    }
    static void mark(unsigned long long* word, unsigned long long bits) { *word |= bits; }
    static unsigned greatest(unsigned own) { return own; }

    /// Calls `step(cell)`.
    template <int Lanes = 1, class Step>
    TELAR_LOOP static void each(const Cuboid box, Step step) {
        for (int z = box.low[2]; z < box.high[2]; ++z) {
            for (int y = box.low[1]; y < box.high[1]; ++y) {
                for (int x = box.low[0]; x < box.high[0]; x += Lanes) {
                    step(Int3{x, y, z});
                }
            }
        }
    }

    /// The same for the first cell of each vector. The last of a row may pass the row's end.
    template <class Step>
    TELAR_PORTABLE static void lanes(const Cuboid& box, const Step& step) {
        each<width<V>>(box, step);
    }

    /// The same in two dimensions, as `step(row, column)`.
    template <class Step>
    TELAR_LOOP static void sheet(int rows, int columns, Step step) {
        for (int row = 0; row < rows; ++row) {
            for (int column = 0; column < columns; column += width<V>) {
                step(row, column);
            }
        }
    }

    /// Calls `step(U{}, cell)`, where U is V or a double, so that no lane leaves the box. Some
    /// cells may come twice.
    template <class Step>
    TELAR_LOOP static void exactly(const Cuboid box, Step step) {
        const int last = box.high[0] - width<V>;
        for (int z = box.low[2]; z < box.high[2]; ++z) {
            for (int y = box.low[1]; y < box.high[1]; ++y) {
                for (int x = box.low[0]; x < box.high[0] && last < box.low[0]; ++x) {
                    step(0.0, Int3{x, y, z});
                }
                for (int x = box.low[0]; x < box.high[0] && last >= box.low[0]; x += width<V>) {
                    step(V{}, Int3{std::min(x, last), y, z});
                }
            }
        }
    }

    /// Cuts a box into pieces that cross no multiple of `side`, and calls `step(cell, walk)` with a
    /// cell of each. `walk(work)` is `exactly` on that piece.
    template <class Step>
    static void pieces(const Cuboid& box, int side, const Step& step) {
        const auto next = [&](int at, int axis) {
            return std::min((at | (side - 1)) + 1, box.high[axis]);
        };
        for (int z = box.low[2]; z < box.high[2]; z = next(z, 2)) {
            for (int y = box.low[1]; y < box.high[1]; y = next(y, 1)) {
                for (int x = box.low[0]; x < box.high[0]; x = next(x, 0)) {
                    step(Int3{x, y, z}, [&](const auto& work) {
                        exactly({{x, y, z}, {next(x, 0), next(y, 1), next(z, 2)}}, work);
                    });
                }
            }
        }
    }
#endif
};

/// Positive numbers order as these do.
TELAR_PORTABLE inline unsigned leading_bits(double value) {
    return static_cast<unsigned>(std::bit_cast<unsigned long long>(value) >> 32);
}

/// A number that is no less than any with these leading bits, unless they are 0.
inline double from_leading_bits(unsigned bits) {
    return bits == 0 ? 0 : std::bit_cast<double>((bits + 1ULL) << 32);
}

} // namespace telar::amr
