#include <telar/codelets/amr/equations/burgers.hpp>
#include <telar/codelets/amr/kernels.hpp>

namespace telar::amr {
namespace {

const GpuEquations<Burgers<1>, Burgers<2>, Burgers<3>, Burgers<3, 8>> bodies;

} // namespace
} // namespace telar::amr
