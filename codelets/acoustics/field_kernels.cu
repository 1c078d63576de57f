#include <telar/codelets/acoustics/columns.hpp>
#include <telar/codelets/acoustics/direct.hpp>

namespace telar::acoustics {
namespace {

template <class T>
using SumOne = SumField<T, 1>;
template <class T>
using SumMany = SumField<T, many_sides>;
template <class T>
using AddComplexColumn = AddColumn<Complex<T>>;

const GpuLoops<BuildDistant, SumOne, SumMany, MultiplyField, JoinColumns, AddComplexColumn> loops;
const GpuBodies<Looped<AddColumn<double>>> bodies;

} // namespace
} // namespace telar::acoustics
