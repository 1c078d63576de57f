#include <telar/codelets/river/fill.hpp>
#include <telar/codelets/river/flats.hpp>
#include <telar/codelets/river/trace.hpp>

namespace telar::river {
namespace {

const GpuLoops<Angles, FillPatch, RaisePatch, MarkPatch> on_heights;

template <class... Kernels>
using Loops = GpuBodies<Looped<Kernels>...>;

const Loops<FillSeam, CrossSeam, DirectPatch, EndAtGaps, GatherPatch, GatherSeam, AddInflow,
            TracePatch, TraceSeam, AddBeyond, Stitch<Pass>, Stitch<Distances>, Stitch<Link>,
            Stitch<SlopeSummary>, Stitch<FillSummary>, Stitch<Gathered>>
    others;

} // namespace
} // namespace telar::river
