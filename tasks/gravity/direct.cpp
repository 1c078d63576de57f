#include <telar/tasks/gravity/direct.hpp>

namespace telar::gravity {
namespace {

template <FieldSet Fields, FieldSet... Others>
Tiled<double> dispatch(Runtime& runtime, const Tiled<Point>& stations, const Tiled<Prism>& prisms,
                       const DirectSum& sum) {
    const auto submit = [&]<class Real>(Real) {
        const PrismPair<Fields, Real> pair{Forms(sum.tolerance), sum.flops};
        return all_pairs_sum(runtime, stations, prisms, pair, sum.split, sum.launch);
    };
    if (sum.fields.bits == Fields.bits) {
        return sum.mixed ? submit(float{}) : submit(double{});
    }
    if constexpr (sizeof...(Others) > 0) {
        return dispatch<Others...>(runtime, stations, prisms, sum);
    }
    throw InputError("no kernel computes that set of fields");
}

} // namespace

Tiled<double> direct_sum(Runtime& runtime, const Tiled<Point>& stations, const Tiled<Prism>& prisms,
                         const DirectSum& sum) {
    return dispatch<vertical_gravity, potential_and_vector, tensor, vector_and_tensor, all_fields>(
        runtime, stations, prisms, sum);
}

} // namespace telar::gravity
