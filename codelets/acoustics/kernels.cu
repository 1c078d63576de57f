#include <telar/codelets/acoustics/far.hpp>
#include <telar/codelets/acoustics/incident.hpp>
#include <telar/codelets/acoustics/inverse.hpp>

namespace telar::acoustics {
namespace {

template <template <class, int> class... Kernels>
using BySides = GpuBodies<Looped<Kernels<float, 1>>..., Looped<Kernels<float, many_sides>>...,
                          Looped<Kernels<double, 1>>..., Looped<Kernels<double, many_sides>>...>;

const GpuLoops<BuildPanels, Collocate, BuildNear, GatherRows, FindPatterns, BuildInverse,
               ApplyInverse, RightSide>
    plain;
const BySides<ApplyNear, RecomputeNear, Aggregate, Disaggregate> by_sides;

} // namespace
} // namespace telar::acoustics
