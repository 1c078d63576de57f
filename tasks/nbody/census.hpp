#pragma once

#include <telar/codelets/nbody/direct.hpp>
#include <telar/runtime/crew.hpp>
#include <telar/tasks/nbody/forces.hpp>

namespace telar::nbody {

/// Throws InputError, which names the value and says what it must be.
void require(bool right, const char* what, double value, const char* must);

/// The law that has this softening, in lengths that are multiplied by `scale`.
Law softened(const Gravity& gravity, double scale);

/// The checked bodies as the kernels want them: those with mass first, in their order, and then
/// the others; or in place of the others, the targets.
class Census {
public:
    Census(const Bodies& bodies, std::span<const Point> targets, const Gravity& gravity,
           const Crew& crew = {});

    /// The index among the bodies of a row that is one.
    std::size_t body(std::size_t row) const { return order_.empty() ? row : order_[row]; }
    const std::vector<std::uint32_t>& order() const { return order_; } ///< Empty if it is theirs.
    double mass_of(std::size_t row) const { return bodies_.masses[body(row)]; }
    Mass operator[](std::size_t row) const;

    /// The targets that lie on a mass.
    std::size_t targets_on_masses(const Crew& crew) const;
    /// Throws InputError, naming both, if a body lies on an unsoftened mass.
    void refuse_coincidence() const;

    std::size_t sources = 0;
    std::size_t rows = 0;
    Range wanted; ///< The rows whose pulls are.
    double mass = 0, heaviest = 0;
    double size = 1;      ///< About half of the bodies lie so near `law.origin`.
    bool planar = false;  ///< Whether every z is the same, and stays so.
    bool moderate = true; ///< Whether single precision spans the lengths and the masses.
    Law law;

private:
    void frame(const Gravity& gravity, const Box& box, double lightest);

    const Bodies& bodies_;
    std::span<const Point> targets_;
    std::vector<std::uint32_t> order_;
};

} // namespace telar::nbody
