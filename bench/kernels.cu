#include "climate/all_records.hpp"
#include "gravity/textbook.hpp"
#include "peak.hpp"
#include "terrain/all_sums.hpp"

#include <telar/codelets/blocks/all_pairs.cuh>

namespace telar::bench {

const GpuBodies<AllPairs<PeakPair>, AllPairs<TextbookPair>, AllSums, AllRecords> bodies;

} // namespace telar::bench
