#pragma once

// Sets of blocks, and the places round a block. A regrid asks these some 70 times for each block.

#include <telar/geometry/lattice.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace telar::amr {

/// The keys of one level's blocks.
class BlockSet {
public:
    /// The key's index, or −1.
    int find(const Key& key) const { return table_[place(key)]; }
    void insert(const Key& key) {
        if (int& entry = table_[place(key)]; entry < 0) {
            entry = static_cast<int>(size());
            keys_.push_back(key);
            if (4 * size() > table_.size()) {
                index(4 * table_.size());
            }
        }
    }
    /// Along the Morton curve, panel by panel.
    void sort();

    std::size_t size() const { return keys_.size(); }
    const Key& operator[](std::size_t index) const { return keys_[index]; }
    auto begin() const { return keys_.begin(); }
    auto end() const { return keys_.end(); }
    bool operator==(const BlockSet& other) const { return keys_ == other.keys_; }

private:
    std::size_t place(const Key& key) const {
        std::uint64_t hash = (key.at[0] * 0x9e3779b97f4a7c15 + key.at[1] * 0xc2b2ae3d27d4eb4f +
                              key.at[2] * 0x8cb92ba72f3d8dd7 + key.panel * 0xd1b54a32d192ed03) >>
                             32;
        const std::size_t mask = table_.size() - 1;
        while (table_[hash & mask] >= 0 && keys_[table_[hash & mask]] != key) {
            ++hash;
        }
        return hash & mask;
    }
    void index(std::size_t places);

    std::vector<Key> keys_;
    std::vector<int> table_ = std::vector<int>(16, -1);
};

/// The place in the domain for one that is a step outside it: through a periodic end or, with
/// `seams`, on the next panel.
std::optional<Key> wrapped(const Domain& domain, int level, Key key, bool seams);

/// The place so many steps away, unless that leaves the domain. It leaves by one at most.
inline std::optional<Key> neighbour(const Domain& domain, int level, const Key& key,
                                    const Int3& step, bool seams = false) {
    const Key next{key.panel, {key.at[0] + step[0], key.at[1] + step[1], key.at[2] + step[2]}};
    bool inside = true;
    unroll<3>([&](int axis) {
        inside = inside && next.at[axis] >= 0 &&
                 next.at[axis] * domain.block < domain.cells[axis] << level;
    });
    return inside ? next : wrapped(domain, level, next, seams);
}

/// The place on the next panel, if the block lies at that edge of its own: −α, +α, −β or +β.
std::optional<Key> beyond_seam(const Domain& domain, int level, const Key& key, int edge);

/// The place on the next level of a tile that is the block's own (0, 1) or touches it (−1, 2).
inline std::optional<Key> child_at(const Domain& domain, int level, const Key& key,
                                   const Int3& tile, bool seams = false) {
    return neighbour(domain, level + 1, key.child(0), tile, seams);
}

} // namespace telar::amr
