#include <telar/codelets/antenna/harmonics.hpp>
#include <telar/codelets/antenna/leaves.hpp>
#include <telar/codelets/antenna/pairs.hpp>
#include <telar/tasks/antenna/cost.hpp>
#include <telar/tasks/antenna/faces.hpp>
#include <telar/tasks/antenna/tree.hpp>

namespace telar::antenna {
namespace {

constexpr double wavenumber = 2 * std::numbers::pi;

/// Past it sinᵐ θ leaves the range of a double.
constexpr double most_degree = 1800;

/// What a wave of a cell costs on its way to or from the parent, and a level's stencils for a
/// degree.
constexpr double resampling = 90;
constexpr double stencils = 2e6;

double rounding(bool single) {
    return single ? 1e-7 : 1e-15;
}

double count(const auto& range) {
    return static_cast<double>(range.size());
}

/// Debye's exponent: past l = x, jₗ(x) falls and hₗ(x) grows by e to this power.
double decay(double l, double x) {
    return l > x ? l * std::acosh(l / x) - std::sqrt(l * l - x * x) : 0;
}

/// The degree for sources within one radius and receivers beyond another, in wavelengths. Few
/// sources lie at that very radius, so the first term left out may be twenty times the accuracy.
double degree_for(double inner, double outer, double accuracy) {
    double l = std::floor(wavenumber * inner) + 1;
    while (l < most_degree && decay(l, wavenumber * inner + 1e-9) - decay(l, wavenumber * outer) <
                                  std::log(0.05 / accuracy)) {
        ++l;
    }
    return l + 1;
}

/// The greatest or the least distance of some points from a centre.
template <class Pick>
double distance(const std::vector<Point>& points, const Point& centre, Pick pick) {
    const auto squared = [&](const Point& at) {
        const Vector3 gap = vector(at) - vector(centre);
        return dot(gap, gap);
    };
    return std::sqrt(squared(pick(points, {}, squared)));
}

/// A dipole's pattern has two more degrees than a point's; stencils count one.
waves::Basis sampled(double side, double order) {
    return {wavenumber, side, 2 / wavenumber, static_cast<int>(order)};
}

Cost operator+(const Cost& a, const Cost& b) {
    return {a.product + b.product, a.setup + b.setup, a.host + b.host, a.tasks + b.tasks,
            a.bytes + b.bytes};
}

} // namespace

std::optional<Plan> Costs::plan(const std::string& method, bool single, double rival_seconds) {
    if (method == "modal") {
        return modal(single);
    }
    return method == "fmm" ? multipole(single, rival_seconds) : pairs(method == "stored", single);
}

double Costs::seconds(const std::optional<Plan>& plan) const {
    if (!plan || plan->cost.bytes > memory_for(grain_)) {
        return Box::far;
    }
    // Memory that is touched for the first time costs a page fault, and the zeroing.
    return grain_.seconds(plan->flops(demand_.products) + 6 * plan->cost.bytes,
                          plan->cost.host / 2) +
           demand_.products * plan->cost.tasks * 30e-6;
}

Cost Costs::of_ports(bool single) const {
    Cost cost{.tasks = 2};
    for (const Ports* ports : {&link_.facets, &link_.receivers}) {
        const auto sides = static_cast<double>(link_.sides);
        cost.product += 150 * sides * count(ports->poses) * count(ports->feeds);
        cost.bytes += (single ? 8 : 16) * (count(ports->sites) * (6 * sides + 10) +
                                           4 * sides * static_cast<double>(ports->rows()));
    }
    return cost;
}

std::optional<Plan> Costs::pairs(bool stored, bool single) const {
    const double reach =
        distance(link_.receivers.sites, {}, std::ranges::max) + length(vector(link_.bounds.high));
    if (0.3 * wavenumber * reach * rounding(single) + 10 * rounding(single) > demand_.accuracy() &&
        single && !demand_.knobs.contains("precision")) {
        return std::nullopt;
    }
    const auto sides = static_cast<double>(link_.sides);
    const double pairs = count(link_.facets.sites) * count(link_.receivers.sites);
    const double entries =
        static_cast<double>(link_.facets.rows()) * static_cast<double>(link_.receivers.rows());
    const Cost own =
        stored ? Cost{entries * (40 + 5 * sides), 400 * pairs * link_.receivers.channels, 1e9, 2,
                      entries * (single ? 8 : 16)}
               : Cost{pairs * PairWork::operations(2, link_.receivers.kinds(), sides), 0, 0, 2, 0};
    return Plan{stored ? "stored" : "recomputed", single, own + of_ports(single)};
}

Cost Costs::of_ascent(const Plan& plan) const {
    const auto sides = static_cast<double>(link_.sides);
    const double facets = count(link_.facets.sites);
    Cost cost{facets * plan.scheme.bases.back().count() / 2 *
                  LeafWork::operations(link_.facets.kinds(), sides),
              0, 0, 3};
    for (std::size_t level = 1; level < plan.scheme.bases.size(); ++level) {
        const waves::Basis& basis = plan.scheme.bases[level];
        double within = 1;
        unroll<3>(
            [&](int axis) { within *= std::floor(link_.bounds.side(axis) / basis.side) + 1; });
        const double cells =
            std::min({facets, within, 4 + 1.2 * link_.area / (basis.side * basis.side)});
        const double waves = 3 * sides * cells * basis.count();
        cost =
            cost +
            Cost{resampling * (waves + 3 * sides * cells * plan.scheme.bases[level - 1].count()), 0,
                 stencils * plan.scheme.bases[level - 1].order, 2, waves * (plan.single ? 16 : 32)};
    }
    return cost;
}

Cost Costs::of_faces(const Plan& plan) const {
    const int reach = reach_for(plan.scheme.accuracy);
    const double directions = plan.scheme.bases[0].count();
    const double taps = directions / 2 * reach * reach;
    const auto sides = static_cast<double>(link_.sides);
    Cost cost{200 * sides * count(link_.facets.sites), 0, 0, 2};
    for (const FacePair& pair : face_pairs(link_, reach)) {
        cost = cost + Cost{sides * (1.3 * pair.operations(taps) + 2000 * directions), 0,
                           3000 * taps + 1e7, 1,
                           (plan.single ? 4 : 8) * (6 * taps + 8 * sides * directions)};
    }
    return cost;
}

std::optional<Plan> Costs::modes(const Point& centre, double nearest, bool single) const {
    const double radius = distance(link_.facets.sites, centre, std::ranges::max);
    const double degree = degree_for(radius, nearest, demand_.accuracy());
    // What the radial factors leave of the accuracy, where they grow.
    const double accuracy = demand_.accuracy() / std::exp(decay(degree, wavenumber * nearest));
    if (nearest <= radius || degree > most_degree ||
        accuracy < (single ? 100 : 10) * rounding(single)) {
        return std::nullopt;
    }
    const Degrees degrees{static_cast<std::uint32_t>(degree),
                          static_cast<std::uint32_t>(link_.receivers.kinds())};
    const double vectors = static_cast<double>(link_.sides) * degrees.kinds;
    const Cost grid{vectors * degrees.operations(degree, 2 * degree * degree), 0, 0, 0,
                    (single ? 4 : 8) * (degree * static_cast<double>(degrees.table()) +
                                        4 * vectors * static_cast<double>(degrees.modes()))};
    const double extent =
        1e-6 + 1.001 * std::max({link_.bounds.side(0), link_.bounds.side(1), link_.bounds.side(2)});
    std::optional<Plan> best;
    if (link_.cells != decltype(link_.cells){}) {
        best = {"modal",
                single,
                {},
                0,
                {0, waves::Scheme::Top::none, {sampled(extent, degree)}, accuracy},
                centre,
                degrees.top};
        best->cost = of_faces(*best) + grid + of_ports(single);
    }
    // The stencils reach 1e-8 at best.
    const double least = accuracy < 5e-8 ? extent : std::min(extent, 0.1);
    for (int step = 0; extent * std::exp2(-step / 8.0) >= least; step += step == 0 ? 8 : 1) {
        Plan plan{"modal",
                  single,
                  {},
                  extent * std::exp2(-step / 8.0),
                  {0, waves::Scheme::Top::none, {}, 4 * accuracy},
                  centre,
                  degrees.top};
        for (int level = (step + 7) / 8; level >= 0; --level) {
            const double side = std::ldexp(plan.leaf, level);
            const double order = std::max(degree_for(0.87 * side, Box::far, 3 * accuracy),
                                          1.6 * wavenumber * 0.87 * side);
            plan.scheme.bases.push_back(sampled(side, plan.scheme.bases.empty() ? degree : order));
        }
        plan.cost = of_ascent(plan) + grid + of_ports(single);
        if (!best || seconds(plan) < seconds(best)) {
            best = std::move(plan);
        }
    }
    return best;
}

const Rings& Costs::rings_about(const Point& centre, bool on_axis) {
    const auto [found, fresh] = rings_.try_emplace(centre);
    Rings& rings = found->second;
    const Ports& ports = link_.receivers;
    const double tolerance = demand_.accuracy() / 100;
    const double scale = ports.stretch / link_.wavelength;
    if (fresh && on_axis && !ports.rings.circles.empty() &&
        scale * ports.rings.spread <= tolerance) {
        rings = ports.rings;
        for (auto& [rho, z] : rings.circles) {
            rho *= scale;
            z = scale * z - link_.centre.z / link_.wavelength;
        }
    } else if (fresh) {
        rings = {crew_, ports.sites, centre, tolerance};
    }
    return rings;
}

std::optional<Plan> Costs::modal(bool single) {
    const std::vector<Point>& sites = link_.receivers.sites;
    // The rings of a sphere or a cylinder are about the z axis, which may miss the surface's
    // centre.
    const Point on_axis{-link_.centre.x / link_.wavelength, -link_.centre.y / link_.wavelength, 0};
    std::optional<Plan> best;
    for (const Point& centre : {on_axis, Point{}}) {
        std::optional<Plan> plan = modes(centre, distance(sites, centre, std::ranges::min), single);
        if (!plan) {
            continue;
        }
        const Rings& rings = rings_about(centre, centre == on_axis);
        const Degrees degrees{plan->degree};
        const double numbers = count(rings.circles) * static_cast<double>(degrees.table());
        plan->cost =
            plan->cost + Cost{static_cast<double>(link_.sides) * link_.receivers.kinds() *
                                  degrees.operations(count(rings.circles),
                                                     count(sites) + 6 * count(rings.circles)),
                              100 * numbers, 0, 1, numbers * (single ? 4 : 8)};
        if (!best || seconds(plan) < seconds(best)) {
            best = std::move(plan);
        }
        if (length(vector(on_axis)) < 0.05 * length(vector(link_.bounds.high))) {
            break;
        }
    }
    if (best) {
        best->rings = rings_[best->centre];
    }
    return best;
}

Cost Costs::of_levels(const Plan& plan, const Octree& tree, std::size_t leaves) const {
    const auto sides = static_cast<double>(link_.sides);
    const double ways = demand_.products > 1 ? 2 : 1;
    const double pairs_of_waves = plan.scheme.bases.back().count() / 2;
    Cost cost{.tasks = 3};
    for (const Ports* ports : {&link_.facets, &link_.receivers}) {
        cost.product += 1.3 * count(ports->sites) * pairs_of_waves *
                        LeafWork::operations(ports->kinds(), sides);
    }
    const Octree::Level& lowest = tree.levels[leaves];
    for (std::size_t index = 0; const Cell& cell : lowest.cells) {
        for (const std::uint32_t other : lowest.neighbours[index++]) {
            cost.product += 1.3 * cell.targets.size() * lowest.cells[other].sources.size() *
                            PairWork::operations(2, link_.receivers.kinds(), sides);
        }
    }
    double above = 0;
    for (std::size_t at = plan.scheme.top; const waves::Basis& basis : plan.scheme.bases) {
        const Octree::Level& level = tree.levels[at];
        double sources = 0;
        double targets = 0;
        for (const Cell& cell : level.cells) {
            sources += cell.sources.size() > 0 ? 1 : 0;
            targets += cell.targets.size() > 0 ? 1 : 0;
        }
        const bool top = at++ == plan.scheme.top;
        const Offset size = waves::extent(level.cells);
        const double pairs = top ? sources * targets : static_cast<double>(level.far_pairs);
        const double offsets = top ? std::min(2.0 * size[0] * size[1] * size[2], pairs) : 90;
        const double waves = basis.count();
        cost = cost + Cost{3 * sides *
                               (waves * (12 * pairs + 20 * count(level.cells)) +
                                (top ? 0 : resampling * (waves + above) * (sources + targets))),
                           ways * offsets * waves * 20 * basis.order,
                           ways * (300 * pairs + stencils * basis.order), 4,
                           ways * (8 * pairs + (plan.single ? 8 : 16) * waves *
                                                   (offsets + 8 + 6 * sides * count(level.cells)))};
        above = waves;
    }
    return cost;
}

std::optional<Plan> Costs::multipole(bool single, double rival_seconds) {
    const double planting = 2e4 * (count(link_.facets.sites) + count(link_.receivers.sites));
    const auto basis_of = [&](double side) {
        waves::Basis basis =
            waves::Basis::choose(wavenumber, side, 2 / wavenumber, demand_.accuracy(), single);
        basis.order += 2;
        return basis;
    };
    // Small cells would take a lattice of waves, which the dipoles' two derivatives spoil.
    double side = 0.6;
    while (side < 100 && !basis_of(side).on_sphere()) {
        side *= 1.1;
    }
    if (grain_.seconds(0, 10 * planting) > rival_seconds || side > 100 ||
        distance(link_.receivers.sites, {}, std::ranges::max) > 1e4 ||
        demand_.accuracy() < (single ? 2e-5 : 1e-7)) {
        return std::nullopt;
    }
    if (!tree_ || tree_->levels.back().lattice.side != side) {
        tree_ = tree_of(crew_, link_.facets.sites, link_.receivers.sites, side);
    }
    std::optional<Plan> best;
    for (std::size_t leaves = 2; leaves < tree_->levels.size(); ++leaves) {
        for (std::size_t top = 2; top <= leaves; ++top) {
            Plan plan{"fmm",
                      single,
                      {},
                      tree_->levels[leaves].lattice.side,
                      {top, waves::Scheme::Top::direct, {}, demand_.accuracy()}};
            for (std::size_t at = top; at <= leaves; ++at) {
                plan.scheme.bases.push_back(basis_of(tree_->levels[at].lattice.side));
            }
            plan.cost =
                of_levels(plan, *tree_, leaves) + of_ports(single) + Cost{.host = 2 * planting};
            if (!best || seconds(plan) < seconds(best)) {
                best = std::move(plan);
            }
        }
    }
    return best;
}

} // namespace telar::antenna
