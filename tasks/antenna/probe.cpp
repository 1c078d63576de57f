#include <telar/tasks/antenna/probe.hpp>
#include <telar/tasks/antenna/reconstruct.hpp>

namespace telar::antenna {
namespace {

ProbeFit fit_on_square(Runtime& runtime, const Scan& pattern, int count) {
    constexpr double pitch =
        0.25; // a round binary number, so that the turned probe shares its sites
    const double half = count * pitch * pattern.wavelength() / 2;
    const Surface square =
        Surface::box({{-half, -half, 0}, {half, half, 0}}, pitch * pattern.wavelength());
    const Fit fit =
        reconstruct(runtime, square, {&pattern, 1},
                    {.solver = {.residual = 1e-3, .stagnation = false, .most_iterations = 300}})[0]
            .fits[0];
    ProbeFit result{{}, fit.residual};
    for (std::size_t facet = 0; const auto& [ju, jv, mu, mv] : fit.currents.densities) {
        const Vector3 at = 2 / (pitch * pattern.wavelength()) * square.facets[facet++].position;
        result.probe.dipoles.push_back({pitch / 2 * Vector3{std::round(at.x), std::round(at.y), 0},
                                        {impedance * ju, impedance * jv, 0},
                                        {mu, mv, 0}});
    }
    return result;
}

} // namespace

ProbeFit fit_probe(Runtime& runtime, const Scan& pattern) {
    check_scan(pattern);
    if (!pattern.far || pattern.readings.size() != 1) {
        throw InputError("a probe is given by one far-field pattern");
    }
    std::vector<ProbeFit> fits;
    while (fits.size() < 12 && (fits.empty() || fits.back().residual > 3e-3)) {
        fits.push_back(fit_on_square(runtime, pattern, static_cast<int>(fits.size()) + 1));
    }
    const double enough =
        std::max(3e-3, 1.2 * std::ranges::min(fits, {}, &ProbeFit::residual).residual);
    ProbeFit best =
        *std::ranges::find_if(fits, [&](const ProbeFit& fit) { return fit.residual <= enough; });
    // On its axis the pattern is p ∓ ẑ × m.
    Phasor along_x;
    Phasor along_y;
    Phasor behind;
    for (const auto& [offset, electric, magnetic] : best.probe.dipoles) {
        along_x += electric[0] + magnetic[1];
        along_y += electric[1] - magnetic[0];
        behind += electric[0] - magnetic[1];
    }
    if (std::abs(along_x) <= std::max(std::abs(along_y), std::abs(behind)) / 2) {
        throw InputError("the probe's pattern must have its beam along +z, polarised along x");
    }
    for (auto& [offset, electric, magnetic] : best.probe.dipoles) {
        unroll<3>([&, &electric = electric, &magnetic = magnetic](int axis) {
            electric[axis] /= along_x;
            magnetic[axis] /= along_x;
        });
    }
    return best;
}

} // namespace telar::antenna
