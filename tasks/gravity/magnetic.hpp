#pragma once

#include <telar/tasks/gravity/forward.hpp>

namespace telar::gravity {

/// The anomalous field east, north and up, and along the inducing field; all in nT.
enum class MagneticField { b_e, b_n, b_u, tmi };

inline constexpr std::array<std::string_view, 4> magnetic_names{"b_e", "b_n", "b_u", "tmi"};

/// The fields of these names, where "magnetic" stands for all. It is empty if none is magnetic, and
/// throws InputError if only some are.
std::vector<MagneticField> parse_magnetic_fields(const std::vector<std::string>& names);

/// A vector by its strength, and in degrees its inclination, positive down, and its declination,
/// east of north.
struct Polar {
    double strength = 0, inclination = 90, declination = 0;

    /// The unit vector: east, north and up.
    Point direction() const;
    /// Throws InputError, which names it `what`, if it is out of range.
    void check(std::string_view what) const;
};

/// A box of constant magnetisation, which does not demagnetise itself.
struct Magnet {
    Box box;
    double susceptibility = 0; ///< SI.
    Point remanence{};         ///< In A/m: east, north and up.
};

/// The magnetisation in A/m that a field in nT induces in a unit susceptibility.
Point induced_by(const Polar& field);

/// The field in nT along a direction, of a unit density that stands for this magnetisation.
Component magnetic_component(const Point& along, const Point& magnetisation);
/// The direction of a field.
Point direction_of(MagneticField field, const Polar& inducing);

struct MagneticOptions {
    Polar inducing; ///< In nT.
    std::vector<MagneticField> fields{MagneticField::tmi};
    double tolerance = 1e-9;
    tuning::Settings knobs{};
    std::optional<Polar> anomaly{}; ///< The direction of `tmi`, if not that of the inducing field.
};

/// The magnetic field of prisms, by Poisson's relation to their gravity gradients. Inside them it
/// is B, which includes μ₀M. It is used as a ForwardPlan is, but needs the magnets no longer.
class MagneticPlan {
public:
    MagneticPlan(std::span<const Magnet> magnets, std::span<const Point> stations,
                 MagneticOptions options);

    double flops() const;
    std::size_t memory_bytes() const;
    ForwardResult run(Runtime& runtime) const;

private:
    /// Densities for the magnetisation along one direction. One does if all are parallel.
    struct Part {
        Point direction;
        std::vector<Prism> prisms;
        std::optional<ForwardPlan> plan{}; ///< At the tolerance that was asked for.
    };

    ForwardPlan plan(const Part& part, double tolerance) const;
    /// With a column for each MagneticField, and in `bounds` the sizes of their errors.
    ForwardResult combine(Runtime& runtime, double tolerance, std::array<double, 4>& bounds) const;

    std::span<const Point> stations_;
    MagneticOptions options_;
    std::vector<std::shared_ptr<const Part>> parts_;
    Box extent_;
    double flops_ = 0;
    std::size_t bytes_ = 0;
};

} // namespace telar::gravity
