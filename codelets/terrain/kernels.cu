#include <telar/codelets/terrain/design.hpp>
#include <telar/codelets/terrain/strips.hpp>

namespace telar::terrain {
namespace {

const GpuBodies<Looped<SumStrip>, Looped<EmitStrip>, FindExtents, Looped<SumPoints>,
                Looped<EmitPoints>, AssembleGram, Looped<DesignPoints>, Looped<ReduceRows>,
                DesignRows>
    bodies;

} // namespace
} // namespace telar::terrain
