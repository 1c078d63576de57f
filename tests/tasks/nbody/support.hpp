#pragma once

#include "../../../bench/nbody/models.hpp"
#include "../../support/support.hpp"

#include <telar/geometry/vector.hpp>
#include <telar/io/bodies.hpp>
#include <telar/io/table.hpp>
#include <telar/tasks/nbody/models.hpp>
#include <telar/tasks/nbody/run.hpp>
#include <telar/tasks/nbody/summary.hpp>

namespace telar::test {

using namespace nbody;

inline Bodies cluster(std::size_t count, std::uint64_t seed = 1) {
    return plummer_sphere({count, seed, 5});
}

inline double gap(const Point& a, const Point& b) {
    return length(vector(a) - vector(b));
}

inline double widest_gap(const std::vector<Point>& a, const std::vector<Point>& b) {
    REQUIRE(a.size() == b.size());
    double widest = 0;
    for (std::size_t index = 0; index < a.size(); ++index) {
        const double own = gap(a[index], b[index]);
        widest = own > widest || std::isnan(own) ? own : widest;
    }
    return widest;
}

/// Relative errors of accelerations and potentials.
class Errors {
public:
    void add(const Forces& forces, std::size_t index, const std::array<double, 4>& exact) {
        const auto relative = [](double error, double size) {
            REQUIRE(std::isfinite(error));
            return error == 0 ? 0 : error / size;
        };
        const Point pull{exact[0], exact[1], exact[2]};
        pulls_.push_back(relative(gap(forces.accelerations.at(index), pull), gap(pull, {})));
        depths_.push_back(relative(std::abs(forces.potentials.at(index) - exact[3]), -exact[3]));
    }
    double worst() { return at(1); }
    double p99() { return at(0.99); }

private:
    double at(double share) {
        std::ranges::sort(pulls_);
        std::ranges::sort(depths_);
        const auto index = static_cast<std::size_t>(share * static_cast<double>(pulls_.size() - 1));
        return std::max(pulls_[index], depths_[index]);
    }

    std::vector<double> pulls_{0}, depths_{0};
};

/// Against the plain sum, at every `stride`-th body.
inline Errors errors_of(const Forces& forces, const Bodies& bodies, const Gravity& gravity = {},
                        std::size_t stride = 1) {
    REQUIRE(forces.accelerations.size() == bodies.size());
    Errors errors;
    for (std::size_t index = 0; index < bodies.size(); index += stride) {
        errors.add(forces, index,
                   bench::reference_pull(bodies, bodies.positions[index], index, gravity));
    }
    return errors;
}

inline tuning::Settings direct(const char* precision) {
    return {{"method", "direct"}, {"precision", precision}};
}

inline Summary summary_of(Runtime& runtime, const Bodies& bodies, const Gravity& gravity = {}) {
    return summarise(bodies, forces(runtime, bodies, {gravity, {}, direct("double")}).potentials);
}

inline std::vector<std::vector<double>> read_columns(const std::filesystem::path& path,
                                                     const std::vector<std::string>& names) {
    std::vector<io::Column> columns;
    std::ranges::transform(names, std::back_inserter(columns),
                           [](const std::string& name) { return io::Column{{name}}; });
    return io::read_table(path, columns).columns;
}

} // namespace telar::test
