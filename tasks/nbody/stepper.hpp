#pragma once

#include <telar/tasks/nbody/attraction.hpp>
#include <telar/tasks/nbody/run.hpp>

#include <cstring>

namespace telar::nbody {

/// A row's position and velocity.
using Phase = std::array<Vector3, 2>;

/// What ends a run: these rows, at this time since the start.
struct Trouble {
    std::vector<std::size_t> rows;
    double elapsed;
    std::optional<double> step; ///< If it is too short.
};

/// What is called for each row.
struct Visitor {
    std::function<void(std::size_t, const Phase&)> phase;
    std::function<void(std::size_t, double)> potential{}; ///< Optional, and for fixed steps alone.
};

/// An integrator with its data. Its time runs forwards from 0, and its bodies are a Census's rows.
class Stepper {
public:
    virtual ~Stepper() = default;

    /// Throws Trouble.
    virtual Progress advance(double elapsed, double flops) = 0;
    /// With a time it first takes a copy there, from the last whole step.
    virtual void visit(std::optional<double> elapsed, const Visitor& visitor) = 0;
    /// Sets the clock and the tracks.
    virtual void save(RunState& state) = 0;
    virtual const Choice& choice() const = 0;

    std::optional<ForceError> error;
};

/// What a stepper starts from: the state's tracks if it has any, and else the bodies.
struct Start {
    Runtime& runtime;
    const Census& census;
    const Choice& choice;
    RunState& state; ///< A stepper fills in the options that are left.
    std::function<Phase(std::size_t)> phase;
};

std::unique_ptr<Stepper> make_leapfrog(const Start& start);
std::unique_ptr<Stepper> make_hermite(const Start& start);
std::unique_ptr<Stepper> make_radau(const Start& start);

/// Element i of a list of structs that are all doubles.
template <class T>
T unpack(const std::vector<double>& numbers, std::size_t index = 0) {
    T value;
    std::memcpy(static_cast<void*>(&value), &numbers[index * sizeof(T) / sizeof(double)],
                sizeof(T));
    return value;
}
template <class T>
void pack(std::vector<double>& numbers, std::size_t index, const T& value) {
    std::memcpy(&numbers[index * sizeof(T) / sizeof(double)], &value, sizeof(T));
}

/// Throws InputError unless a saved list holds so many.
template <class T>
void require_saved(const std::vector<double>& numbers, std::size_t count) {
    if (numbers.size() * sizeof(double) != count * sizeof(T)) {
        throw InputError("the saved run does not fit its integrator and its bodies");
    }
}

/// The time in which a body falls or flies across the bulk of the system.
double crossing_time(const Census& census, const std::function<Phase(std::size_t)>& phase);

} // namespace telar::nbody
