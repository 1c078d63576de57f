#include <telar/runtime/reduce.hpp>
#include <telar/tasks/blocks/grain.hpp>
#include <telar/tasks/climate/panel.hpp>
#include <telar/tasks/climate/search.hpp>

#include <fmt/core.h>

#include <deque>

namespace telar::climate {
namespace {

/// Some steps of some groups.
struct Part {
    std::vector<std::span<const std::size_t>> steps;
    std::vector<std::size_t> groups;
};

std::vector<Part> parts_of(std::span<const Steps> groups, std::size_t most) {
    std::vector<Part> parts;
    std::size_t room = 0;
    for (std::size_t group = 0; group < groups.size(); ++group) {
        for (std::span<const std::size_t> rest = groups[group]; !rest.empty();) {
            if (room == 0) {
                parts.emplace_back();
                room = most;
            }
            const std::size_t taken = std::min(room, rest.size());
            parts.back().steps.push_back(rest.first(taken));
            parts.back().groups.push_back(group);
            rest = rest.subspan(taken);
            room -= taken;
        }
    }
    return parts;
}

void check_scan(const Network& network, std::span<const Steps> groups, const Scan& scan) {
    if (scan.count == 0 || scan.count > scan_limit || scan.step < 0) {
        throw InputError(fmt::format("a search takes 1 to {} ascending exponents", scan_limit));
    }
    for (const Steps& steps : groups) {
        check(network, steps, scan[0]);
        check(network, steps, scan[scan.count - 1]);
    }
}

/// `place(group, exponent, station)` is where the errors go. Unless they are `apart`, all are the
/// first station's.
void leave_out(Runtime& runtime, const Network& network, std::span<const Steps> groups,
               const Scan& scan, const Weighting& weighting, bool apart,
               const std::function<Errors&(std::size_t, std::size_t, std::size_t)>& place) {
    const Ground ground(Crew(runtime), network, weighting, true);
    check_scan(network, groups, scan);
    // Each exponent is several launches, which a card makes up for only with many stations.
    const Grain grain =
        ground.near || network.stations() < 1000 ? Grain(runtime).on_cores() : Grain(runtime);
    const std::size_t workers = grain.ranks * (grain.gpus > 0 ? grain.gpus : 2 * grain.cpus);
    const std::vector<Part> parts = parts_of(groups, grain.gpus > 0 ? 1024 : 192);
    std::deque<std::function<void()>> pending;
    std::size_t tasks = 0;
    for (const Part& part : parts) {
        const auto table = std::make_shared<const Table>(ground, part.steps);
        const std::size_t count = table->stations.size();
        const auto tiles = count > 0 ? table->in_tiles<double>(runtime) : Table::Tiles<double>{};
        const std::size_t each = 32 * divide_up(count, 32 * divide_up(workers, parts.size()));
        for (std::size_t first = 0; first < count; first += each) {
            const Trial trial{{first, std::min(count, first + each)},
                              scan.first,
                              scan.step,
                              scan.count,
                              table->summed};
            const Tile<double> sums(runtime, scan.count * part.groups.size() * error_sums,
                                    apart ? trial.stations.size() : 1,
                                    static_cast<int>(tasks++ % grain.ranks));
            runtime.submit<Zero>(grain.hints(), sums);
            const auto submit = [&]<class Codelet>(Codelet, const auto&... more) {
                runtime.submit<Codelet>(grain.hints(), sums, more..., trial, ground.rule,
                                        tiles.stations.beside(sums), tiles.table.beside(sums),
                                        tiles.columns.beside(sums), tiles.layers.beside(sums));
            };
            ground.near ? submit(SearchByNeighbours(), *ground.near)
                        : submit(Looped<SearchDirectly>());
            pending.emplace_back([&part, &place, sums, table, first] {
                const auto host = sums.read();
                for (std::size_t at = 0; at < host.size() / error_sums; ++at) {
                    const std::size_t row = at / host.columns;
                    const auto sum = [&](std::size_t kind) {
                        return host(row * error_sums + kind, at % host.columns);
                    };
                    Errors& errors = place(
                        part.groups[row % part.groups.size()], row / part.groups.size(),
                        static_cast<std::size_t>(table->stations[first + at % host.columns][3]));
                    errors = {errors.count + sum(0), errors.sizes + sum(1), errors.squares + sum(2),
                              errors.sum + sum(3)};
                }
            });
        }
        for (; pending.size() > (&part == &parts.back() ? 0 : 4 * workers); pending.pop_front()) {
            pending.front()();
        }
    }
}

} // namespace

std::vector<Curve> search(Runtime& runtime, const Network& network, std::span<const Steps> groups,
                          const Scan& scan, const Weighting& weighting) {
    std::vector<Curve> curves(groups.size(),
                              {std::vector<Errors>(std::min(scan.count, scan_limit))});
    leave_out(runtime, network, groups, scan, weighting, false,
              [&](std::size_t group, std::size_t exponent, std::size_t) -> Errors& {
                  return curves[group].errors[exponent];
              });
    for (std::size_t group = 0; group < groups.size(); ++group) {
        Curve& curve = curves[group];
        for (std::size_t at = 1; at < scan.count; ++at) {
            curve.best = curve.errors[at].mae() < (1 - 1e-12) * curve.errors[curve.best].mae()
                             ? at
                             : curve.best;
        }
        for (const std::size_t step : groups[group]) {
            curve.skipped += std::ranges::count_if(network.step(step),
                                                   [](double value) { return !std::isnan(value); });
        }
        curve.skipped -= static_cast<std::size_t>(curve.errors[0].count);
    }
    return curves;
}

std::vector<Errors> errors_by_station(Runtime& runtime, const Network& network, const Steps& steps,
                                      double exponent, const Weighting& weighting) {
    std::vector<Errors> errors(network.stations());
    leave_out(
        runtime, network, {&steps, 1}, {exponent, 0, 1}, weighting, true,
        [&](std::size_t, std::size_t, std::size_t station) -> Errors& { return errors[station]; });
    return errors;
}

double search_flops(const Network& network, const Scan& scan, const Weighting& weighting) {
    const std::size_t others =
        weighting.chooses() ? 4 * std::max<std::size_t>(weighting.nearest, 16) : network.stations();
    return static_cast<double>(network.stations() * (others + 10)) *
           static_cast<double>(scan.count * (4 * network.steps() + 6) + 200);
}

} // namespace telar::climate
