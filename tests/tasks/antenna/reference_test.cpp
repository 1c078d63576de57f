// Against nec2c, Mie's series and measurements, with nothing fitted unless it is said.

#include "../../../apps/antenna/scan_file.hpp"
#include "support.hpp"

#include <telar/geometry/box_tree.hpp>
#include <telar/tasks/antenna/fields.hpp>

using namespace telar;
using namespace telar::antenna;
using namespace telar::test;

namespace {

const Box yagi{{-0.18, -0.035, -0.06}, {0.18, 0.035, 0.06}};
const Box panel{{-0.06, -0.07, -0.81}, {0.06, 0.07, 0.81}};

struct Solution {
    Surface surface;
    Fit fit;
};

Solution solve(Runtime& runtime, const Scan& scan, const Box& box) {
    Surface surface = Surface::box(box, scan.wavelength() / 5);
    Fit fit = reconstruct(runtime, surface, {&scan, 1})[0].fits[0];
    return {std::move(surface), std::move(fit)};
}

/// max|F − F_ref|/max|F_ref| in dB, over the directions with at least this x.
double far_error_db(Runtime& runtime, const Solution& solution, const Scan& reference,
                    double least_x = -1) {
    std::vector<Point> directions;
    std::ranges::transform(reference.samples, std::back_inserter(directions),
                           [](const Pose& pose) { return point(pose.position); });
    const std::vector<FieldVector> fields =
        Pattern(runtime, solution.surface, solution.fit.currents)(directions);
    double gap = 0;
    double peak = 0;
    for (std::size_t index = 0; const auto& [at, u, v] : reference.samples) {
        const Phasor* exact = &reference.readings[0][2 * index];
        gap = std::max(gap, at.x < least_x ? 0
                                           : std::norm(component(fields[index], u) - exact[0]) +
                                                 std::norm(component(fields[index], v) - exact[1]));
        peak = std::max(peak, std::norm(exact[0]) + std::norm(exact[1]));
        ++index;
    }
    REQUIRE(gap > 0);
    return decibels(gap / peak);
}

std::vector<Scan> scans_of(const std::filesystem::path& folder, const std::string& name,
                           const app::ScanReading& reading = {}) {
    return app::read_scans(folder / (name + ".csv"), reading).scans;
}

/// The points of a slice whose level is at least so many dB from the slice's peak, with its square.
std::vector<std::pair<Vector3, double>> bright(const Voxels& voxels,
                                               const std::vector<double>& levels, double least_db) {
    std::vector<std::pair<Vector3, double>> points;
    const double peak = std::ranges::max(levels);
    for (std::size_t index = 0; index < levels.size(); ++index) {
        if (2 * decibels(levels[index] / peak) >= least_db) {
            points.emplace_back(vector(voxels[index]), levels[index] * levels[index]);
        }
    }
    return points;
}

} // namespace

TEST_CASE("three wire antennas have nec2c's far field and directivity, by default") {
    const auto folder = reference_data("antenna");
    if (!folder) {
        return;
    }
    Runtime runtime;
    const std::vector<std::tuple<std::string, Box, double>> antennas{
        {"yagi", yagi, 14.40},
        {"helix", {{-0.285, -0.085, -0.085}, {0.33, 0.085, 0.085}}, 13.03},
        {"panel", panel, 14.55}};
    for (const auto& [name, box, directivity] : antennas) {
        INFO(name);
        const Solution solution = solve(runtime, scans_of(*folder, name + "_sphere")[0], box);
        CHECK(solution.fit.residual <= 2e-3);
        CHECK(far_error_db(runtime, solution, scans_of(*folder, name + "_farfield")[0]) <= -55);
        const Pattern pattern(runtime, solution.surface, solution.fit.currents);
        const Figures figures = figures_of(pattern);
        CHECK(std::abs(decibels(figures.directivity) - directivity) < 0.03);
        CHECK((figures.polarisation.sense == Polarisation::Sense::right) == (name == "helix"));
        CHECK((name != "yagi" || std::abs(pattern.radiated_power() / 11.39e-3 - 1) < 2e-3));
    }
}

TEST_CASE("the Yagi's sphere gives its plane, and its plane gives its beam") {
    const auto folder = reference_data("antenna");
    if (!folder) {
        return;
    }
    Runtime runtime;
    const Solution round = solve(runtime, scans_of(*folder, "yagi_sphere")[0], yagi);
    const Scan plane = scans_of(*folder, "yagi_plane")[0];
    CHECK(distance(predict(runtime, round.surface, round.fit.currents, plane), plane.readings[0]) <
          3e-3);
    const Solution flat =
        solve(runtime, scans_of(*folder, "yagi_plane", {.components = {"Ey", "Ez"}})[0], yagi);
    CHECK(far_error_db(runtime, flat, scans_of(*folder, "yagi_farfield")[0],
                       std::cos(40 * std::numbers::pi / 180) - 1e-9) < -50);
}

