#include <telar/codelets/blocks/fft.hpp>
#include <telar/tasks/antenna/check.hpp>
#include <telar/tasks/antenna/pattern.hpp>
#include <telar/tasks/antenna/radiator.hpp>

namespace telar::antenna {
namespace {

constexpr double pi = std::numbers::pi;

/// The tables of one pass over some of the directions.
constexpr std::size_t most_table_bytes = 256 << 20;

} // namespace

Pattern::Pattern(Runtime& runtime, const Surface& surface, const Currents& currents)
    : runtime_(runtime), front_(currents.front), modes_(runtime, 0) {
    check_currents(surface, currents);
    const Grain grain(runtime);
    const Link link(Crew(runtime), surface, currents.frequency, both_kinds,
                    Ports::ideal({}, std::span(both_kinds).first(1), all_axes), 1);
    const Plan plan = pattern_plan(grain, link, 1e-7);
    const auto radiator = Radiator<double>::make(runtime, grain, link, plan);
    radiator->facets.drive(filled(radiator->facets.vectors(), unknowns_of(surface, {&currents, 1})),
                           false);
    modes_ = radiator->emit();
    centre_ = 1 / link.wavelength * link.centre;
    gain_ = link.gain * link.wavelength / (2 * pi);
    degree_ = plan.degree;
    // The harmonics are orthonormal, and an aperture's pattern is the same on both sides.
    for (const double number : modes_.read()) {
        power_ += number * number;
    }
    power_ *= std::norm(gain_) / (2 * impedance) / (front_ ? 2 : 1);
}

double Pattern::directivity(double square) const {
    return power_ > 0 ? 4 * pi * square / (2 * impedance * power_) : 0;
}

std::vector<FieldVector> Pattern::operator()(std::span<const Point> directions) const {
    if (!std::ranges::all_of(directions, [](const Point& each) {
            return std::abs(length(vector(each)) - 1) < 1e-9;
        })) {
        throw InputError("a direction must be a unit vector");
    }
    return directions.empty() ? std::vector<FieldVector>()
                              : finish(directions, evaluate(directions));
}

std::pair<std::vector<Point>, std::vector<FieldVector>>
Pattern::circle(const Vector3& start, const Vector3& tangent) const {
    const auto round = [&](int count) {
        std::vector<Point> directions(count);
        for (int index = 0; index < count; ++index) {
            directions[index] = point(std::cos(2 * pi * index / count) * start +
                                      std::sin(2 * pi * index / count) * tangent);
        }
        return directions;
    };
    // On a circle the modes' sum is a trigonometric polynomial, which a few values fix.
    const int few = smooth_length(2 * degree() + 1);
    const int many = 2 * smooth_length(std::max(720, 16 * few));
    const std::vector<FieldVector> values = evaluate(round(few));
    std::vector<FieldVector> fields(many);
    CoreLoops loops;
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<Complex<double>> coarse(few);
        std::vector<Complex<double>> fine(many);
        std::ranges::transform(values, coarse.begin(), [&](const FieldVector& value) {
            return std::bit_cast<Complex<double>>(value[axis] / (1.0 * few));
        });
        fft(loops, coarse.data(), {{1, 1, few}});
        std::copy_n(coarse.begin(), degree() + 1, fine.begin());
        std::copy_n(coarse.end() - degree(), degree(), fine.end() - degree());
        fft(loops, fine.data(), {{1, 1, many}, 1, true});
        for (int index = 0; index < many; ++index) {
            fields[index][axis] = {fine[index].re, fine[index].im};
        }
    }
    const std::vector<Point> directions = round(many);
    return {directions, finish(directions, std::move(fields))};
}

std::vector<FieldVector> Pattern::finish(std::span<const Point> directions,
                                         std::vector<FieldVector> fields) const {
    Crew(runtime_).share(fields.size(), 4096, [&](Range range) {
        for (std::size_t index = range.begin; index < range.end; ++index) {
            const Vector3 direction = vector(directions[index]);
            const bool behind = front_ && dot(*front_, direction) < -1e-12;
            const Phasor factor =
                behind ? 0 : gain_ * std::polar(1.0, 2 * pi * dot(direction, centre_));
            std::ranges::for_each(fields[index], [&](Phasor& part) { part *= factor; });
        }
    });
    return fields;
}

std::vector<FieldVector> Pattern::evaluate(std::span<const Point> directions) const {
    const Grain grain(runtime_);
    const Degrees degrees{degree_};
    const Rings rings(Crew(runtime_), directions, {}, 1e-12);
    std::vector<FieldVector> fields(directions.size());
    const std::size_t most = divide_up(most_table_bytes, degrees.table() * sizeof(double));
    for (std::size_t first = 0; first < rings.circles.size(); first += most) {
        const std::uint32_t begin = rings.members[first].begin;
        std::vector<Ring> own;
        std::vector<Run> members;
        for (std::size_t ring = first; ring < std::min(first + most, rings.circles.size());
             ++ring) {
            own.push_back({rings.circles[ring].z, rings.circles[ring].rho, 0, 1});
            members.push_back({rings.members[ring].begin - begin, rings.members[ring].end - begin});
        }
        const std::size_t rows = members.back().end;
        const double flops =
            degrees.operations(4.0 * static_cast<double>(own.size()), static_cast<double>(rows));
        const Harmonics<double> harmonics(
            runtime_, grain.hints(), degrees, own, members,
            std::span(rings.turns).subspan(begin, rows),
            {runtime_, rows,
             grain.tile_rows(rows, flops, 1.0 * sizeof(Dual<double>) * static_cast<double>(rows))});
        harmonics.synthesise(modes_);
        for (std::size_t row = begin; const Dual<double>& value : harmonics.values.gather()) {
            fields[rings.order[row++]] = std::bit_cast<FieldVector>(value.part[0]);
        }
    }
    return fields;
}

} // namespace telar::antenna
