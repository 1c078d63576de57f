#include <telar/codelets/river/kinematic.hpp>

namespace telar::river {
namespace {

const GpuBodies<Looped<Route>> bodies;

} // namespace
} // namespace telar::river
