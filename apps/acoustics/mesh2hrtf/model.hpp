#pragma once

#include "../../common/body.hpp"
#include "../probe.hpp"
#include "grids.hpp"

#include <unordered_map>

namespace telar::app::mesh2hrtf {

/// The geometry, which a project's sources usually share.
struct Model {
    /// Throws InputError.
    explicit Model(const Input& input);
    Model(const Model&) = delete;
    Model& operator=(const Model&) = delete;

    Grids grids; ///< Without its mesh.
    Body body;
    acoustics::Surface surface;
    LazyLocator locate;
    Probe probe;
    std::unordered_map<std::uint32_t, std::vector<std::size_t>> triangles; ///< Of each element.
    std::uint64_t fingerprint = 0;
};

/// One NC.inp on its geometry.
struct Excitation {
    /// Throws InputError.
    Excitation(Input read, std::shared_ptr<Model> shared);

    acoustics::Problem problem(double frequency) const;
    /// Of all that bears on the output of the step at this frequency.
    std::uint64_t fingerprint(double frequency, double coupling) const;

    Input input;
    std::shared_ptr<Model> model;
    Conditions conditions;

private:
    std::uint64_t conditions_fingerprint_ = 0;
};

} // namespace telar::app::mesh2hrtf
