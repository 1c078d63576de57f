#include <telar/codelets/blocks/laplace/descend.hpp>

namespace telar::laplace {

const GpuBodies<Looped<BuildTree>, Looped<Unsort>> tree_bodies;
const GpuLoops<Ascend> ascend_loops;

} // namespace telar::laplace
