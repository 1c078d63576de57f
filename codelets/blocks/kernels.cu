#include <telar/codelets/blocks/krylov.hpp>
#include <telar/codelets/blocks/waves/convolve.hpp>
#include <telar/codelets/blocks/waves/resample.hpp>
#include <telar/codelets/blocks/waves/translate.hpp>

namespace telar {
namespace {

const GpuLoops<krylov::Fill, krylov::Dots, krylov::Combine, krylov::Normalise, krylov::Blend,
               krylov::Total>
    krylov_loops;
const GpuBodies<Looped<krylov::Total<krylov::Scalar>>, Looped<krylov::Total<simd::Complex<float>>>>
    krylov_bodies;
const GpuLoops<waves::Clear, waves::BuildTranslators, waves::Translate, waves::Interpolate,
               waves::Anterpolate, waves::TransformTranslators, waves::Convolve,
               waves::CollectWaves>
    wave_loops;

} // namespace
} // namespace telar
