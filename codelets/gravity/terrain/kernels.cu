#include <telar/codelets/gravity/terrain/sum.hpp>

namespace telar::gravity::terrain {
namespace {

const GpuLoops<BuildPyramid, WalkPyramid> pyramid_loops;
const GpuBodies<Looped<SumColumns>> column_bodies;

} // namespace
} // namespace telar::gravity::terrain
