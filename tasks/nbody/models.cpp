#include <telar/geometry/vector.hpp>
#include <telar/tasks/nbody/census.hpp>
#include <telar/tasks/nbody/models.hpp>

#include <random>

namespace telar::nbody {
namespace {

/// The standard fixes the engine's numbers, but not its distributions'.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : engine_(seed) {}

    /// Between 0 and 1, and neither.
    double operator()() { return (static_cast<double>(engine_() >> 12) + 0.5) * 0x1p-52; }
    Vector3 in_cube() { return {2 * (*this)() - 1, 2 * (*this)() - 1, 2 * (*this)() - 1}; }
    Vector3 in_ball() {
        for (;;) {
            if (const Vector3 at = in_cube(); dot(at, at) < 1) {
                return at;
            }
        }
    }
    Vector3 direction() {
        const Vector3 at = in_ball();
        return 1 / length(at) * at;
    }

private:
    std::mt19937_64 engine_;
};

/// `draw(dice)` gives a position and a velocity.
template <class Draw>
Bodies generate(const Model& model, Draw draw) {
    require(model.count >> 31 == 0, "the number of bodies", static_cast<double>(model.count),
            "under 2^31");
    require(model.mass_range >= 1 && model.mass_range <= 1e12, "the range of masses",
            model.mass_range, "from 1 to 1e12");
    Dice dice(model.seed);
    Bodies bodies{std::vector<double>(model.count), std::vector<Point>(model.count),
                  std::vector<Point>(model.count)};
    double mass = 0;
    Vector3 moment{};
    Vector3 momentum{};
    for (std::size_t index = 0; index < model.count; ++index) {
        const auto [at, velocity] = draw(dice);
        const double own = bodies.masses[index] = 1 + (model.mass_range - 1) * dice();
        bodies.positions[index] = point(at);
        bodies.velocities[index] = point(velocity);
        mass += own;
        moment = moment + own * at;
        momentum = momentum + own * velocity;
    }
    for (std::size_t index = 0; index < model.count; ++index) {
        bodies.masses[index] /= mass;
        bodies.positions[index] = point(vector(bodies.positions[index]) - 1 / mass * moment);
        bodies.velocities[index] = point(vector(bodies.velocities[index]) - 1 / mass * momentum);
    }
    return bodies;
}

} // namespace

Bodies plummer_sphere(const Model& model) {
    return generate(model, [](Dice& dice) {
        constexpr double b = 3 * std::numbers::pi / 16;
        const double root = std::cbrt(0.999 * dice());
        const double r = b * root / std::sqrt(1 - root * root);
        // Of the escape speed, with the density q²(1 − q²)^3.5, which is under 0.1.
        double q = 0;
        for (double height = 1, rest = 0; height > q * q * rest * rest * rest * std::sqrt(rest);) {
            q = dice();
            rest = 1 - q * q;
            height = 0.1 * dice();
        }
        const double speed = q * std::sqrt(2 / std::sqrt(r * r + b * b));
        return std::array{r * dice.direction(), speed * dice.direction()};
    });
}

Bodies uniform_cube(const Model& model) {
    return generate(model, [](Dice& dice) { return std::array{dice.in_cube(), Vector3{}}; });
}

Bodies cold_sphere(const Model& model) {
    return generate(model, [](Dice& dice) { return std::array{dice.in_ball(), Vector3{}}; });
}

} // namespace telar::nbody
