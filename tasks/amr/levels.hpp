#pragma once

// The levels of a run, and the tasks on one of them.

#include <telar/tasks/amr/links.hpp>

namespace telar::amr {

/// The cells of a level, at one stage.
struct Array {
    std::vector<Lease> packs;
    /// What other ranks have been sent, in packs of their own.
    std::map<std::shared_ptr<const Links::Import>, Lease> mirrors{};
};

/// A step writes new arrays, so a copy of the levels is a state to go back to.
struct Level {
    std::shared_ptr<const Layout> layout;
    std::shared_ptr<const Links> links, family;
    std::shared_ptr<Array> now;
    std::vector<std::shared_ptr<Array>>
        stages;                          ///< Of its last step, until the next level catches up.
    std::vector<Lease> digests, ledgers; ///< By pack.
    std::vector<Tile<Tags>> tags;        ///< By run of `links`.
};

/// One step of a level.
struct Moment {
    double time = 0;
    double step = 0;
    double theta = 0; ///< Where it begins in the parent's step.
    bool reversed = false;
    bool careful = false;
    Verdict verdict{};
};

class Levels {
public:
    Levels(Runtime& runtime, Model model, Method method);

    Runtime& runtime;
    const Model model;
    const Method method;
    const Grain grain;
    Pool pool;
    std::vector<Level> all;

    int finest() const { return static_cast<int>(all.size()) - 1; }

    /// Throws if levels of so many blocks would not fit in memory.
    void check_room(double blocks) const;
    /// Gives the levels from `first` on these blocks; an empty one ends them. `fill(level, former)`
    /// sets the cells of each level that has changed.
    void rebuild(int first, std::vector<BlockSet> blocks,
                 const std::function<void(int, Level)>& fill);
    /// A pack of a level's present cells. It is taken from the pool when first asked for.
    const Lease& pack(int level, int index);

    void step(int level, const Moment& moment);
    /// Corrects a level by the next one, which has caught up with it at `time`.
    void synchronise(int level, double time, bool refluxes, const Verdict& verdict);
    /// The parent stands at θ of its last step. At 0 it has not begun it.
    void tag(int level, double time, double theta, const Tagging& tagging);
    void remap(int level, Level former, double time, const Verdict& verdict);
    /// Notes the state of cells that no step has made.
    void inspect(int level, double time, const Verdict& verdict);

    // These wait.
    std::vector<Tags> take_tags(int level);
    Note collect_notes();

private:
    using Terms = std::vector<std::pair<std::shared_ptr<Array>, double>>;

    void link_family(int index);
    const Tile<double>& bring(Array& array, const Links::Source& source, int rank);
    const Tile<Note>& note(int level, int pack);
    Order order(int level, double time, int halo, bool corners) const;
    Terms parents_at(int level, int stage, double theta) const;
    /// Calls `submit(launch, pack)` for each run. `own` gets the blend of `earlier`. It lets go of
    /// each pack of `near` after its last reader.
    void launch(const Links& links, Order order, std::vector<Lease> near, const Terms& parents,
                const std::function<void(const Launch&, int)>& submit, const Terms& earlier = {},
                Blend* own = nullptr);

    std::map<Int3, Tile<Note>> notes_; ///< By rank, level and the pack's place among the rank's.
};

} // namespace telar::amr
