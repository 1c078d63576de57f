#pragma once

#include "common/command.hpp"

namespace telar::app {

std::unique_ptr<Command> gravity_forward();
std::unique_ptr<Command> gravity_terrain();
std::unique_ptr<Command> gravity_invert();
std::unique_ptr<Command> acoustics_refine();
std::unique_ptr<Command> acoustics_solve();
std::unique_ptr<Command> acoustics_field();
std::unique_ptr<Command> antenna_reconstruct();
std::unique_ptr<Command> antenna_image();
std::unique_ptr<Command> nbody_forces();
std::unique_ptr<Command> nbody_run();
std::unique_ptr<Command> nbody_convert();
/// `name` is poly, exp, cos or sin.
std::unique_ptr<Command> matrix_function(const std::string& name);
std::unique_ptr<Command> terrain_fit();
std::unique_ptr<Command> terrain_evaluate();
std::unique_ptr<Command> climate_search();
std::unique_ptr<Command> climate_map();
std::unique_ptr<Command> river_slope();
std::unique_ptr<Command> river_drainage();
std::unique_ptr<Command> river_route();
std::unique_ptr<Command> river_channel();
std::unique_ptr<Command> amr_run();
std::unique_ptr<Command> demo();
std::unique_ptr<Command> info();
std::unique_ptr<Command> benchmark();

} // namespace telar::app
