#pragma once

#include <telar/codelets/antenna/pairs.hpp>
#include <telar/geometry/lists.hpp>
#include <telar/tasks/antenna/end.hpp>

namespace telar::antenna {

/// Adds the fields of some of one end's dipoles to the other end, pair by pair.
template <class T>
class Near {
public:
    /// Each group of the targets' rows has its members, and its runs of the sources' rows.
    Near(const End<T>& sources, const End<T>& targets, const std::vector<Run>& members,
         const Lists<Run>& runs)
        : sources_(sources), targets_(targets), from_(sources.places()), to_(targets.places()),
          members_(targets.runtime, members), runs_(targets.runtime, runs.items),
          starts_(targets.runtime, runs.starts) {
        for (const Share& share : targets.shares(members)) {
            PairWork& work = work_.emplace_back(
                PairWork{share, 0, sources.ports.kinds(), targets.ports.kinds()});
            for (std::uint32_t group = share.groups.begin; group < share.groups.end; ++group) {
                const double own = std::min(members[group].end, share.rows.end) -
                                   std::max(members[group].begin, share.rows.begin);
                std::ranges::for_each(runs[group],
                                      [&](Run run) { work.pairs += own * run.size(); });
            }
        }
    }

    void add() const {
        for (std::size_t index = 0; const auto& tile : targets_.sites) {
            if (const PairWork& work = work_[index++]; work.pairs > 0) {
                targets_.runtime.template submit<Looped<AddPairs<T>>>(
                    targets_.grain.hints(), tile, work, sources_.sites, to_.beside(tile),
                    from_.beside(tile), members_.beside(tile), starts_.beside(tile),
                    runs_.beside(tile));
            }
        }
    }

private:
    const End<T>& sources_;
    const End<T>& targets_;
    Replicated<Place<T>> from_, to_;
    Replicated<Run> members_, runs_;
    Replicated<std::uint32_t> starts_;
    std::vector<PairWork> work_;
};

} // namespace telar::antenna
