#include <telar/runtime/error.hpp>
#include <telar/tasks/river/rain.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>

namespace telar::river {
namespace {

bool is_depth(double depth) {
    return depth >= 0 && depth <= 1e6;
}

} // namespace

Rainfall::Rainfall(Crew crew, Rain rain, std::size_t cells, Check check)
    : before(rain.grid ? cells : 1), after(before.size()), crew_(crew), rain_(std::move(rain)),
      check_(std::move(check)) {
    if (rain_.ends.empty() || rain_.depths.size() != (uniform() ? rain_.ends.size() : 0)) {
        throw InputError("rain needs intervals, and either a depth for each or a grid");
    }
    for (std::size_t at = 0; at < rain_.ends.size(); ++at) {
        if (!std::isfinite(rain_.ends[at]) ||
            rain_.ends[at] <= (at == 0 ? 0 : rain_.ends[at - 1])) {
            throw InputError(
                fmt::format("the rain's interval {} does not end after it begins", at + 1));
        }
        if (uniform() && !is_depth(rain_.depths[at])) {
            throw InputError(fmt::format("the rain's interval {} has a depth of {} m", at + 1,
                                         rain_.depths[at]));
        }
    }
    crew_.each(after.size(), [&](std::size_t cell) { after[cell] = 0; });
}

Rainfall::When Rainfall::at(double time) const {
    const std::vector<double>& ends = rain_.ends;
    const std::size_t interval =
        std::lower_bound(ends.begin(), ends.end() - 1, time) - ends.begin();
    const double begin = interval == 0 ? 0 : ends[interval - 1];
    return {interval, std::min((time - begin) / (ends[interval] - begin), 1.0)};
}

void Rainfall::reach(std::size_t interval) {
    for (; reached_ <= interval; ++reached_) {
        std::swap(before, after);
        if (uniform()) {
            after[0] = before[0] + rain_.depths[reached_];
            continue;
        }
        rain_.grid(reached_, after);
        std::atomic<bool> odd = false;
        crew_.each(after.size(), [&](std::size_t cell) {
            if (!is_depth(after[cell])) {
                odd.store(true, std::memory_order_relaxed);
            }
        });
        for (std::size_t cell = 0; cell < after.size() && odd; ++cell) {
            if (!is_depth(after[cell])) {
                check_(std::exchange(after[cell], 0), reached_, cell);
            }
        }
        crew_.each(after.size(), [&](std::size_t cell) { after[cell] += before[cell]; });
    }
}

} // namespace telar::river
