#include <telar/codelets/matrix/squaring.hpp>

namespace telar::matrix {
namespace {

const GpuBodies<ReleaseOnes<double>, ReleaseOnes<dense::Complex>, CrossTerms<double>,
                CrossTerms<dense::Complex>>
    bodies;

} // namespace
} // namespace telar::matrix
