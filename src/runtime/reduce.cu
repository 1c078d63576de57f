#include <telar/runtime/reduce.hpp>

namespace telar {

const GpuBodies<Zero, AddRows> reduce_bodies;

} // namespace telar
