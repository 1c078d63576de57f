#include "gravity/textbook.hpp"
#include "peak.hpp"

#include <telar/codelets/blocks/all_pairs.cuh>

namespace telar::bench {

const GpuBodies<AllPairs<PeakPair>, AllPairs<TextbookPair>> bodies;

} // namespace telar::bench
