#include <telar/codelets/blocks/all_pairs.cuh>
#include <telar/codelets/gravity/layers.hpp>
#include <telar/codelets/gravity/vertex.hpp>

namespace telar::gravity {
namespace {

template <FieldSet... Sets>
using VertexBodies = GpuBodies<AllPairs<VertexPair<Sets>>...>;

const VertexBodies<vertical_gravity, potential_and_vector, tensor, vector_and_tensor, all_fields>
    vertex_bodies;
const GpuBodies<Looped<layers::Convolve>, Looped<layers::Restore>> layer_bodies;

} // namespace
} // namespace telar::gravity
