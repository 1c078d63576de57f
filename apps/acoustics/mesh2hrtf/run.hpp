#pragma once

#include "../solver_options.hpp"

namespace telar::app::mesh2hrtf {

/// Whether the path is a folder or an .inp file, and so no mesh.
bool is_project(const Path& path);

/// Solves the steps of a project, of one source's folder or of one NC.inp that have no output yet.
void run(const Common& common, const Path& path, const SolverOptions& solver);

} // namespace telar::app::mesh2hrtf
