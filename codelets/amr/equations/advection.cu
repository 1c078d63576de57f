#include <telar/codelets/amr/equations/advection.hpp>
#include <telar/codelets/amr/kernels.hpp>

namespace telar::amr {
namespace {

const GpuEquations<Advection<1>, Advection<2>, Advection<3>, Swirl, PointSwirl> bodies;

} // namespace
} // namespace telar::amr
