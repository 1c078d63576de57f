#include <telar/codelets/amr/equations/euler.hpp>
#include <telar/codelets/amr/kernels.hpp>

namespace telar::amr {
namespace {

const GpuEquations<Euler<1>, Euler<2>, Euler<3>> bodies;

} // namespace
} // namespace telar::amr
