#pragma once

// The triangles and the receivers as the kernels see them, in the precision T.

#include <telar/codelets/blocks/loops.hpp>
#include <telar/geometry/cell.hpp>

namespace telar::acoustics {

using simd::Complex;

inline constexpr double pi = std::numbers::pi;

using Corners = std::array<Vector3, 3>;
using Indices = std::array<std::uint32_t, 3>;

/// It takes p + β ∂p/∂n, with β n = −j·slant.
template <class V>
struct Receiver {
    Site<V> at;
    Vector<V> slant;
};

template <class T>
struct Panel {
    Site<T> centre;
    Vector<T> first, second; ///< From the centre to two corners.
    Vector<T> normal;
    T area;
    T closed_within; ///< The squared distance within which integrals take their closed form.
    T fine_within;   ///< And that within which they take seven points, not three.
    std::uint32_t triangle;
    std::uint32_t splits; ///< The seven points serve each of splits² parts.
};

/// What an unknown of 1 puts on a panel.
template <class T>
struct Coupling {
    Complex<T> pressure, gradient;
};

/// A table of couplings has one for each panel, or one for all.
template <class T>
TELAR_PORTABLE const Coupling<T>& coupling_of(In<Coupling<T>> couplings, std::size_t panel) {
    return couplings[couplings.rows == 1 ? 0 : panel];
}

/// The wave, and how well to integrate it.
struct Quadrature {
    double wavenumber = 0;
    double accuracy = 1e-4; ///< Of a row's sum.
};

template <class T>
TELAR_PORTABLE Panel<T> make_panel(const Corners& corners, std::uint32_t triangle,
                                   const Quadrature& quadrature) {
    const Vector3 sum = corners[0] + corners[1] + corners[2];
    const Vector3 centre{sum.x / 3, sum.y / 3, sum.z / 3};
    const Vector3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    const double twice_area = length(normal);
    double radius = 0;
    for (const Vector3& corner : corners) {
        radius = std::max(radius, length(corner - centre));
    }
    // The rules err by 1e-4 φ³ and 3e-6 φ⁶ where the phase runs over φ from the centre to a
    // corner, and spoil a row by 1e-2 (radius/r)⁴ and 1e-2 (radius/r)⁷ if they start at r.
    const double phase = quadrature.wavenumber * radius;
    const double accuracy = quadrature.accuracy;
    const double fine = radius * std::sqrt(std::sqrt(1e-2 / accuracy));
    const bool coarse = 1e-4 * phase * phase * phase < accuracy;
    const double splits =
        std::clamp(std::ceil(phase * std::pow(3e-6 / accuracy, 1.0 / 6)), 1.0, 64.0);
    // Smaller parts serve closer in, which spares the series its large terms.
    const double closed =
        radius * (1 + (std::max(3.0, std::pow(1e-2 / accuracy, 1.0 / 7)) - 1) / splits);
    return {Site<T>::of(centre),
            (corners[0] - centre).as<T>(),
            (corners[1] - centre).as<T>(),
            (1 / twice_area * normal).as<T>(),
            static_cast<T>(twice_area / 2),
            static_cast<T>(closed * closed),
            coarse ? static_cast<T>(fine * fine) : std::numeric_limits<T>::max(),
            triangle,
            static_cast<std::uint32_t>(splits)};
}

/// The mesh, where a kernel needs its corners in full precision.
struct MeshView {
    In<Vector3> vertices;
    In<Indices> triangles;

    TELAR_PORTABLE Corners corners(std::uint32_t triangle) const {
        const Indices& at = triangles[triangle];
        return {vertices[at[0]], vertices[at[1]], vertices[at[2]]};
    }
};

template <class T>
struct BuildPanels {
    static constexpr auto name = "geometry";
    static double cost(Out<Panel<T>> panels, auto...) { return 1000.0 * panels.rows; }

    template <class Loops>
    static void run(Loops& loops, Out<Panel<T>> panels, In<Vector3> vertices, In<Indices> triangles,
                    In<std::uint32_t> order, Quadrature quadrature) {
        loops.each(panels.rows, [=] TELAR_STEP(std::size_t index) {
            panels[index] = make_panel<T>(MeshView{vertices, triangles}.corners(order[index]),
                                          order[index], quadrature);
        });
    }
};

/// |β| on a panel is strength · min(most, `widths` · √area).
struct BurtonMiller {
    /// Beyond this the equation is mostly a hypersingular one, whose rows must sum to almost
    /// nothing and which so magnifies every error of the far field.
    static constexpr double widths = 12;

    double strength = 0;
    double most = 0;
};

template <class T>
TELAR_PORTABLE Receiver<T> collocation_point(const Panel<T>& panel, BurtonMiller beta) {
    const double size = std::min(beta.most, BurtonMiller::widths * std::sqrt(1.0 * panel.area));
    return {panel.centre, static_cast<T>(beta.strength * size) * panel.normal};
}

/// Puts a receiver at the centre of each panel that `places` names.
template <class T>
struct Collocate {
    static constexpr auto name = "collocate";
    static double cost(Out<Receiver<T>> receivers, auto...) { return 100.0 * receivers.rows; }

    template <class Loops>
    static void run(Loops& loops, Out<Receiver<T>> receivers, In<Panel<T>> panels,
                    In<std::uint32_t> places, BurtonMiller beta) {
        loops.each(receivers.rows, [=] TELAR_STEP(std::size_t index) {
            receivers[index] = collocation_point(panels[places[index]], beta);
        });
    }
};

/// Receivers in lanes: lane l holds `receiver(l)`.
template <class V, class Get>
TELAR_PORTABLE Receiver<V> in_lanes(Get receiver) {
    using T = simd::Scalar<V>;
    constexpr int numbers = 9;
    std::array<std::array<T, simd::width<V>>, numbers> lanes;
    for (int lane = 0; lane < simd::width<V>; ++lane) {
        const auto one = std::bit_cast<std::array<T, numbers>>(Receiver<T>(receiver(lane)));
        unroll<numbers>([&](auto number) { lanes[number][lane] = one[number]; });
    }
    return std::bit_cast<Receiver<V>>(lanes);
}

/// Up to `simd::narrow` neighbouring receivers of one leaf, which share their near sources.
struct Strip {
    std::uint32_t first = 0; ///< Among the receivers.
    std::uint32_t row = 0;   ///< In its tile of results.
    std::uint16_t count = 0;
    std::uint16_t level = 0;
    std::uint32_t cell = 0;
    Run near;                ///< Among the runs of sources.
    std::uint64_t entry = 0; ///< Its first column in its tile of the near matrix.

    /// Spare lanes repeat the last receiver.
    template <class V>
    TELAR_PORTABLE Receiver<V> lanes(In<Receiver<simd::Scalar<V>>> receivers, int lane) const {
        return in_lanes<V>([&](int l) { return receivers[first + std::min(lane + l, count - 1)]; });
    }

    /// Calls `put(row, value)` for the lanes that hold a receiver.
    template <class V, class Put>
    TELAR_PORTABLE void for_rows(int lane, const Complex<V>& values, Put put) const {
        const auto re = simd::spread(values.re);
        const auto im = simd::spread(values.im);
        for (int l = 0; l < simd::width<V> && lane + l < count; ++l) {
            put(row + lane + l, Complex<simd::Scalar<V>>{re[l], im[l]});
        }
    }
};

/// Kernels take right-hand sides one at a time if there is one, and else so many at a time.
inline constexpr int many_sides = 4;

} // namespace telar::acoustics
