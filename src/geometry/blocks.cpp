#include <telar/geometry/blocks.hpp>

namespace telar::amr {
namespace {

bool before(const Key& a, const Key& b) {
    int axis = 2;
    for (int other = 1; other >= 0; --other) {
        const int known = a.at[axis] ^ b.at[axis];
        const int differing = a.at[other] ^ b.at[other];
        axis = known < differing && known < (known ^ differing) ? other : axis;
    }
    return std::pair(a.panel, a.at[axis]) < std::pair(b.panel, b.at[axis]);
}

} // namespace

void BlockSet::index(std::size_t places) {
    table_.assign(places, -1);
    for (std::size_t at = 0; at < size(); ++at) {
        table_[place(keys_[at])] = static_cast<int>(at);
    }
}

void BlockSet::sort() {
    std::ranges::sort(keys_, before);
    index(table_.size());
}

std::optional<Key> wrapped(const Domain& domain, int level, Key key, bool seams) {
    int crossed = -1;
    for (int axis = 0; axis < domain.dimensions; ++axis) {
        const int blocks = domain.blocks_along(axis, level);
        if (key.at[axis] >= 0 && key.at[axis] < blocks) {
            continue;
        }
        if (domain.boundaries[axis][0] == Boundary::periodic) {
            key.at[axis] += key.at[axis] < 0 ? blocks : -blocks;
        } else if (domain.sphere && seams && crossed < 0) {
            crossed = axis;
        } else {
            return std::nullopt;
        }
    }
    if (crossed < 0) {
        return key;
    }
    const Seam seam = Seam::of(key.panel, crossed, key.at[crossed] > 0 ? 1 : 0);
    const int last = domain.blocks_along(0, level) - 1;
    Key beyond{seam.panel};
    beyond.at[seam.axis] = seam.side * last;
    beyond.at[1 - seam.axis] = seam.reversed ? last - key.at[1 - crossed] : key.at[1 - crossed];
    return beyond;
}

std::optional<Key> beyond_seam(const Domain& domain, int level, const Key& key, int edge) {
    Int3 step{};
    step[edge / 2] = 2 * (edge % 2) - 1;
    const auto place = neighbour(domain, level, key, step, true);
    return place && place->panel != key.panel ? place : std::nullopt;
}

} // namespace telar::amr
