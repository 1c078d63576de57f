#include <telar/tasks/blocks/quadrature.hpp>
#include <telar/tasks/blocks/waves/basis.hpp>

#include <utility>

namespace telar::waves {
namespace {

constexpr double pi = std::numbers::pi;

} // namespace

Basis Basis::choose(double wavenumber, double side, double overhang, double accuracy, bool single) {
    // The figures are fitted to the errors of whole products. A level may take a third of the
    // error.
    const double digits = -std::log10(accuracy / 3);
    const double octaves = std::log2(wavenumber * side / (2 * pi));
    const double diagonal = wavenumber * std::numbers::sqrt3 * side;
    // The degree's excess over the diagonal, in cube roots of that, buys fewer digits in a smaller
    // cell. Past a limit the series grows so large that rounding takes them back.
    const double excess = (digits - std::min(3.1 + 0.65 * octaves, 3.6)) /
                          std::clamp(0.72 + 0.22 * octaves, 0.45, 1.1);
    Basis basis{wavenumber, side, overhang};
    if (excess <= (single ? 3.5 : 4.2) && octaves >= -2) {
        basis.order = static_cast<int>(
            std::min(1e8, std::ceil(diagonal + std::max(excess, 0.4) * std::cbrt(diagonal))));
        basis.order |= 1; // which takes no more waves
        return basis;
    }
    // Two more points along each axis buy a digit, once the lattice reaches past the sphere. A
    // finer spacing converges faster, and cancels more.
    const auto spacing = [&](int points) {
        return single && points > 8 ? 1.1 : std::max(points > 6 ? 0.9 : 0.8, 0.3 + 0.05 * points);
    };
    basis.order = 2 * static_cast<int>(std::max(3.0, std::ceil(digits + 0.3)));
    while (basis.order * spacing(basis.order) < 2 * wavenumber * side + 3) {
        basis.order += 2;
    }
    basis.spacing = spacing(basis.order);
    const double single_cutoff = basis.order > 8 ? 1e-4 : 1e-5;
    basis.cutoff = single ? single_cutoff : 1e-12;
    return basis;
}

Spectrum Basis::spectrum() const {
    const auto rings = static_cast<std::uint32_t>(on_sphere() ? order / 2 + 1 : order / 2);
    const auto columns = static_cast<std::uint32_t>(
        simd::narrow * divide_up(on_sphere() ? order + 1 : order * order / 2, simd::narrow));
    if (rings * columns % Spectrum::block == 0) {
        return {rings, columns};
    }
    return on_sphere() ? Spectrum{rings + 1, columns} : Spectrum{rings, columns + simd::narrow};
}

std::vector<Basis::Wave> Basis::waves() const {
    const auto [rings, columns] = spectrum();
    std::vector<Wave> all(spectrum().plane());
    for (int ring = 0; ring < static_cast<int>(rings); ++ring) {
        Wave* row = &all[std::size_t{columns} * ring];
        if (!on_sphere()) {
            for (int column = 0; column < order * order / 2; ++column) {
                row[column] = {{node(column % order), node(order / 2 + column / order),
                                node(order / 2 + ring)},
                               1};
            }
            continue;
        }
        const auto [cosine, weight] = gauss_legendre(2 * static_cast<int>(rings), ring);
        const double sine = std::sqrt(1 - cosine * cosine);
        for (std::uint32_t column = 0; column < columns; ++column) {
            const double angle = pi * column / columns;
            row[column] = {wavenumber *
                               Vector3{sine * std::cos(angle), sine * std::sin(angle), cosine},
                           weight * pi / columns};
        }
    }
    return all;
}

} // namespace telar::waves
