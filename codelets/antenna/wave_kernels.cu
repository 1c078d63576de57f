#include <telar/codelets/antenna/faces.hpp>
#include <telar/codelets/antenna/harmonics.hpp>
#include <telar/codelets/antenna/leaves.hpp>
#include <telar/codelets/antenna/root.hpp>

namespace telar::antenna {
namespace {

const GpuLoops<Aggregate, Disaggregate, Tabulate, Synthesise, Analyse, Unfold, Fold> loops;
const GpuLoops<SendFaces, UnfoldFaces, ReceiveFaces, CollectFaces> face_loops;

} // namespace
} // namespace telar::antenna
