#include <telar/codelets/blocks/all_pairs_cpu.hpp>
#include <telar/codelets/gravity/prism_forms.hpp>

namespace telar {

using namespace gravity;

template struct AllPairs<PrismPair<vertical_gravity, double>>;
template struct AllPairs<PrismPair<potential_and_vector, double>>;
template struct AllPairs<PrismPair<tensor, double>>;
template struct AllPairs<PrismPair<vector_and_tensor, double>>;
template struct AllPairs<PrismPair<all_fields, double>>;
template struct AllPairs<PrismPair<vertical_gravity, float>>;
template struct AllPairs<PrismPair<potential_and_vector, float>>;
template struct AllPairs<PrismPair<tensor, float>>;
template struct AllPairs<PrismPair<vector_and_tensor, float>>;
template struct AllPairs<PrismPair<all_fields, float>>;

} // namespace telar
