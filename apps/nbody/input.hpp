#pragma once

#include "../common/job.hpp"

#include <telar/io/bodies.hpp>
#include <telar/tasks/nbody/forces.hpp>

namespace telar::app {

/// The bodies that a command names: a file, or a model such as plummer:1000.
class BodyInput {
public:
    std::vector<Option> options();

    /// Empty for a model.
    Path path() const;
    /// Throws InputError if there is none.
    io::BodyFile read() const;

private:
    std::string name_;
    std::optional<int> seed_;
    std::optional<double> mass_range_;
};

/// The options that say what the forces are, and how to evaluate them.
class ForceInput {
public:
    std::vector<Option> options();

    /// It takes the file's softening if none was given, and notes that in the file's notices.
    nbody::ForceOptions resolve(io::BodyFile& file) const;
    /// Whether any of these options was given.
    bool given() const;

private:
    std::string constant_, kernel_;
    std::optional<double> softening_, tolerance_;
    tuning::Settings knobs_;
};

/// "1024 bodies, G = 1, no softening".
std::string describe(std::size_t bodies, const nbody::Gravity& gravity);

/// "direct sum in double precision".
std::string describe(const tuning::Settings& choices);

/// Adds what all commands that evaluate forces say of them.
void report_forces(Json& report, const nbody::Gravity& gravity, const tuning::Settings& choices,
                   const std::optional<nbody::ForceError>& error);

/// To standard output if the path is empty.
void write_snapshot(const Path& path, const Bodies& bodies, double softening);

} // namespace telar::app
