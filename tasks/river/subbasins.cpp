#include <telar/codelets/river/accumulate.hpp>
#include <telar/tasks/river/subbasins.hpp>

namespace telar::river {
namespace {

constexpr std::size_t most_donors = 8;

/// Sorted as a sub-basin is.
struct Tree {
    Buffer<std::uint32_t> cells;
    Buffer<std::int32_t> parents;
    std::size_t size = 0;

    void add(std::uint32_t cell, std::size_t parent) {
        cells[size] = cell;
        parents[size++] = static_cast<std::int32_t>(parent);
    }
};

Buffer<std::uint8_t> donors_by_cell(const Mosaic& grid, const Buffer<std::uint8_t>& codes) {
    const std::size_t margin = grid.frame.x.cells + 1;
    Buffer<std::uint8_t> donors(codes.size());
    // No cell points off the grid, so the ends of rows need no care.
    Crew(grid.runtime)
        .share(codes.size(), std::max<std::size_t>(1 << 18, 8 * margin), [&](Range range) {
            std::vector<std::uint8_t> near(range.size() + 2 * margin, no_direction);
            const std::size_t before = std::min(margin, range.begin);
            std::copy_n(&codes[range.begin - before],
                        std::min(range.end + margin, codes.size()) - range.begin + before,
                        &near[margin - before]);
            CoreLoops loops;
            cells(loops, 1, static_cast<int>(range.size()),
                  [from = &near[margin], to = &donors[range.begin],
                   stride = grid.tiling.columns](int, int at) {
                      to[at] = static_cast<std::uint8_t>(donors_of(from + at, stride));
                  });
        });
    return donors;
}

Tree grow(const Mosaic& grid, const Buffer<std::uint8_t>& codes, std::span<const Cell> outlets) {
    std::vector<std::size_t> widths{outlets.size()};
    while (widths.size() == 1 || widths.back() > 1) {
        widths.push_back(std::max<std::size_t>(1, divide_up(widths.back(), most_donors)));
    }
    const std::size_t room = codes.size() + outlets.size() + widths.size();
    if (room >> 31 != 0) {
        throw InputError("routing takes fewer than 2^31 cells and outlets");
    }
    Tree tree{Buffer<std::uint32_t>(room), Buffer<std::int32_t>(room)};
    std::size_t above = 0;
    for (std::size_t level = widths.size(); level-- > 0;) {
        const std::size_t first = tree.size;
        for (std::size_t at = 0; at < widths[level]; ++at) {
            tree.add(level == 0 ? outlets[at] : Subbasin::no_cell, above + at / most_donors);
        }
        above = first;
    }
    const Buffer<std::uint8_t> donors = donors_by_cell(grid, codes);
    for (std::size_t node = above; node < tree.size; ++node) {
        __builtin_prefetch(&donors[tree.cells[std::min(node + 16, tree.size - 1)]]);
        const std::uint32_t cell = tree.cells[node];
        if (tree.size + simd::count_bits(donors[cell]) > room) {
            throw InputError("one of the outlets lies upstream of another");
        }
        for (unsigned left = donors[cell]; left != 0; left &= left - 1) {
            tree.add(grid.below(cell, left), node);
        }
    }
    tree.cells.resize(tree.size);
    tree.parents.resize(tree.size);
    return tree;
}

} // namespace

std::vector<Subbasin> cut(const Mosaic& grid, const Buffer<std::uint8_t>& codes,
                          std::span<const Cell> outlets, std::size_t size) {
    std::vector<Cell> all;
    for (auto at = codes.begin();
         outlets.empty() && (at = std::find(at, codes.end(), outlet)) != codes.end(); ++at) {
        all.push_back(at - codes.begin());
    }
    Tree tree = grow(grid, codes, outlets.empty() ? all : outlets);
    std::vector<Subbasin> pieces(1);
    if (size >= tree.size) {
        pieces[0] = {std::move(tree.cells), std::move(tree.parents), {}};
        return pieces;
    }
    // An inlet weighs so much that a task has no more of them than an Across spans.
    const auto inlet_weight = static_cast<std::uint32_t>(size / 12 + 1);
    std::vector<std::uint32_t> weights(tree.size, 1);
    for (std::size_t node = tree.size - 1; node > 0; --node) {
        weights[tree.parents[node]] += weights[node] >= size ? inlet_weight : weights[node];
    }
    struct Home {
        std::uint32_t piece;
        std::int32_t node;
    };
    Buffer<Home> homes(tree.size);
    const auto add = [&](Home parent, std::uint32_t cell) {
        Subbasin& piece = pieces[parent.piece];
        piece.cells.push_back(cell);
        piece.parents.push_back(parent.node);
        return Home{parent.piece, static_cast<std::int32_t>(piece.cells.size() - 1)};
    };
    for (std::size_t node = 0; node < tree.size; ++node) {
        Home parent = node == 0 ? Home{} : homes[tree.parents[node]];
        if (node > 0 && weights[node] >= size) {
            const auto inlet = static_cast<std::uint32_t>(add(parent, Subbasin::no_cell).node);
            const auto piece = static_cast<std::uint32_t>(pieces.size());
            pieces[parent.piece].inlets.push_back({inlet, piece});
            pieces.emplace_back().cells.reserve(weights[node]);
            pieces.back().parents.reserve(weights[node]);
            parent = {piece, 0};
        }
        homes[node] = add(parent, tree.cells[node]);
    }
    return pieces;
}

} // namespace telar::river
