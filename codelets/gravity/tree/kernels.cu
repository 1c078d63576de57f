#include <telar/codelets/gravity/tree/moments.hpp>
#include <telar/codelets/gravity/tree/products.hpp>
#include <telar/codelets/gravity/tree/walk.hpp>

namespace telar::gravity::tree {
namespace {

static_assert(Means<double>::bytes(harmonics::top_order) <= Squad::most_bytes);

template <FieldSet... Sets>
using Walks = GpuBodies<Looped<Walk<Sets>>...>;
template <FieldSet Fields>
using Products =
    GpuBodies<Looped<Assemble<Fields>>, Looped<Multiply<Fields>>, Looped<Transpose<Fields>>>;

const GpuBodies<Looped<Expand>, Looped<Contract>, Looped<Judge>> passes;
const Walks<vertical_gravity, potential_and_vector, tensor, vector_and_tensor, all_fields> walks;
const Products<vertical_gravity> vertical_products;
const Products<tensor> tensor_products;

} // namespace
} // namespace telar::gravity::tree
