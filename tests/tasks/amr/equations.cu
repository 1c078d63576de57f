#include "equations.hpp"

#include <telar/codelets/amr/kernels.hpp>

namespace telar::test {
namespace {

const amr::GpuEquations<Fading, Atmosphere> bodies;

} // namespace
} // namespace telar::test
