#pragma once

// The codelets of one equation.

#include <telar/codelets/amr/flux_form.hpp>
#include <telar/codelets/amr/rhs_form.hpp>
#include <telar/codelets/amr/tag.hpp>

namespace telar::amr {

template <class Eq>
struct Codelets {
    template <bool Hancock>
    using Step = Banded<std::conditional_t<InFluxForm<Eq>, FluxStep<Hancock>, PointStep>, Eq, Stage,
                        InOut<double>, InOut<double>, InOut<double>, InOut<Note>>;
    using Tag = Banded<amr::Tag, Eq, Tagging, Out<Tags>>;
    using Digest = Banded<amr::Digest, Eq, InOut<double>>;
    using Synchronise =
        Banded<amr::Synchronise, Eq, bool, Verdict, InOut<double>, In<double>, InOut<Note>>;
    using Remap = Banded<amr::Remap, Eq, Verdict, InOut<double>, InOut<Note>>;
};

#ifdef __CUDACC__
/// One such object in a .cu file lets these equations run on GPUs.
template <class... Eq>
using GpuEquations =
    GpuBodies<typename Codelets<Eq>::template Step<true>...,
              typename Codelets<Eq>::template Step<false>..., typename Codelets<Eq>::Tag...,
              typename Codelets<Eq>::Digest..., typename Codelets<Eq>::Synchronise...,
              typename Codelets<Eq>::Remap...>;
#endif

} // namespace telar::amr
