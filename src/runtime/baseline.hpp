#pragma once

#include <telar/runtime/runtime.hpp>

namespace telar {

/// The seconds that StarPU alone takes to run `tasks` tiny CPU tasks, in `chains` chains, on this
/// runtime's workers. Each adds two numbers to a third. It is the floor of the engine's overhead.
double raw_starpu_seconds(Runtime& runtime, int tasks, int chains);

} // namespace telar
