#pragma once

#include <telar/codelets/gravity/fields.hpp>
#include <telar/codelets/gravity/prism.hpp>
#include <telar/tasks/blocks/grain.hpp>
#include <telar/tasks/gravity/stations.hpp>

namespace telar::gravity {

inline constexpr std::size_t prism_limit = 2'000'000'000;

struct Request {
    std::span<const Prism> prisms;
    std::span<const Point> stations;
    FieldSet fields;
    double tolerance;
    Box extent; ///< Of the prisms.
};

/// A way round the direct sum, made ready for one request.
class Method {
public:
    virtual ~Method() = default;

    /// A row of `Sums` for each sorted station, as `direct_sum` would give them. Collective.
    virtual std::vector<double> sum(Runtime& runtime, const Grain& grain, const Stations& stations,
                                    double tolerance) const = 0;

    double flops = 0;      ///< Of its tasks.
    double host_flops = 0; ///< Of its set-up, which each rank does on its cores.
    double bytes = 0;
    bool exact = true; ///< The tolerance does not lessen its error.
};

/// Multipole expansions of clusters of prisms.
std::unique_ptr<Method> tree_method(const Request& request);

/// The corner formula, once for each vertex at which densities do not cancel. Null where
/// rounding would spoil it.
std::unique_ptr<Method> vertex_method(const Request& request, bool despite_rounding);
/// About the flops of making and running that method, at little cost.
double vertex_forecast(const Request& request);

/// Convolution of layers. Null unless the prisms are the cells of one lattice east and north, and
/// the stations lie on a few level grids of its spacing.
std::unique_ptr<Method> fft_method(const Request& request);

/// Calls `action.template operator()<Fields>()` for the kernel of a set that `kernel_fields` gave.
template <class Action>
void with_fields(FieldSet fields, Action action) {
    constexpr std::array sets{vertical_gravity, potential_and_vector, tensor, vector_and_tensor,
                              all_fields};
    if (std::ranges::count(sets, fields.bits, &FieldSet::bits) == 0) {
        throw InputError("no kernel computes that set of fields");
    }
    unroll<sets.size()>([&](auto index) {
        if (fields.bits == sets[index].bits) {
            action.template operator()<sets[decltype(index)::value]>();
        }
    });
}

} // namespace telar::gravity
