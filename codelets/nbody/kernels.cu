#include <telar/codelets/nbody/hermite.hpp>
#include <telar/codelets/nbody/leapfrog.hpp>

namespace telar::nbody {

const GpuBodies<Advance, CopyBodies, CountFailed, CountStrong, Looped<Hermite>> step_bodies;

} // namespace telar::nbody
