#pragma once

#include <telar/geometry/box.hpp>
#include <telar/geometry/lists.hpp>

namespace telar::gravity {

/// The matrix R of the measure mᵀRm = ∫ w²(m² + L²|∇m|²) dV, over boxes that do not overlap. The
/// gradient is taken between those that share a part of a face.
class Roughness {
public:
    Roughness(const Crew& crew, std::span<const Box> cells, double length);

    /// Sets w, which must be positive.
    void weigh(std::span<const double> weights);

    double diagonal(std::size_t cell) const { return diagonal_[cell]; }
    void multiply(std::span<const double> model, std::span<double> product) const;

private:
    struct Face {
        std::uint32_t other;
        float conductance; ///< L² times its area, over the distance between the centres.
    };

    Crew crew_;
    std::span<const Box> cells_;
    Lists<Face> faces_;
    Buffer<float> weighted_; ///< For each face.
    std::vector<double> diagonal_;
};

/// For each cell, the height of the station that is nearest on the map; of several, the highest.
std::vector<double> survey_heights(const Crew& crew, std::span<const Box> cells,
                                   std::span<const Point> stations);

/// (depth + z₀)^−exponent for each cell, where the depth is from that height, and z₀ is half the
/// thinnest cell. The largest is 1.
std::vector<double> depth_weights(const Crew& crew, std::span<const Box> cells,
                                  std::span<const Point> stations, double exponent);

} // namespace telar::gravity
