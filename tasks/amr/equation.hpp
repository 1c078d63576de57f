#pragma once

// All that a program with an equation of its own includes.

#include <telar/codelets/amr/kernels.hpp>
#include <telar/tasks/amr/simulation.hpp>

namespace telar::amr {

template <class Codelet, class Eq>
auto submitter(const Eq& eq) {
    return [eq](const Launch& launch, const auto&... more) {
        launch.runtime.submit<Codelet>(launch.hints, eq, launch.order, launch.links, launch.read,
                                       more...);
    };
}

template <class Eq>
Model::Convert converter(const Eq& eq,
                         State<Eq, double> (*convert)(const Eq&, const State<Eq, double>&)) {
    return [=](const double* from, double* to) {
        const auto state = fieldwise<fields_of<Eq>>([&](int field) { return from[field]; });
        std::ranges::copy(convert(eq, state), to);
    };
}

/// Compiles an equation's kernels.
template <class Eq>
Model model_of(const Eq& eq) {
    static_assert(Eq::dimensions >= 1 && Eq::dimensions <= 3 && fields_of<Eq> <= most_fields,
                  "an equation has 1 to 3 dimensions, and at most 24 fields");
    static_assert(!OnSphere<Eq> || (Eq::dimensions == 2 && !InFluxForm<Eq>),
                  "an equation on the sphere has 2 dimensions, and gives its right-hand side");
    using Own = Codelets<Eq>;
    Model model;
    model.dimensions = Eq::dimensions;
    model.factors = factors_of<Eq>;
    model.names = model.primitive_names = {Eq::names.begin(), Eq::names.end()};
    if constexpr (HasPrimitives<Eq>) {
        model.primitive_names = {Eq::primitive_names.begin(), Eq::primitive_names.end()};
    }
    model.primitive = converter(eq, primitive<Eq, double>);
    model.conserved = converter(eq, conserved<Eq, double>);
    if constexpr (requires { eq.odd(0, 0); }) {
        auto& odd = model.odd.emplace();
        for (int bit = 0; bit < Eq::dimensions * fields_of<Eq>; ++bit) {
            const int axis = bit / fields_of<Eq>;
            odd[axis] |= (eq.odd(axis, bit % fields_of<Eq>) ? 1U : 0U) << bit % fields_of<Eq>;
        }
    }
    model.flux_form = InFluxForm<Eq>;
    model.sphere = OnSphere<Eq>;
    model.linear = Linear<Eq> && !InFluxForm<Eq>;
    model.mixed = HasMixedDerivatives<Eq>;
    model.has_bounds = HasBounds<Eq>;
    model.has_boundary = HasBoundary<Eq>;
    model.own_outflow = HasOwnOutflow<Eq>;
    model.has_indicator = HasIndicator<Eq>;
    model.on_gpus = detail::profile<typename Own::Tag>().has_gpu_body;
    model.hancock = submitter<typename Own::template Step<true>>(eq);
    model.stage = submitter<typename Own::template Step<false>>(eq);
    model.tag = submitter<typename Own::Tag>(eq);
    model.digest = submitter<typename Own::Digest>(eq);
    model.synchronise = submitter<typename Own::Synchronise>(eq);
    model.remap = submitter<typename Own::Remap>(eq);
    return model;
}

} // namespace telar::amr
