#include <telar/codelets/amr/equations/wave.hpp>
#include <telar/codelets/amr/kernels.hpp>

namespace telar::amr {
namespace {

const GpuEquations<Wave<1>, Wave<2>, Wave<3>, SphereWave> bodies;

} // namespace
} // namespace telar::amr
