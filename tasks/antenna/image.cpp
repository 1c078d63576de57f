#include <telar/codelets/antenna/image.hpp>
#include <telar/codelets/blocks/krylov.hpp>
#include <telar/runtime/reduce.hpp>
#include <telar/tasks/antenna/check.hpp>
#include <telar/tasks/antenna/image.hpp>

#include <fmt/core.h>

namespace telar::antenna {
namespace {

/// An image shows 40 dB at most.
constexpr double tolerance = 1e-3;

/// The voxels times illuminations of one product, which bounds its memory.
constexpr std::size_t most_values = 1 << 22;

/// Some illuminations of one frequency.
struct Exposure {
    std::vector<Currents> currents;
    std::vector<PlaneWave> waves;
};

std::vector<Exposure> exposures_of(const Surface& box, std::span<const Reconstruction> scans,
                                   std::span<const std::vector<PlaneWave>> waves) {
    std::vector<Exposure> all;
    for (std::size_t scan = 0; scan < scans.size(); ++scan) {
        const std::vector<Fit>& fits = scans[scan].fits;
        if (!waves.empty() && (waves.size() != scans.size() || waves[scan].size() != fits.size())) {
            throw InputError(
                "a coherent image needs an incident wave for each scan and illumination");
        }
        for (std::size_t side = 0; side < fits.size(); ++side) {
            check_currents(box, fits[side].currents);
            Exposure& exposure = side % krylov::most_columns == 0 ? all.emplace_back() : all.back();
            exposure.currents.push_back(fits[side].currents);
            exposure.waves.push_back(waves.empty() ? PlaneWave{} : waves[scan][side]);
        }
    }
    return all;
}

Link link_to(const Crew& crew, const Surface& box, double frequency, std::span<const Pose> voxels,
             std::size_t sides) {
    return {crew,
            box,
            frequency,
            both_kinds,
            Ports::ideal(voxels, std::span(both_kinds).first(1), all_axes),
            sides};
}

/// Submits one exposure's sums, and adds them to `sums`.
template <class T>
void expose(Runtime& runtime, const Grain& grain, const Link& link, const Plan& plan,
            const std::vector<Phasor>& x, const Exposure& exposure, const Replicated<Point>& voxels,
            const Tile<double>& sums) {
    const double scale = normaliser(x);
    const auto matrix = make_operator<T>(runtime, grain, link, plan);
    const Vectors<T> fields = matrix->readings();
    matrix->forward(filled(matrix->unknowns(), x, scale), fields);
    const Replicated<Lighting> sides(runtime, link.sides, 1);
    sides.generate([&](std::size_t side) {
        const auto& [arrival, polarisation] = exposure.waves[side];
        return Lighting{std::bit_cast<Complex<double>>(link.gain / scale),
                        1 / link.wavelength * arrival, polarisation};
    });
    for (std::size_t index = 0; const auto& tile : fields) {
        const std::size_t first = fields.range(index++).begin / 3;
        const Tile<double> part(runtime, tile.rows() / 3, 3, tile.owner());
        runtime.submit<Looped<Expose<T>>>(grain.hints(), part, tile, voxels.beside(tile),
                                          sides.beside(tile), first);
        runtime.submit<AddRows>(grain.hints(), sums, part, first);
    }
}

/// The three sums of Expose for some voxels.
std::vector<double> develop(Runtime& runtime, const Grain& grain, const Surface& box,
                            const std::vector<Exposure>& exposures, std::span<const Point> points) {
    std::vector<Pose> poses(points.size());
    std::ranges::transform(points, poses.begin(), [](const Point& at) { return Pose{vector(at)}; });
    const Replicated<Point> voxels(runtime, points);
    std::vector<Tile<double>> sums;
    for (int rank = 0; rank < runtime.ranks(); ++rank) {
        runtime.submit<Zero>(grain.hints(), sums.emplace_back(runtime, points.size(), 3, rank));
    }
    double bytes = 0;
    for (std::size_t index = 0; const Exposure& exposure : exposures) {
        const Grain own = grain.for_job(index++, exposures.size());
        const Link link = link_to(Crew(runtime), box, exposure.currents[0].frequency, poses,
                                  exposure.currents.size());
        const Plan plan =
            make_plan(Crew(runtime), own, link, {.tolerance = tolerance, .failed = {"stored"}});
        // Tasks that are ready may all take their memory at once.
        if (bytes += plan.cost.bytes;
            bytes > std::min(memory_for(grain), 1e9 * static_cast<double>(grain.ranks))) {
            runtime.wait();
            bytes = plan.cost.bytes;
        }
        (plan.single ? expose<float> : expose<double>)(runtime, own, link, plan,
                                                       unknowns_of(box, exposure.currents),
                                                       exposure, voxels, sums[own.first_rank]);
    }
    const auto total = reduce(runtime, sums, grain.hints()).read();
    return {total.begin(), total.end()};
}

} // namespace

Voxels Voxels::within(const Box& region, double step) {
    Voxels voxels{{}, step};
    double size = 1;
    for (int axis = 0; axis < 3; ++axis) {
        const double half = std::floor(region.side(axis) / (2 * step) + 1e-9);
        size *= 2 * half + 1;
        if (!(step > 0) || !std::isfinite(step) || !(half >= 0) || size > limit) {
            throw InputError(fmt::format("an image needs a region that is not empty, and a step "
                                         "above zero that cuts it into at most {} voxels",
                                         limit));
        }
        voxels.centre[axis] = region.centre(axis);
        voxels.shape[axis] = 2 * static_cast<std::size_t>(half) + 1;
    }
    return voxels;
}

Point Voxels::operator[](std::size_t index) const {
    Point at = centre;
    for (int axis = 0; axis < 3; index /= shape[axis++]) {
        at[axis] += step * (static_cast<double>(index % shape[axis]) -
                            static_cast<double>(shape[axis] - 1) / 2);
    }
    return at;
}

Box inner_region(const Surface& box) {
    const Vector3 margin = (1 - 1e-6) * box.side * Vector3{1, 1, 1};
    return {point(vector(box.bounds.low) + margin), point(vector(box.bounds.high) - margin)};
}

Image image(Runtime& runtime, const Surface& box, std::span<const Reconstruction> scans,
            const Voxels& voxels, std::span<const std::vector<PlaneWave>> waves) {
    const Box inner = inner_region(box);
    if (!box.closed || std::ranges::any_of(box.facets, [&](const Pose& facet) {
            return inner.contains(point(facet.position));
        })) {
        throw InputError("an image needs currents on a closed box");
    }
    const std::vector<Exposure> exposures = exposures_of(box, scans, waves);
    double count = 0;
    std::size_t sides = 1;
    for (const Exposure& exposure : exposures) {
        count += static_cast<double>(exposure.currents.size());
        sides = std::max(sides, exposure.currents.size());
    }
    const Grain grain(runtime);
    Image result{std::vector<double>(voxels.size()),
                 std::vector<double>(waves.empty() ? 0 : voxels.size())};
    for (std::size_t next = 0; next < voxels.size() && count > 0;) {
        std::vector<std::size_t> indices;
        std::vector<Point> points;
        for (; next < voxels.size() && points.size() * sides < most_values; ++next) {
            if (const Point at = voxels[next]; inner.contains(at)) {
                indices.push_back(next);
                points.push_back(at);
            }
        }
        const std::vector<double> sums = points.empty()
                                             ? std::vector<double>()
                                             : develop(runtime, grain, box, exposures, points);
        for (std::size_t at = 0; const std::size_t index : indices) {
            result.incoherent[index] = std::sqrt(sums[at] / (3 * count));
            if (!waves.empty()) {
                result.coherent[index] = std::hypot(sums[at + 1], sums[at + 2]) / count;
            }
            at += 3;
        }
    }
    return result;
}

double image_flops(const Surface& box, std::span<const Scan> scans, const Voxels& voxels) {
    double sides = 0;
    std::ranges::for_each(
        scans, [&](const Scan& scan) { sides += static_cast<double>(scan.readings.size()); });
    // The multipole method takes over where a voxel would meet more than about 2,000 facets.
    return 30 * sides * static_cast<double>(voxels.size()) *
           std::min(2000.0, static_cast<double>(box.facets.size()));
}

} // namespace telar::antenna
