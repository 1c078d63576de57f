#include <telar/codelets/amr/parcels.hpp>

namespace telar::amr {
namespace {

const GpuBodies<Looped<Wrap>, Looped<Unwrap>, Looped<Claim>, Looped<Collect>> bodies;

} // namespace
} // namespace telar::amr
