#include <telar/codelets/climate/search.hpp>

namespace telar::climate {
namespace {

const GpuLoops<MapDirectly> maps;
const GpuBodies<Looped<SearchDirectly>> searches;

} // namespace
} // namespace telar::climate
