#pragma once

#include <telar/codelets/antenna/dipole.hpp>
#include <telar/codelets/blocks/loops.hpp>

namespace telar::antenna {

/// What turns one right-hand side's fields into an image.
struct Lighting {
    Complex<double> gain; ///< To volts a metre.
    Vector3 turns;        ///< The incident wave's phase rises by so much in a metre.
    Vector3 polarisation;
};

/// For each voxel from `first` on, Σ|E|² and the two parts of Σ E·conj(E_incident) over the sides.
template <class T>
struct Expose {
    static constexpr auto name = "image_accumulate";
    static double cost(Out<double>, In<Complex<T>> fields, auto...) {
        return 100.0 * fields.size();
    }

    template <class Loops>
    static void run(Loops& loops, Out<double> image, In<Complex<T>> fields, In<Point> voxels,
                    In<Lighting> sides, std::size_t first) {
        loops.each(image.rows, [=] TELAR_STEP(std::size_t voxel) {
            double power = 0;
            Complex<double> coherent{0, 0};
            for (std::size_t side = 0; side < sides.rows; ++side) {
                Triple<double> field;
                unroll<3>([&](auto axis) {
                    field[axis] =
                        sides[side].gain * fields(3 * voxel + axis, side).template as<double>();
                    power += field[axis].re * field[axis].re + field[axis].im * field[axis].im;
                });
                const double turns = dot(sides[side].turns, vector(voxels[first + voxel]));
                const auto angle =
                    static_cast<T>(2 * std::numbers::pi * (turns - std::rint(turns)));
                coherent.add(along(sides[side].polarisation, field),
                             {std::cos(angle), -std::sin(angle)});
            }
            image(voxel, 0) = power;
            image(voxel, 1) = coherent.re;
            image(voxel, 2) = coherent.im;
        });
    }
};

} // namespace telar::antenna
