#include "../common/words.hpp"
#include "setup.hpp"

#include <telar/io/array.hpp>
#include <telar/io/bytes.hpp>

#include <fmt/format.h>

namespace telar::app {
namespace {

std::string joined(const auto& items) {
    return fmt::format("{}", fmt::join(items, ","));
}

Point middle(const amr::Domain& domain) {
    Point point{};
    unroll<3>([&](int axis) { point[axis] = 0.5 * (domain.low[axis] + domain.high[axis]); });
    return point;
}

/// Along a periodic axis, the data are those of the nearest image of their centre.
void wrap_round(amr::Problem& problem, const Point& centre) {
    problem.initial = [plain = problem.initial, domain = problem.domain,
                       centre](Point x, std::span<double> w) {
        for (int axis = 0; axis < 3; ++axis) {
            const double length = domain.high[axis] - domain.low[axis];
            if (domain.boundaries[axis][0] == amr::Boundary::periodic &&
                std::abs(x[axis] - centre[axis]) > 0.5 * length) {
                x[axis] -= std::copysign(length, x[axis] - centre[axis]);
            }
        }
        plain(x, w);
    };
}

/// Each entry is a cell of a grid over the domain.
amr::Initial look_up(Buffer<double> values, const amr::Int3& cells, const amr::Domain& domain) {
    return [values = std::make_shared<Buffer<double>>(std::move(values)), cells,
            domain](const Point& x, std::span<double> w) {
        std::size_t index = 0;
        for (int axis = 2; axis >= 0; --axis) {
            const double at =
                (x[axis] - domain.low[axis]) / (domain.high[axis] - domain.low[axis]) * cells[axis];
            index = index * cells[axis] +
                    static_cast<std::size_t>(std::clamp<double>(at, 0, cells[axis] - 1));
        }
        for (std::size_t field = 0; field < w.size(); ++field) {
            w[field] = (*values)[field * values->size() / w.size() + index];
        }
    };
}

} // namespace

std::vector<Option> ProblemOptions::options() {
    std::vector<Option> all{
        {"--problem", &problem_, "NAME",
         "riemann, blast, kelvin-helmholtz, pulse, swirl, burgers, vibe, ripple or sphere"},
        {"--equation", &equation_, "NAME",
         "In its place: euler, advection, burgers or wave, with --initial"},
        {"--initial", &initial, "FILE.npy",
         "The primitives on a uniform grid, as [field, z, y, x]"}};
    for (const auto& [name, placeholder, help] : std::initializer_list<std::array<const char*, 3>>{
             {"dimensions", "N", "1, 2 or 3 (default: the problem's own)"},
             {"cells", "N[,N,N]", "Of level 0, along every axis or along each"},
             {"domain", "X0,X1,...", "The ends of each axis"},
             {"boundaries", "NAME,...",
              "periodic, outflow or reflecting: for all, for each axis, or for each end"},
             {"gamma", "G", "The gas's ratio of specific heats (default 1.4)"},
             {"left", "RHO,U,P", "riemann: the state below the jump (default 1,0,1)"},
             {"right", "RHO,U,P", "riemann: the state above it (default 0.125,0,0.1)"},
             {"jump", "X", "riemann: where they meet (default 0.5)"},
             {"velocity", "U,V,W", "Of advection (default 1 along each axis)"},
             {"speed", "C", "Of waves (default 1)"},
             {"centre", "X,Y,Z", "Of a pulse or a ripple"},
             {"width", "W", "Of a pulse, a ripple or a blast: exp(-r²/W²)"},
             {"floor", "F", "sphere: --criterion own is then Ceballos's, with this least phi²"}}) {
        all.push_back({std::string("--") + name, &given_[name], placeholder, help});
    }
    return all;
}

ProblemOptions::Numbers ProblemOptions::take(const std::string& name, Numbers usual) {
    if (!given_[name].empty()) {
        const Words words("--" + name, joined(given_[name]), counted(usual.size(), "number"));
        words.expect(usual.size(), usual.size());
        for (std::size_t index = 0; index < usual.size(); ++index) {
            usual[index] = words.number(index);
        }
    }
    taken_[name] = joined(usual);
    return usual;
}

Point ProblemOptions::take_point(const std::string& name, const Point& usual, int count) {
    Point point{};
    std::ranges::copy(take(name, {usual.begin(), usual.begin() + count}), point.begin());
    return point;
}

amr::Bump ProblemOptions::take_bump(const amr::Bump& usual, int count) {
    return {take_point("centre", usual.centre, count), take_one("width", usual.width)};
}

int ProblemOptions::take_dimensions(int usual) {
    const std::size_t listed = given_["cells"].size();
    const double count =
        take_one("dimensions", listed == 2 || listed == 3 ? static_cast<int>(listed) : usual);
    refuse_if(count != 1 && count != 2 && count != 3,
              fmt::format("--dimensions is {}; it is 1, 2 or 3", count));
    return static_cast<int>(count);
}

Scenario ProblemOptions::gas(const std::string& name) {
    const double gamma = take_one("gamma", 1.4);
    if (name == "riemann") {
        const amr::Tube sod;
        const amr::Tube tube{take_point("left", sod.left, 3), take_point("right", sod.right, 3),
                             take_one("jump", 0.5), gamma};
        const auto speed = [&](const Point& w) {
            return std::abs(w[1]) + 1.8 * std::sqrt(gamma * w[2] / w[0]);
        };
        return {amr::riemann(take_dimensions(1), 128, tube), 0.2,
                std::max(speed(tube.left), speed(tube.right))};
    }
    if (name == "blast") {
        return {amr::blast(take_dimensions(3), 32, gamma, take_one("width", 0.02)), 0.05, 35};
    }
    return {
        amr::kelvin_helmholtz(take_dimensions(2), 64, gamma), 1.5, 2.6, {}, {.threshold = 1e-3}};
}

Scenario ProblemOptions::named(const std::string& name, const amr::Options& method) {
    if (name == "swirl") {
        const bool points =
            method.scheme == amr::Scheme::centred || method.scheme == amr::Scheme::automatic;
        return {amr::swirl(128, points), 2, 1, {}, {.order = points ? 6 : 0}};
    }
    if (name == "burgers") {
        return {amr::breaking_sine(take_dimensions(1), 128), 0.4, 1.5, {}, {.threshold = 1e-5}};
    }
    if (name == "vibe") {
        return {amr::vibe(128), 0.4, 4, {}, amr::vibe_options()};
    }
    if (name == "pulse") {
        const int count = take_dimensions(2);
        const Point velocity = take_point("velocity", {1, 1, 1}, count);
        return {amr::pulse(count, 64, velocity, take_bump({}, count)), 1,
                std::hypot(velocity[0], velocity[1], velocity[2])};
    }
    if (name == "ripple") {
        const int count = take_dimensions(2);
        const double speed = take_one("speed", 1);
        return {amr::ripple(count, 64, speed, take_bump({}, count)), 0.3 / speed,
                speed * std::sqrt(count)};
    }
    if (name == "sphere") {
        const double speed = take_one("speed", 1);
        const amr::Bump bump = take_bump({{1, 0, 0}, 0.1}, 3);
        return {amr::sphere_ripple(64, speed, bump, take_one("floor", 0)), 0.5 / speed, 1.7 * speed,
                bump.centre};
    }
    return gas(name);
}

Scenario ProblemOptions::from_array() {
    const auto file = io::ArrayFile::open(initial);
    const std::vector<std::size_t> sides = file->shape.sides;
    refuse_if(
        file->shape.complex || sides.size() < 2 || sides.size() > 4 ||
            std::ranges::min(sides) == 0 || std::ranges::max(sides) > 1 << 30,
        initial.string() +
            ": this is no array of real numbers as [field, z, y, x], [field, y, x] or [field, x]");
    const int count = static_cast<int>(sides.size()) - 1;
    Scenario scenario{{{}, amr::unit_box(1, amr::Boundary::outflow), {}, {}}, 0};
    amr::Model& model = scenario.problem.model;
    const std::size_t equation =
        pick("--equation", equation_, {"euler", "advection", "burgers", "wave"});
    taken_["equation"] = std::array{"euler", "advection", "burgers", "wave"}[equation];
    if (equation == 0) {
        model = amr::euler(count, take_one("gamma", 1.4));
    } else if (equation == 1) {
        model = amr::advection(count, take_point("velocity", {1, 1, 1}, count));
    } else {
        model = equation == 2 ? amr::burgers(count) : amr::wave(count, take_one("speed", 1));
    }
    refuse_if(sides[0] != model.names.size(),
              fmt::format("{}: its shape is ({}), so it has {} in {}-D; this equation needs {}: {}",
                          initial.string(), joined(sides), counted(sides[0], "field"), count,
                          model.names.size(), fmt::join(model.primitive_names, ", ")));
    amr::Int3& cells = scenario.problem.domain.cells;
    std::transform(sides.rbegin(), sides.rend() - 1, cells.begin(),
                   [](std::size_t side) { return static_cast<int>(side); });
    const amr::Int3 own = cells;
    shape(scenario.problem);
    const int level = std::ilogb(1.0 * own[0] / cells[0]);
    for (int axis = 0; axis < count; ++axis) {
        refuse_if(level < 0 || std::ldexp(cells[axis], level) != own[axis],
                  fmt::format("--cells must be the array's {} over one power of 2",
                              joined(std::span(own).first(count))));
    }
    scenario.problem.grid_level = level;
    Buffer<double> values = file->read();
    const auto bad =
        std::ranges::find_if_not(values, [](double value) { return std::isfinite(value); });
    refuse_if(bad != values.end(),
              fmt::format("{}: entry {} is not finite", initial.string(), bad - values.begin()));
    taken_["initial"] = fmt::format(
        "{:x}", io::checksum({reinterpret_cast<const char*>(values.data()), 8 * values.size()}));
    scenario.problem.initial = look_up(std::move(values), own, scenario.problem.domain);
    return scenario;
}

void ProblemOptions::shape(amr::Problem& problem) {
    amr::Domain& domain = problem.domain;
    const std::size_t count = problem.model.sphere ? 1 : problem.model.dimensions;
    if (!given_["cells"].empty()) {
        const Words words("--cells", joined(given_["cells"]),
                          count > 1 ? "one whole number, or one for each axis"
                                    : "one whole number");
        words.expect(1, count);
        for (std::size_t axis = 0; axis < count; ++axis) {
            words.require(words.count(axis % words.size()) <= 1 << 30,
                          "an axis has at most 2^30 cells");
            domain.cells[axis] = static_cast<int>(words.count(axis % words.size()));
        }
    }
    taken_["cells"] = joined(std::span(domain.cells).first(count));
    if (problem.model.sphere) {
        return;
    }
    Numbers ends(2 * count);
    for (std::size_t end = 0; end < ends.size(); ++end) {
        ends[end] = (end % 2 == 0 ? domain.low : domain.high)[end / 2];
    }
    ends = take("domain", ends);
    const std::vector<std::string>& words = given_["boundaries"];
    refuse_if(
        words.size() > 1 && words.size() != count && words.size() != 2 * count,
        fmt::format("--boundaries takes one name, one for each axis ({}), or one for each end ({})",
                    count, 2 * count));
    const std::vector<std::string> kinds{"outflow", "periodic", "reflecting"};
    for (std::size_t end = 0; end < ends.size(); ++end) {
        (end % 2 == 0 ? domain.low : domain.high)[end / 2] = ends[end];
        amr::Boundary& kind = domain.boundaries[end / 2][end % 2];
        if (!words.empty()) {
            kind = static_cast<amr::Boundary>(
                pick("--boundaries", words[end * words.size() / ends.size()], kinds));
        }
        taken_["boundaries"] += (end == 0 ? "" : ",") + kinds[static_cast<int>(kind)];
    }
}

Scenario ProblemOptions::read(const amr::Options& method) {
    const std::vector<std::string> names{"riemann", "blast", "kelvin-helmholtz", "pulse", "swirl",
                                         "burgers", "vibe",  "ripple",           "sphere"};
    refuse_if(equation_.empty() != initial.empty() || problem_.empty() == equation_.empty(),
              fmt::format("name a --problem ({}), or else an --equation and its --initial data",
                          fmt::join(names, ", ")));
    const std::string name = problem_.empty() ? "" : names[pick("--problem", problem_, names)];
    Scenario scenario = name.empty() ? from_array() : named(name, method);
    const amr::Problem& problem = scenario.problem;
    if (!name.empty()) {
        taken_["problem"] = name;
        shape(scenario.problem);
    }
    refuse_if(take_dimensions(problem.model.dimensions) != problem.model.dimensions,
              fmt::format("--dimensions: this problem has {}", problem.model.dimensions));
    for (const auto& [option, words] : given_) {
        refuse_if(!words.empty() && !taken_.contains(option),
                  fmt::format("--{} does not apply to this problem", option));
    }
    if (name != "blast" && name != "sphere") {
        scenario.through = taken_.contains("centre")
                               ? take_point("centre", amr::Bump{}.centre, problem.model.dimensions)
                               : middle(problem.domain);
    }
    const auto inside = [&](int axis, double x) {
        return problem.model.sphere ||
               (x >= problem.domain.low[axis] && x <= problem.domain.high[axis]);
    };
    refuse_if(name == "riemann" && !inside(0, take_one("jump", 0.5)),
              "--jump lies outside the domain");
    if (taken_.contains("width")) {
        for (int axis = 0; axis < problem.model.dimensions; ++axis) {
            refuse_if(!inside(axis, scenario.through[axis]),
                      "the bump's centre lies outside the domain");
        }
        wrap_round(scenario.problem, scenario.through);
        resolve_bump(scenario, method.levels);
    }
    return scenario;
}

/// A bump that is narrower than the base cells might fall between their samples.
void ProblemOptions::resolve_bump(Scenario& scenario, int levels) {
    amr::Problem& problem = scenario.problem;
    const double width = std::stod(taken_["width"]);
    const Point centre = scenario.through;
    const double length = problem.model.sphere ? std::hypot(centre[0], centre[1], centre[2]) : 1;
    amr::Region region{.level = levels, .until = 0};
    double widest = 0;
    for (int axis = 0; axis < 3; ++axis) {
        region.low[axis] = centre[axis] / length - 2 * width;
        region.high[axis] = centre[axis] / length + 2 * width;
        widest = std::max(widest, axis < problem.model.dimensions
                                      ? (problem.domain.high[axis] - problem.domain.low[axis]) /
                                            problem.domain.cells[axis]
                                      : 0);
    }
    widest = problem.model.sphere ? 0.5 * std::numbers::pi / problem.domain.cells[0] : widest;
    const double finest = std::ldexp(widest, -std::clamp(levels, 0, 30));
    refuse_if(
        finest > 4 * width,
        fmt::format(
            "--width is {:g}, and the finest cells are {:g} wide: take more --cells or --levels",
            width, finest));
    if (finest > 0.8 * width) {
        problem.samples.fill(static_cast<int>(std::ceil(2 * finest / width)) + 1);
    }
    if (levels > 0 && widest > width) {
        scenario.options.regions.push_back(region);
    }
}

std::string ProblemOptions::identity() const {
    std::string text;
    for (const auto& [name, value] : taken_) {
        text += fmt::format("{}--{} {}", text.empty() ? "" : " ", name, value);
    }
    return text;
}

} // namespace telar::app
