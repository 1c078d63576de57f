#include <telar/codelets/amr/parcels.hpp>
#include <telar/tasks/amr/packs.hpp>

namespace telar::amr {

Pool::Pool(Runtime& runtime, const Grain& grain, const Method& method)
    : runtime_(runtime), grain_(grain), block_numbers_(method.plan.block_numbers()) {
    const Plan& plan = method.plan;
    const Domain& domain = plan.domain;
    const double base = domain.base_cells() /
                        static_cast<double>(grain.ranks * std::max<std::size_t>(grain.gpus, 1));
    double cells = grain.cpus > 2 ? 1 << 15 : 1 << 16;
    if (grain.gpus > 0) {
        const double card = static_cast<double>(grain.card_bytes) / 100 / (8.0 * plan.fields);
        cells = std::min(plan.refined ? 1 << (16 + 2 * domain.dimensions) : base, card);
    }
    cells = std::min(cells, std::ldexp(base, domain.dimensions * method.options.levels));
    cells = method.options.pack_cells > 0 ? static_cast<double>(method.options.pack_cells) : cells;
    capacity_ = static_cast<int>(
        std::clamp<double>(std::ceil(cells / domain.block_cells()), 1, 1 << slot_bits));
    // Less would not repay its task.
    least_ = static_cast<int>(
        std::ceil(1.5e6 * method.tableau.stages() / method.flops() / domain.block_cells()));
}

std::shared_ptr<const Layout> Pool::lay_out(BlockSet blocks) const {
    auto layout = std::make_shared<Layout>();
    const std::size_t pieces = grain_.cpus == 1 ? 1 : 2 * grain_.cpus;
    for (std::size_t rank = 0; rank < grain_.ranks; ++rank) {
        const std::size_t first = blocks.size() * rank / grain_.ranks;
        const std::size_t count = blocks.size() * (rank + 1) / grain_.ranks - first;
        const std::size_t packs =
            std::max(divide_up(count, capacity_),
                     std::min(count / least_, grain_.gpus > 0 ? grain_.gpus : pieces));
        for (std::size_t pack = 0; pack < packs; ++pack) {
            const std::size_t begin = layout->pack_of.size();
            layout->pack_of.resize(first + count * (pack + 1) / packs,
                                   static_cast<int>(layout->packs.size()));
            layout->packs.push_back({static_cast<int>(begin),
                                     static_cast<int>(layout->pack_of.size() - begin),
                                     static_cast<int>(rank)});
        }
    }
    layout->blocks = std::move(blocks);
    return layout;
}

// The tile that has rested longest is the least likely to have readers left to wait for. Several
// cores need some to spare, or each task would wait for the one before it.
Lease Pool::take(int numbers, int owner) {
    auto& shelf = (*free_)[{numbers, owner}];
    if (shelf.size() <=
        (numbers == block_numbers_ && grain_.gpus == 0 ? 2 * (grain_.cpus - 1) : 0)) {
        const Tile<double>& tile =
            shelf.emplace_front(runtime_, numbers > 0 ? capacity_ : 1, std::max(numbers, 1), owner);
        runtime_.submit<Looped<Claim>>(grain_.hints(), tile);
        bytes_ += tile.size() * sizeof(double);
    }
    Lease lease(new Tile<double>(shelf.front()), [&shelf, kept = free_](const Tile<double>* tile) {
        shelf.push_back(*std::unique_ptr<const Tile<double>>(tile));
    });
    shelf.pop_front();
    return lease;
}

} // namespace telar::amr
