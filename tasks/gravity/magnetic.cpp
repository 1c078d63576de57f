#include <telar/geometry/vector.hpp>
#include <telar/tasks/gravity/magnetic.hpp>
#include <telar/tasks/gravity/octants.hpp>
#include <telar/tasks/gravity/sample.hpp>

#include <fmt/core.h>

#include <cmath>
#include <numbers>

namespace telar::gravity {
namespace {

constexpr std::size_t columns = magnetic_names.size();
constexpr double nanotesla = 100; ///< μ₀/4π, in nT·m/A.

const std::vector<Field>& gradients() {
    static const std::vector<Field> fields = parse_fields({"tensor"});
    return fields;
}

/// The largest finite size in each column.
template <std::size_t Width>
std::array<double, Width> peaks(const std::vector<double>& table) {
    std::array<double, Width> peak{};
    for (std::size_t index = 0; index < table.size(); ++index) {
        peak[index % Width] = std::fmax(peak[index % Width], std::abs(table[index]));
    }
    return peak;
}

} // namespace

std::vector<MagneticField> parse_magnetic_fields(const std::vector<std::string>& names) {
    std::vector<MagneticField> fields;
    std::string other;
    for (std::string name : names) {
        std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
        other = name == "magnetic" || std::ranges::count(magnetic_names, name) > 0 ? other : name;
        for (std::size_t index = 0; index < columns; ++index) {
            const auto field = static_cast<MagneticField>(index);
            if ((name == "magnetic" || name == magnetic_names.at(index)) &&
                std::ranges::count(fields, field) == 0) {
                fields.push_back(field);
            }
        }
    }
    if (!fields.empty() && !other.empty()) {
        throw InputError(fmt::format("'{}' is no magnetic field, and a run computes those or "
                                     "gravity; they are b_e, b_n, b_u and tmi",
                                     other));
    }
    return fields;
}

Point Polar::direction() const {
    // Exact at right angles, so that a component that should vanish does.
    const auto sine = [](double degrees) {
        return std::fmod(degrees, 180) == 0 ? 0 : std::sin(degrees * std::numbers::pi / 180);
    };
    const double level = sine(90 - inclination);
    return {level * sine(declination), level * sine(90 - declination), -sine(inclination)};
}

void Polar::check(std::string_view what) const {
    const bool legal = 0 <= strength && strength <= density_limit && std::abs(inclination) <= 90 &&
                       std::abs(declination) <= 360;
    if (!legal) {
        throw InputError(fmt::format("{} has strength {}, inclination {} and declination {}: they "
                                     "must lie from 0 to {:g}, within ±90° and within ±360°",
                                     what, strength, inclination, declination, density_limit));
    }
}

Point induced_by(const Polar& field) {
    const double size = field.strength / (4 * std::numbers::pi * nanotesla);
    const auto [east, north, up] = field.direction();
    return {size * east, size * north, size * up};
}

Component magnetic_component(const Point& along, const Point& magnetisation) {
    Component weights{};
    for (int a = 0; a < 3; ++a) {
        for (int b = 0; b < 3; ++b) {
            weights.at(static_cast<int>(tensor_component(a, b))) +=
                nanotesla * along[a] * magnetisation[b];
        }
        // The trace is −4π inside the masses, and gives μ₀M.
        weights.at(static_cast<int>(tensor_component(a, a))) -=
            nanotesla * dot(vector(along), vector(magnetisation));
    }
    return weights;
}

Point direction_of(MagneticField field, const Polar& inducing) {
    return std::array{Point{1, 0, 0}, Point{0, 1, 0}, Point{0, 0, 1}, inducing.direction()}.at(
        static_cast<int>(field));
}

MagneticPlan::MagneticPlan(std::span<const Magnet> magnets, std::span<const Point> stations,
                           MagneticOptions options)
    : stations_(stations), options_(std::move(options)) {
    check_accuracy(options_.tolerance, 1, options_.knobs);
    options_.inducing.check("the inducing field");
    options_.anomaly.value_or(Polar{}).check("the direction of the anomaly");
    if (options_.fields.empty()) {
        throw InputError("no field was asked for");
    }
    const Point induced = induced_by(options_.inducing);
    const auto total = [&](const Magnet& magnet) {
        const auto along = [&](int axis) {
            return magnet.susceptibility * induced[axis] + magnet.remanence[axis];
        };
        return Point{along(0), along(1), along(2)};
    };
    Point common{0, 0, 1};
    double largest = 0;
    for (const Magnet& magnet : magnets) {
        const auto [east, north, up] = total(magnet);
        if (const double size = std::sqrt(east * east + north * north + up * up); size > largest) {
            largest = size;
            common = {east / size, north / size, up / size};
        }
        extent_.include(magnet.box.low);
        extent_.include(magnet.box.high);
    }
    const bool parallel = std::ranges::all_of(magnets, [&](const Magnet& magnet) {
        const Point own = total(magnet);
        const double size = dot(vector(own), vector(common));
        return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
            return std::abs(own[axis] - size * common[axis]) <= 1e-14 * std::abs(size);
        });
    });
    for (const Point& direction :
         parallel ? std::vector{common} : std::vector<Point>{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}) {
        const auto shared = std::make_shared<Part>(direction, std::vector<Prism>(magnets.size()));
        parts_.push_back(shared);
        Part& part = *shared;
        std::ranges::transform(magnets, part.prisms.begin(), [&](const Magnet& magnet) {
            return Prism{magnet.box, dot(vector(total(magnet)), vector(direction))};
        });
        const ForwardPlan& own = part.plan.emplace(plan(part, options_.tolerance));
        flops_ += own.flops();
        bytes_ = std::max(bytes_, own.memory_bytes());
    }
}

