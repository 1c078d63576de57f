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
std::unique_ptr<Command> demo();
std::unique_ptr<Command> info();
std::unique_ptr<Command> benchmark();

} // namespace telar::app
