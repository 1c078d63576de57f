#pragma once

#include <telar/tasks/antenna/reconstruct.hpp>

namespace telar::antenna {

/// Points of a regular grid; x runs fastest.
struct Voxels {
    Point centre{};
    double step = 0;
    std::array<std::size_t, 3> shape{};

    /// An odd number along each axis, about the region's centre. Throws InputError past the limit.
    static Voxels within(const Box& region, double step);
    static constexpr std::size_t limit = 200'000'000;

    std::size_t size() const { return shape[0] * shape[1] * shape[2]; }
    Point operator[](std::size_t index) const;
};

/// E = polarisation · e^{+jk arrival·r}.
struct PlaneWave {
    Vector3 arrival; ///< The unit vector towards its source.
    Vector3 polarisation;
};

struct Image {
    /// For each voxel, the root mean square of E's parts over all illuminations, in V/m.
    std::vector<double> incoherent;
    /// The size of the mean of E·conj(E_incident); empty without the incident waves.
    std::vector<double> coherent;
};

/// Where the currents on a closed box give an image: one facet's side within it.
Box inner_region(const Surface& box);

/// The field inside a box of the currents that were fitted on it. Voxels outside the inner region
/// are zero. `waves` has, for each scan, the wave of each illumination; or it is empty.
/// Throws InputError for bad input. Collective.
Image image(Runtime& runtime, const Surface& box, std::span<const Reconstruction> scans,
            const Voxels& voxels, std::span<const std::vector<PlaneWave>> waves = {});

/// About the flops of that.
double image_flops(const Surface& box, std::span<const Scan> scans, const Voxels& voxels);

} // namespace telar::antenna
