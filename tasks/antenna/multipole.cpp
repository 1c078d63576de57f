#include <telar/tasks/antenna/near.hpp>
#include <telar/tasks/antenna/operator.hpp>
#include <telar/tasks/antenna/tree.hpp>

namespace telar::antenna {
namespace {

/// The plane-wave multipole method, with a spectrum for each Cartesian part. The way back has the
/// same cells with the roles exchanged, and so is the exact transpose.
template <class T>
class ByMultipole final : public Reciprocal<T> {
public:
    ByMultipole(Runtime& runtime, const Grain& grain, const Link& link, const Plan& plan)
        : tree_(tree_of(Crew(runtime), link.facets.sites, link.receivers.sites, plan.leaf)),
          scheme_(plan.scheme),
          ends_{{{runtime, grain, link.facets, tree_.source_order, link.sides, plan.cost},
                 {runtime, grain, link.receivers, tree_.target_order, link.sides, plan.cost}}},
          leaves_{{{ends_[0], tree_, &Cell::sources}, {ends_[1], tree_, &Cell::targets}}} {
        scheme_.sides = 3 * link.sides;
    }

private:
    struct Way {
        waves::Multipole<T> far;
        Near<T> near;
    };

    const End<T>& end(int index) const override { return ends_[index]; }

    std::unique_ptr<Way> make_way(int from, const Octree& tree) const {
        Runtime& runtime = ends_[0].runtime;
        const std::size_t level = tree.levels.size() - 1;
        const std::vector<Run>& members = leaves_[1 - from].members;
        const auto runs =
            Lists<Run>::make(Crew(runtime), members.size(), [&](std::size_t leaf, auto& list) {
                if (members[leaf].size() > 0) {
                    append_near(tree, scheme_.top, level, leaf, list);
                }
            });
        std::unique_ptr<Way> way(new Way{{runtime, ends_[0].grain, ends_[0].grain, tree, scheme_},
                                         {ends_[from], ends_[1 - from], members, runs}});
        way->far.resize(scheme_.sides);
        return way;
    }

    void carry(int from) override {
        if (!ways_[from]) {
            ways_[from] =
                from == 0
                    ? make_way(0, tree_)
                    : make_way(1, tree_of(Crew(ends_[0].runtime), ends_[1].ports.sites,
                                          ends_[0].ports.sites, tree_.levels.back().lattice.side));
        }
        auto& [far, near] = *ways_[from];
        leaves_[from].send(far);
        far.ascend();
        far.descend();
        // The method gives e^{−jkR}/4πR, and the pairs e^{−jkR}/kR.
        leaves_[1 - from].receive(far, 2);
        near.add();
    }

    Octree tree_;
    waves::Scheme scheme_;
    std::array<End<T>, 2> ends_;
    std::array<Leaves<T>, 2> leaves_;
    std::array<std::unique_ptr<Way>, 2> ways_;
};

} // namespace

template <class T>
std::unique_ptr<Operator<T>> make_multipole(Runtime& runtime, const Grain& grain, const Link& link,
                                            const Plan& plan) {
    return std::make_unique<ByMultipole<T>>(runtime, grain, link, plan);
}

template std::unique_ptr<Operator<float>> make_multipole(Runtime&, const Grain&, const Link&,
                                                         const Plan&);
template std::unique_ptr<Operator<double>> make_multipole(Runtime&, const Grain&, const Link&,
                                                          const Plan&);

} // namespace telar::antenna
