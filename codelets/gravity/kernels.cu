#include <telar/codelets/blocks/all_pairs.cuh>
#include <telar/codelets/gravity/prism_forms.hpp>

namespace telar::gravity {

template <FieldSet... Sets>
using PrismBodies =
    GpuBodies<AllPairs<PrismPair<Sets, double>>..., AllPairs<PrismPair<Sets, float>>...>;

const PrismBodies<vertical_gravity, potential_and_vector, tensor, vector_and_tensor, all_fields>
    prism_bodies;

} // namespace telar::gravity