TEST_CASE("the panel's currents show its dead element and its reversed one") {
    const auto folder = reference_data("antenna");
    if (!folder) {
        return;
    }
    Runtime runtime;
    const auto [surface, fit] = solve(runtime, scans_of(*folder, "panel_sphere")[0], panel);
    const Surface outer = surface.grown();
    for (const auto& [on, currents] :
         {std::pair{&surface, fit.currents},
          {&outer, love_currents(runtime, surface, fit.currents, outer)}}) {
        std::array<Phasor, 10> sums{};
        for (std::size_t facet = 0;
             const auto& [at, electric, magnetic] : bench::emitter_of(*on, currents).dipoles) {
            const double element = std::round(at.z / 0.16 + 4.5);
            if (on->facets[facet++].axis(2).x > 0.9 && std::abs(at.y) < 0.07 &&
                std::abs(at.z - 0.16 * (element - 4.5)) < 0.05) {
                sums.at(static_cast<std::size_t>(std::clamp(element, 0.0, 9.0))) += magnetic[1];
            }
        }
        const Phasor sound = (sums[0] + sums[1] + sums[5] + sums[9]) / 4.0;
        for (std::size_t element = 0; element < sums.size(); ++element) {
            INFO("element ", element + 1);
            const Phasor ratio = sums[element] / sound * (element == 7 ? -1.0 : 1.0);
            CHECK((element == 3 ? decibels(std::norm(ratio)) < -9
                                : decibels(std::norm(ratio)) > -4 &&
                                      std::abs(std::arg(ratio)) < 25 * std::numbers::pi / 180));
        }
    }
}

TEST_CASE("one plane of a measured horn predicts two others, after one complex factor") {
    const auto folder = reference_data("antenna");
    if (!folder) {
        return;
    }
    Runtime runtime;
    for (const auto& [horn, half] : {std::pair{std::string("horn_x"), 0.15}, {"horn_k", 0.07}}) {
        const std::vector<Scan> near = scans_of(*folder, horn + "_plane00");
        const Surface aperture =
            Surface::box({{-half, -half, 0}, {half, half, 0}}, near.back().wavelength() / 5);
        const std::vector<Reconstruction> results =
            reconstruct(runtime, aperture, near, {Kinds::magnetic});
        for (const char* plane : {"_plane09", "_plane19"}) {
            for (std::size_t index = 0; Scan & scan : scans_of(*folder, horn + plane)) {
                // The robot's step was a twentieth of its travel, and was recorded as a nineteenth.
                std::ranges::for_each(scan.samples, [](Pose& pose) {
                    pose.position.z = 0.05 + 0.95 * (pose.position.z - 0.05);
                });
                std::vector<Phasor> found =
                    predict(runtime, aperture, results[index++].fits[0].currents, scan);
                Phasor overlap;
                double size = 0;
                for (std::size_t at = 0; at < found.size(); ++at) {
                    overlap += std::conj(found[at]) * scan.readings[0][at];
                    size += std::norm(found[at]);
                }
                std::ranges::for_each(found, [&](Phasor& value) { value *= overlap / size; });
                CHECK(distance(found, scan.readings[0]) < 0.06);
                CHECK(std::abs(std::abs(overlap / size) - 1) < 0.03);
            }
        }
    }
}

TEST_CASE("images locate Mie's sphere, and outline the cylinder and the block") {
    const auto folder = reference_data("antenna");
    if (!folder) {
        return;
    }
    Runtime runtime;
    const auto slice = [&](const char* name, double side, double cell, double z, double step) {
        const Surface box = Surface::box(cube(side), cell);
        Box region = inner_region(box);
        region.low[2] = region.high[2] = z;
        const Voxels voxels = Voxels::within(region, step);
        return std::pair(voxels, image(runtime, box,
                                       reconstruct(runtime, box, scans_of(*folder, name),
                                                   {.solver = {.residual = 0.02}}),
                                       voxels)
                                     .incoherent);
    };
    const auto [fine, sphere] = slice("mie_sphere_scattered", 0.1, 0.0075, 0, 0.002);
    Vector3 moment{};
    double mass = 0;
    for (const auto& [at, weight] : bright(fine, sphere, -3)) {
        moment = moment + weight * at;
        mass += weight;
    }
    CHECK(length(1 / mass * moment - Vector3{0.012, -0.009, 0}) < 1e-3);

    const auto [voxels, levels] = slice("two_objects_scattered", 4, 4.0 / 17, -0.5, 0.15);
    const auto by_cylinder = [](const auto& voxel) {
        return std::hypot(voxel.first.x + 0.75, voxel.first.y - 0.25) <= 0.5;
    };
    const auto by_block = [](const auto& voxel) {
        return squared_gap({{0.75, -1, -1}, {1.25, 1, 0}},
                           {point(voxel.first), point(voxel.first)}) <= 0.0625;
    };
    const auto outline = bright(voxels, levels, -3);
    CHECK(10 * (std::ranges::count_if(outline, by_cylinder) +
                std::ranges::count_if(outline, by_block)) >=
          9 * outline.size());
    CHECK(std::ranges::any_of(bright(voxels, levels, -1), by_cylinder));
    CHECK(std::ranges::any_of(bright(voxels, levels, -1), by_block));
}
