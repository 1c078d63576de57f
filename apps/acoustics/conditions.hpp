#pragma once

#include "../common/command.hpp"
#include "values.hpp"

#include <telar/geometry/mesh.hpp>
#include <telar/io/bytes.hpp>

namespace telar::app {

/// One condition, on the faces that are still to be named.
struct Rule {
    enum Kind { admittance, velocity, pressure };

    Kind kind = admittance;
    std::string name; ///< As the user gave it.
    Curve real, imaginary;

    Phasor at(double frequency) const { return {real(frequency), imaginary(frequency)}; }
};

/// The conditions on a mesh. On a triangle the last rule of each kind holds, an admittance and a
/// velocity hold together, and a pressure holds instead of both.
class Conditions {
public:
    explicit Conditions(const Mesh& mesh) : mesh_(&mesh) {}

    /// Returns the number of triangles that `covers` accepted.
    std::size_t add(Rule rule, const std::function<bool(std::size_t triangle)>& covers);

    /// One for each triangle, or none for a rigid body.
    std::vector<acoustics::Condition> at(double frequency) const;

    /// Whether a velocity or a pressure other than zero is prescribed.
    bool radiates() const;

    struct Share {
        std::string name;
        double area = 0;
    };
    /// The area under each rule and then, if there are rules, the rigid rest.
    std::vector<Share> shares() const;

    std::vector<std::string> warnings(std::span<const double> frequencies) const;

    /// Adds all that bears on the solution, for a fingerprint.
    void pack(io::Packer& packer) const;

private:
    static constexpr std::int32_t none = -1;
    using Chosen = std::array<std::int32_t, 3>; ///< A rule of each kind.

    const Mesh* mesh_;
    std::vector<Rule> rules_;
    std::vector<Chosen> chosen_;
};

struct ConditionOptions {
    Repeated admittances, velocities, pressures;

    std::vector<Option> options();
    /// The files that the options name.
    std::vector<Path> tables() const;
    /// The mesh must outlive the result. `frequencies` ascend.
    Conditions read(const Mesh& mesh, std::span<const double> frequencies, TimeSign sign) const;
};

} // namespace telar::app
