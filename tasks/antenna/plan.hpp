#pragma once

// Which operator serves a link, and how finely.

#include <telar/tasks/antenna/link.hpp>
#include <telar/tasks/antenna/rings.hpp>
#include <telar/tasks/blocks/grain.hpp>
#include <telar/tasks/blocks/waves/scheme.hpp>
#include <telar/tuning/knobs.hpp>

#include <set>

namespace telar::antenna {

struct Demand {
    double tolerance = 1e-4;  ///< A product's relative error.
    double products = 1;      ///< About so many will be made; with more than one, half are adjoint.
    tuning::Settings knobs{}; ///< `method` and `precision`, where the user fixed them.
    double margin = 1;        ///< How many times finer than the tolerance to aim.
    std::set<std::string> failed{}; ///< The methods that missed the tolerance in spite of a margin.

    double accuracy() const { return tolerance / margin; }
};

/// Throws InputError for a tolerance out of range, or a knob that is unknown or illegal.
void check_demand(const Demand& demand);

/// Counted in multiply-adds of single precision, of which a core makes 5e10 a second.
struct Cost {
    double product = 0;
    double setup = 0; ///< On the workers.
    double host = 0;  ///< Set-up that each rank does on its cores.
    double tasks = 0; ///< Of a product, one after the other.
    double bytes = 0;
};

struct Plan {
    std::string method = "recomputed";
    bool single = false;
    Cost cost{};
    // For `modal` and `fmm`: the side of the tree's leaves, in wavelengths, and its levels' waves.
    double leaf = 0;
    waves::Scheme scheme{};
    // For `modal`.
    Point centre{};
    std::uint32_t degree = 0;
    Rings rings{};

    /// The modes come from the faces of a box, and not from a tree.
    bool by_faces() const { return method == "modal" && leaf == 0; }
    double flops(double products) const {
        return (products * cost.product + cost.setup) / (single ? 2 : 1);
    }
    /// For a report.
    tuning::Settings choices() const;
};

/// The cheapest plan. `stored` becomes `recomputed` where the matrix does not fit in memory. Throws
/// InputError if the method that was fixed cannot serve the link.
Plan make_plan(const Crew& crew, const Grain& grain, const Link& link, const Demand& demand);

/// The facets' part of a modal plan, in double precision, for their far field.
Plan pattern_plan(const Grain& grain, const Link& link, double accuracy);

/// After a plan's check found this error, asks for a finer plan or another method. Throws
/// NumericalError if there is none.
void tighten(Demand& demand, const Plan& plan, double error);

/// The memory that a job's operators may take, on all of its ranks.
double memory_for(const Grain& grain);

} // namespace telar::antenna
