#pragma once

// An equation with its type erased: what the host needs to know of it, and how to submit its
// codelets.

#include <telar/codelets/amr/plan.hpp>
#include <telar/runtime/tile.hpp>

namespace telar::amr {

/// What all of an equation's tasks take.
struct Launch {
    Runtime& runtime;
    Hints hints;
    const Order& order;
    const Tile<int>& links;
    std::span<const Tile<double>> read;
};

struct Model {
    template <class... Arguments>
    using Submit = std::function<void(const Launch&, const Arguments&...)>;
    using Convert = std::function<void(const double* from, double* to)>;
    using Pack = Tile<double>;

    int dimensions = 1;
    int factors = 0;
    std::vector<std::string> names, primitive_names;
    Convert primitive, conserved;
    std::optional<std::array<unsigned, 3>> odd;
    bool flux_form = false;
    bool sphere = false;
    bool linear = false;
    bool mixed = false;
    bool has_bounds = false;
    bool has_boundary = false;
    bool own_outflow = false;
    bool has_indicator = false;
    bool on_gpus = false;

    Submit<Stage, Pack, Pack, Pack, Tile<Note>> hancock, stage;
    Submit<Tagging, Tile<Tags>> tag;
    Submit<Pack> digest;
    Submit<bool, Verdict, Pack, Pack, Tile<Note>> synchronise;
    Submit<Verdict, Pack, Tile<Note>> remap;
};

} // namespace telar::amr
