#include <telar/geometry/angles.hpp>
#include <telar/tasks/antenna/figures.hpp>

#include <numbers>

namespace telar::antenna {
namespace {

using Sense = Polarisation::Sense;

constexpr double pi = std::numbers::pi;

/// Rows of equal θ, a quarter of the finest lobe's period apart.
struct Grid {
    explicit Grid(const Pattern& pattern)
        : rows(2 * std::max(pattern.degree(), 18)), step(180.0 / rows) {
        std::vector<Point> around(2 * std::size_t(rows));
        std::ranges::generate(around,
                              [&, column = 0]() mutable { return direction(90, step * column++); });
        directions.reserve((rows + 1) * around.size());
        for (int row = 0; row <= rows; ++row) {
            const Point meridian = direction(row * step, 0);
            for (const Point& at : around) {
                directions.push_back({meridian[0] * at[0], meridian[0] * at[1], meridian[2]});
            }
        }
        fields = pattern(directions);
    }

    double power(int row, int column) const {
        return squared(
            fields[std::clamp(row, 0, rows) * 2 * rows + (column + 2 * rows) % (2 * rows)]);
    }

    int rows;
    double step;
    std::vector<Point> directions;
    std::vector<FieldVector> fields;
};

struct Top {
    double power;
    Vector3 direction;
};

/// The grid's highest local maxima. A pole counts once.
std::vector<Top> candidates(const Grid& grid) {
    std::vector<Top> tops;
    for (int row = 0; row <= grid.rows; ++row) {
        for (int column = 0; column < (row % grid.rows == 0 ? 1 : 2 * grid.rows); ++column) {
            const double power = grid.power(row, column);
            if (row % grid.rows == 0 ||
                power >= std::max({grid.power(row - 1, column), grid.power(row + 1, column),
                                   grid.power(row, column - 1), grid.power(row, column + 1)})) {
                tops.push_back({power, vector(grid.directions[row * 2 * grid.rows + column])});
            }
        }
    }
    std::ranges::stable_sort(tops, std::greater(), &Top::power);
    tops.resize(std::min<std::size_t>(tops.size(), 8));
    std::erase_if(tops, [least = tops[0].power / 2](const Top& top) { return top.power < least; });
    return tops;
}

/// The direction that lies so far along two tangents.
Vector3 moved(const Vector3& from, double a, double b) {
    const Vector3 u = across(std::abs(from.z) < 0.9 ? Vector3{0, 0, 1} : Vector3{1, 0, 0}, from);
    const Vector3 to = from + a * u + b * cross(from, u);
    return 1 / length(to) * to;
}

/// Newton's step towards the top of |F|, from its values on 3 × 3 points one apart. It leaves alone
/// what is level, as a ring-shaped beam is along itself.
std::array<double, 2> newton_step(std::span<const FieldVector> fields) {
    const auto f = [&](int a, int b) { return std::sqrt(squared(fields[4 + 3 * a + b])); };
    const double ga = (f(1, 0) - f(-1, 0)) / 2;
    const double gb = (f(0, 1) - f(0, -1)) / 2;
    const double level = 1e-10 * f(0, 0);
    const double aa = 2 * f(0, 0) - f(1, 0) - f(-1, 0) + level;
    const double bb = 2 * f(0, 0) - f(0, 1) - f(0, -1) + level;
    const double ab = (f(1, -1) + f(-1, 1) - f(1, 1) - f(-1, -1)) / 4;
    // Where the surface is not a cap, its bending is raised until it is.
    const double lift = std::max(0.0, 2 * (std::hypot((aa - bb) / 2, ab) - (aa + bb) / 2));
    const double determinant = (aa + lift) * (bb + lift) - ab * ab;
    return determinant > 0 ? std::array{((bb + lift) * ga - ab * gb) / determinant,
                                        ((aa + lift) * gb - ab * ga) / determinant}
                           : std::array{0.0, 0.0};
}

/// Climbs from each candidate, and keeps the highest place that it meets.
Top find_peak(const Pattern& pattern, const Grid& grid) {
    const double spacing = grid.step * pi / 180 / 100;
    std::vector<Top> climbers = candidates(grid);
    Top best = climbers[0];
    for (int round = 0; round < 12 && !climbers.empty(); ++round) {
        std::vector<Point> directions;
        for (const Top& climber : climbers) {
            for (const int a : {-1, 0, 1}) {
                for (const int b : {-1, 0, 1}) {
                    directions.push_back(point(moved(climber.direction, a * spacing, b * spacing)));
                }
            }
        }
        const std::vector<FieldVector> fields = pattern(directions);
        std::vector<Top> next;
        for (std::size_t first = 0; const Top& climber : climbers) {
            const double power = squared(fields[first + 4]);
            // Rounding must not move a peak that lies on the grid.
            best = power > (1 + 1e-9) * best.power ? Top{power, climber.direction} : best;
            const auto [a, b] = newton_step(std::span(fields).subspan(first, 9));
            if (const double size = std::hypot(a, b);
                size > 0.01 && (round < 2 || power > 0.9 * best.power)) {
                const double scale = spacing * std::min(1.0, 150 / size);
                next.push_back({power, moved(climber.direction, scale * a, scale * b)});
            }
            first += 9;
        }
        climbers = std::move(next);
    }
    return best;
}

/// Finds the width and the sidelobe, all round or within 90° of the peak.
void measure(Cut& cut, bool front_alone) {
    std::vector<double> power(cut.co.size());
    std::ranges::transform(cut.co, cut.cross, power.begin(), std::plus());
    const auto count = std::ssize(power) - 1;
    const auto at = [&](std::ptrdiff_t offset) {
        return std::sqrt(power[(offset + 3 * count / 2) % count] / power[count / 2]);
    };
    std::array<std::ptrdiff_t, 2> minima{};
    double width = 0;
    for (const int way : {-1, 1}) {
        std::ptrdiff_t step = 1;
        for (; step < count && !(at(way * step) < std::sqrt(0.5)); ++step) {
        }
        if (step == count) {
            return;
        }
        const double before = at(way * (step - 1));
        width +=
            static_cast<double>(step - 1) + (before - std::sqrt(0.5)) / (before - at(way * step));
        for (; step < count && at(way * (step + 1)) < at(way * step); ++step) {
        }
        minima[(way + 1) / 2] = step;
    }
    cut.beam_width = 360 * width / static_cast<double>(count);
    for (std::ptrdiff_t step = minima[1] + 1; step < count - minima[0]; ++step) {
        if (at(step) > 1e-6 && (!front_alone || 4 * std::min(step, count - step) <= count)) {
            cut.sidelobe_db = std::max(cut.sidelobe_db.value_or(floor_db), 2 * decibels(at(step)));
        }
    }
}

Cut cut_through(const Pattern& pattern, const Figures& figures, const Vector3& tangent) {
    auto [directions, fields] = pattern.circle(-1 * figures.peak, -1 * tangent);
    directions.push_back(directions[0]);
    fields.push_back(fields[0]);
    Cut cut{{}, directions, {}, {}};
    for (std::size_t index = 0; index < fields.size(); ++index) {
        cut.angles.push_back(
            360 * static_cast<double>(index) / static_cast<double>(fields.size() - 1) - 180);
        const auto [co, cross] =
            figures.polarisation.parts(vector(directions[index]), fields[index]);
        cut.co.push_back(pattern.directivity(std::norm(co)));
        cut.cross.push_back(pattern.directivity(std::norm(cross)));
    }
    return cut;
}

} // namespace

double decibels(double power_ratio) {
    return power_ratio > 0 ? std::max(floor_db, 10 * std::log10(power_ratio)) : floor_db;
}

Figures figures_of(const Pattern& pattern, const Preference& preference) {
    const Grid grid(pattern);
    const Top top = find_peak(pattern, grid);
    const Point peak = point(top.direction);
    const FieldVector field = pattern({&peak, 1})[0];
    std::vector<Ray> beam{{top.direction, field}};
    for (std::size_t index = 0; const FieldVector& other : grid.fields) {
        if (const Vector3 towards = vector(grid.directions[index++]);
            squared(other) > top.power / 2) {
            beam.push_back({towards, other});
        }
    }
    Figures figures{pattern.directivity(top.power), top.direction,
                    choose_polarisation(preference, beam)};
    const Vector3 along = figures.polarisation.axis(figures.peak);
    figures.cuts = {cut_through(pattern, figures, along),
                    cut_through(pattern, figures, cross(figures.peak, along))};
    // A ring-shaped beam crosses the other cut twice, and is no sidelobe of itself.
    const bool ring = std::ranges::any_of(figures.cuts, [&](const Cut& cut) {
        return std::ranges::equal(cut.co, cut.cross, [&](double co, double cross) {
            return co + cross > figures.directivity / 2;
        });
    });
    std::ranges::for_each(figures.cuts, [&](Cut& cut) { measure(cut, ring); });
    double crossed = 0;
    for (const Ray& ray : beam) {
        crossed = std::max(crossed,
                           dot(ray.direction, figures.peak) > 0
                               ? std::norm(figures.polarisation.parts(ray.direction, ray.field)[1])
                               : 0);
    }
    figures.cross_polar_db = decibels(crossed / top.power);
    const auto [right, left] =
        Polarisation{figures.peak, along, Sense::right}.parts(figures.peak, field);
    figures.axial_ratio_db = -decibels(
        std::pow((std::abs(right) - std::abs(left)) / (std::abs(right) + std::abs(left)), 2));
    return figures;
}

} // namespace telar::antenna