double MagneticPlan::flops() const {
    return flops_;
}

std::size_t MagneticPlan::memory_bytes() const {
    return bytes_ + 2 * columns * sizeof(double) * stations_.size();
}

ForwardPlan MagneticPlan::plan(const Part& part, double tolerance) const {
    if (part.plan && tolerance == options_.tolerance) {
        return *part.plan;
    }
    return {part.prisms, stations_, {gradients(), tolerance, 1, options_.knobs}};
}

ForwardResult MagneticPlan::combine(Runtime& runtime, double tolerance,
                                    std::array<double, 4>& bounds) const {
    // On a face every part must take the same side: that of the weaker magnetisation.
    const Crew crew(runtime);
    const Stations sorted(crew, stations_);
    std::vector<std::vector<Surrounded>> around;
    std::vector<Octants> strength;
    for (const auto& part : parts_) {
        around.push_back(surroundings(crew, runtime.cpus(), part->prisms, extent_, sorted));
        strength.resize(around.back().size());
        for (std::size_t index = 0; index < 8 * strength.size(); ++index) {
            double& size = strength[index / 8][index % 8];
            size = std::hypot(size, around.back()[index / 8].octants[index % 8]);
        }
    }
    ForwardResult all;
    all.values.resize(stations_.size() * columns);
    all.buried_stations = std::ranges::count_if(strength, is_buried);
    for (std::size_t index = 0; index < parts_.size(); ++index) {
        ForwardResult own = plan(*parts_[index], tolerance).attempt(runtime);
        for (auto side = strength.begin(); const auto& [station, octants] : around[index]) {
            for (std::size_t slot = 0; const Field field : gradients()) {
                own.values[station * 6 + slot++] +=
                    info(field).scale *
                    (boundary_term(octants, field, *side) - boundary_term(octants, field, octants));
            }
            ++side;
        }
        const double error = own.error_estimate * std::ranges::max(peaks<6>(own.values));
        for (std::size_t column = 0; column < columns; ++column) {
            const Component component =
                magnetic_component(direction_of(static_cast<MagneticField>(column),
                                                options_.anomaly.value_or(options_.inducing)),
                                   parts_[index]->direction);
            for (std::size_t row = 0; row < stations_.size(); ++row) {
                all.values[row * columns + column] +=
                    measure(component, gradients(), &own.values[row * 6]);
            }
            bounds.at(column) += 2 * nanotesla * error / info(Field::g_zz).scale;
        }
        all.choices = own.choices;
    }
    return all;
}

ForwardResult MagneticPlan::run(Runtime& runtime) const {
    ForwardResult result;
    for (double tolerance = options_.tolerance;;) {
        std::array<double, columns> bounds{};
        result = combine(runtime, tolerance, bounds);
        const auto peak = peaks<columns>(result.values);
        for (const MagneticField field : options_.fields) {
            const double scale =
                std::max({peak.at(static_cast<int>(field)), 1e-3 * std::ranges::max(peak),
                          std::numeric_limits<double>::min()});
            result.error_estimate =
                std::max(result.error_estimate, bounds.at(static_cast<int>(field)) / scale);
        }
        const bool mixed =
            options_.knobs.contains("precision") && options_.knobs.at("precision") == "mixed";
        const double least = mixed ? tightest_mixed_tolerance : tightest_tolerance;
        if (result.error_estimate <= options_.tolerance || tolerance <= least) {
            break;
        }
        tolerance = std::max(least, tolerance * options_.tolerance / result.error_estimate / 5);
    }
    const std::vector<double> all = std::exchange(result.values, {});
    for (std::size_t row = 0; row < stations_.size(); ++row) {
        bool singular = false;
        for (const MagneticField field : options_.fields) {
            singular |= std::isnan(
                result.values.emplace_back(all[row * columns + static_cast<int>(field)]));
        }
        result.singular_stations += singular ? 1 : 0;
    }
    return within_tolerance(std::move(result), options_.tolerance);
}

} // namespace telar::gravity
