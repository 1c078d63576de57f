#include <telar/codelets/blocks/all_pairs_cpu.hpp>
#include <telar/codelets/gravity/vertex.hpp>

namespace telar {

using namespace gravity;

template struct AllPairs<VertexPair<vertical_gravity>>;
template struct AllPairs<VertexPair<potential_and_vector>>;
template struct AllPairs<VertexPair<tensor>>;
template struct AllPairs<VertexPair<vector_and_tensor>>;
template struct AllPairs<VertexPair<all_fields>>;

} // namespace telar
