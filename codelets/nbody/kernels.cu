#include <telar/codelets/nbody/hermite.hpp>
#include <telar/codelets/nbody/leapfrog.hpp>

namespace telar::nbody {

const GpuBodies<Advance, CopyBodies, CountFailed, Looped<Hermite>> step_bodies;

} // namespace telar::nbody
