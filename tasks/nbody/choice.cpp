#include <telar/runtime/error.hpp>
#include <telar/tasks/nbody/choice.hpp>

#include <fmt/format.h>

namespace telar::nbody {
namespace {

const std::vector<std::string> precisions{"single", "mixed", "double"};

/// The least tolerance of each precision.
constexpr std::array least_tolerances{1e-5, 1e-6, 1e-13};
/// The multipole method's sums are longer, and cancel more.
constexpr double least_in_mixed_multipoles = 1e-5;

std::vector<int> orders(Precision precision, bool soft) {
    const auto list = []<int... Order>(std::integer_sequence<int, Order...>) {
        return std::vector{Order...};
    };
    using laplace::Orders;
    if (precision == Precision::full) {
        return soft ? list(Orders<double, true>{}) : list(Orders<double, false>{});
    }
    return soft ? list(Orders<float, true>{}) : list(Orders<float, false>{});
}

/// Fitted to Plummer spheres and uniform cubes, whose 99th percentile it brings to a third of the
/// tolerance. That of a thin disc is about twice as large.
double error_for(int order, double tolerance) {
    const double error = tolerance / 6.3;
    return error * std::pow(std::min(1.0, error * std::pow(10, (order + 1) / 2.0)), 0.37);
}

/// For a body in single precision: a fixed part, and one that grows with the neighbours. Fitted to
/// the times of a core; a GPU ranks the orders alike.
double multipole_flops(int order, double tolerance) {
    return 8000 + 20 * std::pow(order, 2.3) * std::pow(tolerance, -2.6 / order);
}

double default_tolerance(const Census& census, const tuning::Settings& knobs) {
    const auto fixed = [&](const char* name, const char* value) {
        return knobs.contains(name) && knobs.at(name) == value;
    };
    if (fixed("precision", "single") || fixed("precision", "mixed")) {
        return fixed("precision", "single") ? 1e-3 : least_in_mixed_multipoles;
    }
    const bool multipoles = fixed("method", "fmm") || knobs.contains("order");
    return fixed("method", "direct") || (census.sources <= Choice::most_exact && !multipoles)
               ? 1e-12
               : 1e-6;
}

} // namespace

Choice Choice::make(const Census& census, const ForceOptions& options, bool gpu) {
    const tuning::Settings& fixed = options.knobs;
    const double tolerance = options.tolerance.value_or(default_tolerance(census, fixed));
    require(tolerance >= least_tolerances.back() && tolerance <= 0.1, "the tolerance", tolerance,
            "from 1e-13 to 0.1");
    const auto choice_of = [&](const tuning::Settings& settings) {
        const int order = settings.at("method") == "fmm" ? std::stoi(settings.at("order")) : 0;
        const auto precision =
            std::ranges::find(precisions, settings.at("precision")) - precisions.begin();
        return Choice{census.law,
                      tolerance,
                      static_cast<Precision>(precision),
                      order,
                      error_for(order, tolerance),
                      fixed.contains("method") || fixed.contains("order"),
                      fixed.contains("precision"),
                      census.planar};
    };
    constexpr double never = std::numeric_limits<double>::infinity();
    const auto cost = [&](const tuning::Settings& settings) {
        const Choice choice = choice_of(settings);
        const bool narrow = choice.precision != Precision::full;
        if (choice.order == 0 ? fixed.contains("order")
                              : std::ranges::count(orders(choice.precision, census.law.plummer > 0),
                                                   choice.order) == 0) {
            return never;
        }
        if (tolerance < least_tolerances[static_cast<int>(choice.precision)]) {
            return never;
        }
        // Single precision is for those who ask: it loses close pairs, which a sample can miss.
        if (narrow && !choice.keeps_precision &&
            (choice.precision == Precision::single || !census.moderate ||
             tolerance < least_in_mixed_multipoles)) {
            return never;
        }
        // Its many small steps keep a GPU waiting; and a small sum may as well be exact.
        const double start = narrow ? 1.6e10 : 8e10;
        return choice.flops(census.sources, census.wanted) + (choice.order > 0 && gpu ? start : 0) +
               (choice.exact() ? 0 : 1e6);
    };
    const tuning::Settings settings = tuning::choose({{{"method", {"direct", "fmm"}},
                                                       {"precision", precisions},
                                                       {"order", {"3", "5", "7", "9"}}},
                                                      cost},
                                                     fixed);
    if (cost(settings) == never) {
        const bool soft = census.law.plummer > 0;
        throw InputError(fmt::format(
            "no way to meet the tolerance {:g} with these settings: single precision reaches 1e-5 "
            "and mixed 1e-6; and only the method fmm has an order, which here is {} in mixed "
            "precision and {} in double",
            tolerance, fmt::join(orders(Precision::mixed, soft), ", "),
            fmt::join(orders(Precision::full, soft), ", ")));
    }
    return choice_of(settings);
}

bool Choice::tighten(double measured) {
    const double excess = measured / tolerance;
    const double floor = error_for(order, tolerance) / (precision == Precision::full ? 1e4 : 100);
    if (order > 0 && std::isfinite(excess) && error > floor) {
        error /= std::min(1.5 * excess, 30.0);
    } else if (precision != Precision::full && !keeps_precision) {
        precision = Precision::full;
        order = order > 0 ? orders(precision, law.plummer > 0).back() : 0;
        error = error_for(order, tolerance);
    } else if (order > 0 && !keeps_method) {
        order = 0;
    } else {
        return false;
    }
    return true;
}

Pairing Choice::pairing() const {
    Pairing pairing{law, precision, planar};
    // Double precision needs no origin, and would lose digits to one.
    pairing.law.origin = precision == Precision::full ? Vector3{} : law.origin;
    return pairing;
}

laplace::Scheme Choice::scheme() const {
    return {pairing().law, order, order > 7 ? 48U : 32U, error};
}

double Choice::flops(std::size_t sources, Range wanted) const {
    const auto masses = static_cast<double>(sources);
    const auto rows = static_cast<double>(wanted.end);
    if (order == 0) {
        return pairing().flops() * masses *
               ((wanted.begin == 0 ? masses / 2 : 0) + 0.8 * (rows - masses));
    }
    return rows * multipole_flops(order, tolerance) * (precision == Precision::full ? 2.2 : 1);
}

std::size_t Choice::bytes(std::size_t rows) const {
    return rows * (order == 0 ? 130 : 260);
}

tuning::Settings Choice::settings() const {
    tuning::Settings settings{{"method", order == 0 ? "direct" : "fmm"},
                              {"precision", precisions[static_cast<int>(precision)]},
                              {"tolerance", fmt::format("{:g}", tolerance)}};
    if (order > 0) {
        settings["order"] = std::to_string(order);
    }
    return settings;
}

} // namespace telar::nbody
