#include <telar/codelets/antenna/image.hpp>
#include <telar/codelets/antenna/pairs.hpp>

namespace telar::antenna {
namespace {

const GpuLoops<Drive, Read, ClearFields, AddPairs, FillMatrix, ApplyMatrix, Expose> loops;

} // namespace
} // namespace telar::antenna
