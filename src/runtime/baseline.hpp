#pragma once

#include <telar/runtime/runtime.hpp>

namespace telar {

/// The seconds that StarPU alone takes to run `tasks` empty CPU tasks, in `chains` chains, on this
/// runtime's workers. Each updates one tile and reads two. It is the floor of the engine's overhead.
double raw_starpu_seconds(Runtime& runtime, int tasks, int chains);

} // namespace telar
