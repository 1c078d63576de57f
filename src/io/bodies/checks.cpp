#include <telar/io/bodies/checks.hpp>
#include <telar/io/text.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/core.h>

#include <cmath>

namespace telar::io {

std::optional<std::string> fault(std::string_view column, double value, bool may_be_negative) {
    if (!std::isfinite(value)) {
        return fmt::format("{} is {}, not a finite number", column,
                           std::isnan(value) ? std::abs(value) : value);
    }
    if (value < 0 && !may_be_negative) {
        return fmt::format("{} is {}, but cannot be negative", column, value);
    }
    return std::nullopt;
}

void check_count(const std::filesystem::path& path, std::uint64_t count) {
    if (count > body_limit) {
        fail_at(path, 0, fmt::format("{} bodies are more than the limit of {}", count, body_limit));
    }
}

void check_values(const std::filesystem::path& path, const Bodies& bodies, std::size_t first,
                  std::size_t count) {
    constexpr std::array<std::string_view, 7> names{"m", "x", "y", "z", "vx", "vy", "vz"};
    for (std::size_t body = first; body < first + count; ++body) {
        const Point& x = bodies.positions[body];
        const Point v = bodies.velocities.empty() ? Point{} : bodies.velocities[body];
        const std::array values{bodies.masses[body], x[0], x[1], x[2], v[0], v[1], v[2]};
        for (std::size_t column = 0; column < values.size(); ++column) {
            if (const auto cause = fault(names[column], values[column], column != 0)) {
                fail_at(
                    path, 0,
                    fmt::format("row {} (id {}): {}", body - first + 1, bodies.id(body), *cause));
            }
        }
    }
}

void check_shape(const Bodies& bodies, const Forces& forces) {
    const auto check = [&](std::string_view name, std::size_t size, bool optional = true) {
        if (size != bodies.size() && (size != 0 || !optional)) {
            throw InputError(
                fmt::format("cannot write {} {} for {} masses", size, name, bodies.size()));
        }
    };
    check("positions", bodies.positions.size(), false);
    check("velocities", bodies.velocities.size());
    check("ids", bodies.ids.size());
    check("types", bodies.types.size());
    check("accelerations", forces.accelerations.size());
    check("potentials", forces.potentials.size());
    if (std::ranges::any_of(bodies.types, [](int type) { return type > 5; })) {
        throw InputError("the type of a body must be from 0 to 5");
    }
}

} // namespace telar::io
