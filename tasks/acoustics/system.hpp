#pragma once

#include <telar/tasks/acoustics/problem.hpp>
#include <telar/tasks/acoustics/radiation.hpp>

namespace telar::acoustics {

/// How a triangle's p and ∂p/∂n follow from its unknown u: u·free + given, in the layout's frame.
struct Boundary {
    Coupling<double> free;
    Coupling<double> given;
};

Boundary boundary_of(const Condition& condition, const Problem& problem, const Layout& layout);

/// The Burton-Miller equation of one frequency, with its rows in the order of the tree's targets.
template <class T>
class System {
public:
    System(Runtime& runtime, const Grain& grain, const Layout& layout, const Plan& plan,
           const Problem& problem, double coupling, bool thesis = false);

    Vectors<T> right_sides(std::span<const Incident> incidents);
    void multiply(const Vectors<T>& x, const Vectors<T>& y);
    void precondition(const Vectors<T>& x, const Vectors<T>& y);

    /// For each column, the root mean square of y less the dense product of x, on a sample of rows.
    std::vector<double> sampled_error(const Vectors<T>& x, const Vectors<T>& y);

private:
    Replicated<Receiver<T>> collocate(const Replicated<std::uint32_t>& places);
    Replicated<Coupling<T>> couplings(Coupling<double> Boundary::* part) const;
    void build_inverse();
    /// Puts x in the order of the sources, on every rank.
    const Replicated<Complex<T>>& spread(const Vectors<T>& x);

    Runtime& runtime_;
    const Grain& grain_;
    const Layout& layout_;
    const Plan& plan_;
    const Problem& problem_;
    const BurtonMiller beta_;
    Panels<T> panels_;
    Buffer<std::uint32_t> place_of_row_; ///< Among the sources.
    Replicated<std::uint32_t> places_;
    Replicated<std::uint32_t> rows_; ///< Of each source.
    Radiation<T> radiation_;
    Densities<T> densities_;
    Vectors<T> driven_; ///< What the prescribed values radiate.
    std::vector<Tile<std::uint32_t>> patterns_;
    std::vector<Tile<T>> inverse_;
};

} // namespace telar::acoustics
