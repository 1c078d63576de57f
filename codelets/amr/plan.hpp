#pragma once

// What the host tells the kernels.

#include <telar/geometry/lattice.hpp>

#include <cstdint>

namespace telar::amr {

enum class Scheme { automatic, split, unsplit, weno, upwind, centred };
enum class Riemann { automatic, hll, rusanov };
enum class Limiter { mc, minmod, van_leer };
enum class Criterion { detail, richardson, gradient, user, none };

inline constexpr int most_fields = 24;
inline constexpr int most_taps = 8;
inline constexpr int widest_halo = 4;
inline constexpr int longest_block = 64;
/// How far along a seam a block's ghosts look, in cells beyond its own.
inline constexpr int seam_reach = 8;

// Of a stage, for each cell, field and axis.
inline constexpr double hancock_flops = 60;
inline constexpr double fifth_order_flops = 130;
inline constexpr double centred_flops = 30;

/// The same for a whole run.
struct Plan {
    Domain domain;
    int fields = 1;
    int factors = 0;
    bool refined = false; ///< Whether there may be levels.
    bool poison = false;  ///< Scratch memory is NaN when a block begins.
    Scheme scheme = Scheme::split;
    Riemann riemann = Riemann::automatic;
    Limiter limiter = Limiter::mc;
    int order = 2;
    double dissipation = 0;
    int halo = 2;                  ///< Of a step.
    std::array<unsigned, 3> odd{}; ///< By axis, a bit for each field that a mirror negates.
    /// The parent cells along each axis that make a child: 3 or 5 averages, or 4, 6 or 8 points.
    int taps = 3;
    /// Of points, by the child's place among the children of those parents.
    std::array<std::array<double, most_taps>, std::size_t{2} * most_taps> child_weights{};
    /// Of the children that make a parent.
    std::array<double, most_taps> parent_weights{};

    TELAR_PORTABLE bool points() const { return scheme == Scheme::centred; }
    TELAR_PORTABLE bool hancock() const {
        return scheme == Scheme::split || scheme == Scheme::unsplit;
    }
    TELAR_PORTABLE int parent_taps() const { return points() ? taps : 2; }
    TELAR_PORTABLE int block_numbers() const { return fields * domain.block_cells(); }
    TELAR_PORTABLE int face_numbers() const { return block_numbers() / domain.block; }
    TELAR_PORTABLE int tile_numbers() const { return block_numbers() >> domain.dimensions; }
    /// A block's digest is all that its parent needs: its mean cells, and then the flux through
    /// each face, both at the parent's spacing.
    TELAR_PORTABLE int digest_numbers() const {
        return tile_numbers() +
               (points() ? 0 : 4 * domain.dimensions * tile_numbers() / domain.block);
    }
    /// A parent's ledger is its own flux through the three planes of each axis that bound tiles.
    TELAR_PORTABLE int ledger_numbers() const { return 3 * domain.dimensions * face_numbers(); }
};

/// Y₀ + Σ weights[j]·(Yⱼ − Y₀), of arrays whose tiles begin at `first[j]` in a task's list.
struct Blend {
    int terms = 1;
    std::array<int, 5> first{};
    std::array<double, 5> weights{};
};

/// What every task is told.
struct Order {
    Plan plan;
    int level = 0;
    int first_slot = 0; ///< It works on these blocks of its pack.
    int slots = 0;
    int halo = 0;
    bool corners = true; ///< Whether the halo has edges and corners, besides faces.
    double time = 0;
    Blend parents{};
};

// A block finds another through a link: the tile in the task's list, and the slot in that.
inline constexpr int slot_bits = 20;
inline constexpr int missing = -1; ///< The place is in the domain, but has no block.
inline constexpr int outside = -2;

/// A window is the columns of a block's row of links that show the blocks round one place. A row
/// has the block's own window and then, on the sphere, one for the place beyond each edge.
struct Window {
    static constexpr int panel = 0; ///< `outside` if the window is not used.
    static constexpr int key = 1;
    static constexpr int gaps = 4; ///< A bit for each place that is `missing`.
    static constexpr int siblings = 5;
    TELAR_PORTABLE static constexpr int parents(int dimensions) {
        return siblings + power(3, dimensions);
    }
    TELAR_PORTABLE static constexpr int columns(int dimensions) {
        return siblings + 2 * power(3, dimensions);
    }
};

/// A parent's row of links has its key, and then the blocks on the 4 × 4 × 4 tiles that are its
/// own or touch it.
struct Family {
    static constexpr int children = 4;
    TELAR_PORTABLE static constexpr Cuboid tiles(int dimensions) {
        return Cuboid::cube(dimensions, -1, 3);
    }
};

/// What the tasks on one pack have found. A later attempt outranks an earlier one, so a note never
/// has to be cleared.
struct Note {
    /// The attempt, and below it the leading bits of the highest rate of crossing cells.
    unsigned long long rate = 0;
    // The first bad cell of an attempt.
    unsigned failed = 0;
    int level = 0;
    int field = 0; ///< The one that is not finite; −1 if the state is not admissible.
    Key key{};
    Int3 cell{};
    double time = 0;
};

/// How a task fills in a note.
struct Verdict {
    unsigned attempt = 0; ///< 0 leaves the note alone.
    double scale = 1;     ///< The level's step over that of level 0.
};

/// One stage of a step. Its result is `own` + weight·step·f.
struct Stage {
    double step = 0;
    Blend own{};
    double weight = 1;
    double share = 1;      ///< Of its flux in that of the whole step.
    bool reversed = false; ///< The order of a split step's parts.
    bool careful = false;
    bool has_ledger = false;
    bool opens_ledger = true; ///< Its flux replaces what is there; else it is added.
    bool opens_digest = true;
    Verdict verdict{};
};

struct Tagging {
    Criterion criterion = Criterion::detail;
    double refine = 0;                         ///< Above this, a cell asks for a finer level,
    double keep = 0;                           ///< and above this for the one that is there.
    int buffer = 0;                            ///< So many cells round it are refined too.
    std::array<double, most_fields> weights{}; ///< One over each field's scale, or 0.
};

/// What a block asks for, as a bit for each tile of its `Family`.
struct Tags {
    unsigned long long refine = 0;
    unsigned long long keep = 0;
    unsigned peak = 0; ///< The leading bits of its highest indicator.
};

} // namespace telar::amr
