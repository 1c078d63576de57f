#include <telar/runtime/reduce.hpp>
#include <telar/tasks/terrain/samples.hpp>

namespace telar::terrain {

Replicated<double> Surfaces::in_tiles(Runtime& runtime, const Pass& pass) const {
    std::vector<double> both(
        std::max<std::size_t>(1, anchor.empty() ? trend.size() : 2 * pass.terms()));
    std::ranges::copy(trend, both.begin());
    std::ranges::copy_backward(anchor, both.end());
    return {runtime, both};
}

const Tile<double>& Ledger::next(int rank) {
    std::vector<Tile<double>>& pages = pages_[rank];
    // With two for a card, the next task's data arrive while one runs. Large pages take long to add
    // up.
    const std::size_t each = grain_.gpus == 0 && pass_.sums() > 1 << 15 ? 1 : 2;
    const std::size_t index =
        used_[rank]++ % (each * (grain_.gpus > 0 ? grain_.gpus : grain_.cpus));
    if (index == pages.size()) {
        runtime_.submit<Zero>(grain_.hints(), pages.emplace_back(runtime_, pass_.sums(), 1, rank));
    }
    return pages[index];
}

Sums Ledger::total() {
    std::vector<Tile<double>> all;
    for (const std::vector<Tile<double>>& pages : pages_) {
        all.insert(all.end(), pages.begin(), pages.end());
    }
    const auto sums = reduce(runtime_, all, grain_.hints()).read();
    const double* moments = sums.begin() + Pass::scalars + (pass_.project ? pass_.terms() : 0);
    return {sums[0],
            sums[1],
            sums[2],
            sums[3],
            {sums.begin() + Pass::scalars, moments},
            {moments, sums.end()}};
}

void thin_out(std::span<const double> values, std::size_t first, std::size_t stride,
              std::vector<double>& kept) {
    for (std::size_t at = (stride - first % stride) % stride; at < values.size(); at += stride) {
        if (!std::isnan(values[at])) {
            kept.push_back(values[at]);
        }
    }
}

} // namespace telar::terrain
