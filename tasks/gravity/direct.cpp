#include <telar/tasks/gravity/direct.hpp>
#include <telar/tasks/gravity/method.hpp>

namespace telar::gravity {

Tiled<double> direct_sum(Runtime& runtime, const Tiled<Point>& stations, const Tiled<Prism>& prisms,
                         const DirectSum& sum) {
    Tiled<double> sums(runtime, 0, 1);
    with_fields(sum.fields, [&]<FieldSet Fields> {
        const auto submit = [&]<class Real>(Real) {
            const PrismPair<Fields, Real> pair{Forms(sum.tolerance), sum.flops};
            return all_pairs_sum(runtime, stations, prisms, pair, sum.split, sum.launch);
        };
        sums = sum.mixed ? submit(float{}) : submit(double{});
    });
    return sums;
}

} // namespace telar::gravity
