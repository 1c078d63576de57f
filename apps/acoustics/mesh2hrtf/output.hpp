#pragma once

#include "model.hpp"

namespace telar::app::mesh2hrtf {

// These are about the files in be.out/be.STEP, beside NC.inp. Steps count from 1.

/// Whether all are there, with all their rows.
bool has_output(const Excitation& excitation, std::size_t step);

void remove_output(const Excitation& excitation, std::size_t step);

void write_boundary(const Excitation& excitation, std::size_t step,
                    const acoustics::Solution& solution);

void write_evaluation_grid(const Excitation& excitation, std::size_t step,
                           const acoustics::Solution& solution, const Readings& readings);

} // namespace telar::app::mesh2hrtf
