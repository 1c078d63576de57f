#include <telar/geometry/hierarchy.hpp>

#include <cmath>

namespace telar::amr {
namespace {

Point on_panel(const Domain& domain, int level, const Key& key, const Point& offset) {
    Point at{};
    for (int axis = 0; axis < domain.dimensions; ++axis) {
        at[axis] = domain.low[axis] +
                   (key.at[axis] * domain.block + offset[axis]) * domain.spacing(axis, level);
    }
    return at;
}

Point centre_of(const Int3& cell) {
    return {cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5};
}

struct Charted {
    int panel;
    Point at;
};

Charted chart(const Domain& domain, const Point& point) {
    if (!domain.sphere) {
        return {0, point};
    }
    const auto size = [](double value) { return std::abs(value); };
    const auto normal = static_cast<int>(std::ranges::max_element(point, {}, size) - point.begin());
    return {2 * normal + (point[normal] < 0 ? 1 : 0),
            {std::atan(point[(normal + 1) % 3] / size(point[normal])),
             std::atan(point[(normal + 2) % 3] / point[normal]), 0}};
}

struct Found {
    Hierarchy::Place place;
    Point centre;
};

/// The finest cell up to a level that holds a point, or is nearest to it.
Found find(const Hierarchy& hierarchy, const Charted& point, int level) {
    const Domain& domain = hierarchy.domain;
    for (;; --level) {
        Key key{point.panel};
        Int3 cell{};
        for (int axis = 0; axis < domain.dimensions; ++axis) {
            const auto index = static_cast<int>(std::clamp<double>(
                (point.at[axis] - domain.low[axis]) / domain.spacing(axis, level), 0,
                domain.cells_along(axis, level) - 1));
            key.at[axis] = index / domain.block;
            cell[axis] = index % domain.block;
        }
        if (const int block = hierarchy.levels.at(level).blocks.find(key); block >= 0) {
            return {{level, static_cast<std::size_t>(block), domain.interior().index(cell)},
                    on_panel(domain, level, key, centre_of(cell))};
        }
    }
}

std::vector<double> values_at(const Hierarchy& hierarchy, const Hierarchy::Place& place) {
    std::vector<double> all(hierarchy.names.size() + hierarchy.derived_names.size());
    hierarchy.read(place.level, place.block, place.cell, all);
    return all;
}

} // namespace

Point Domain::point(int level, const Key& key, const Point& offset) const {
    const Point at = on_panel(*this, level, key, offset);
    if (!sphere) {
        return at;
    }
    const double x = std::tan(at[0]);
    const double y = std::tan(at[1]);
    const double scale = 1 / std::sqrt(1 + x * x + y * y);
    const double sign = key.panel % 2 == 0 ? scale : -scale;
    Point vector{};
    vector[key.panel / 2] = sign;
    vector[(key.panel / 2 + 1) % 3] = scale * x;
    vector[(key.panel / 2 + 2) % 3] = sign * y;
    return vector;
}

double Domain::volume(int level, const Key& key, const Int3& cell) const {
    double product = 1;
    for (int axis = 0; axis < dimensions; ++axis) {
        product *= spacing(axis, level);
    }
    if (!sphere) {
        return product;
    }
    const Point at = on_panel(*this, level, key, centre_of(cell));
    const double xx = std::pow(std::tan(at[0]), 2);
    const double yy = std::pow(std::tan(at[1]), 2);
    return product * (1 + xx) * (1 + yy) / std::pow(1 + xx + yy, 1.5);
}

std::vector<std::string> Hierarchy::all_names() const {
    std::vector<std::string> all = names;
    all.insert(all.end(), derived_names.begin(), derived_names.end());
    return all;
}

void Hierarchy::read(int level, std::size_t block, int cell, std::span<double> all) const {
    for (std::size_t field = 0; field < names.size(); ++field) {
        all[field] = levels[level].values[block][field * domain.block_cells() + cell];
    }
    if (all.size() > names.size()) {
        derive(all.data(), &all[names.size()]);
    }
}

std::vector<double> Hierarchy::read(int level, std::size_t block) const {
    std::vector<double> one(names.size() + derived_names.size());
    std::vector<double> all(one.size() * domain.block_cells());
    for (int cell = 0; cell < domain.block_cells(); ++cell) {
        read(level, block, cell, one);
        for (std::size_t quantity = 0; quantity < one.size(); ++quantity) {
            all[quantity * domain.block_cells() + cell] = one[quantity];
        }
    }
    return all;
}

std::vector<Hierarchy::Tile> Hierarchy::leaf_tiles() const {
    std::vector<Tile> leaves;
    const int tiles = 1 << domain.dimensions;
    const int half = domain.block / 2;
    for (int level = 0; level < std::ssize(levels); ++level) {
        for (std::size_t at = 0; at < levels[level].blocks.size() * tiles; ++at) {
            const int tile = static_cast<int>(at % tiles);
            if (level + 1 == std::ssize(levels) ||
                levels[level + 1].blocks.find(levels[level].blocks[at / tiles].child(tile)) < 0) {
                leaves.push_back(
                    {level, at / tiles, {tile % 2 * half, tile / 2 % 2 * half, tile / 4 * half}});
            }
        }
    }
    return leaves;
}

void Hierarchy::each_leaf(const std::function<void(const Leaf&)>& visit) const {
    std::vector<double> fields(names.size());
    const Cuboid half = Cuboid::cube(domain.dimensions, 0, domain.block / 2);
    for (const Tile& tile : leaf_tiles()) {
        const Key& key = levels[tile.level].blocks[tile.block];
        for (int index = 0; index < half.cells(); ++index) {
            Int3 cell = half.cell(index);
            unroll<3>([&](int axis) { cell[axis] += tile.corner[axis]; });
            read(tile.level, tile.block, domain.interior().index(cell), fields);
            visit({tile.level, key, cell, domain.point(tile.level, key, centre_of(cell)),
                   domain.volume(tile.level, key, cell), fields});
        }
    }
}

std::vector<double> Hierarchy::totals() const {
    std::vector<long double> sums(names.size());
    const Cuboid half = Cuboid::cube(domain.dimensions, 0, domain.block / 2);
    std::vector<int> places(half.cells());
    std::vector<double> volumes(half.cells());
    for (int index = 0; index < half.cells(); ++index) {
        places[index] = domain.interior().index(half.cell(index));
    }
    for (const auto& [level, block, corner] : leaf_tiles()) {
        const Key& key = levels[level].blocks[block];
        std::ranges::fill(volumes, domain.volume(level, key, corner));
        for (int index = 0; index < half.cells() && domain.sphere; ++index) {
            volumes[index] = domain.volume(
                level, key, {corner[0] + half.cell(index)[0], corner[1] + half.cell(index)[1], 0});
        }
        const double* first = levels[level].values[block] + domain.interior().index(corner);
        for (long double& total : sums) {
            long double sum = 0;
            for (int index = 0; index < half.cells(); ++index) {
                sum += volumes[index] * first[places[index]];
            }
            total += sum;
            first += domain.block_cells();
        }
    }
    return {sums.begin(), sums.end()};
}

Hierarchy::Place Hierarchy::locate(const Point& point) const {
    return find(*this, chart(domain, point), static_cast<int>(levels.size()) - 1).place;
}

std::vector<double> Hierarchy::at(const Point& point) const {
    return values_at(*this, locate(point));
}

std::vector<double> Hierarchy::sample(const Point& point) const {
    const Charted wanted = chart(domain, point);
    const Found own = find(*this, wanted, static_cast<int>(levels.size()) - 1);
    const std::vector<double> centre = values_at(*this, own.place);
    std::vector<double> sum = centre;
    std::vector<double> least = centre;
    std::vector<double> most = centre;
    for (int axis = 0; axis < domain.dimensions; ++axis) {
        const double spacing = domain.spacing(axis, own.place.level);
        const double offset = (wanted.at[axis] - own.centre[axis]) / spacing;
        if (std::abs(offset) < 1e-6) {
            continue;
        }
        std::array<std::vector<double>, 2> slopes;
        for (int end = 0; end < 2; ++end) {
            Charted next{wanted.panel, own.centre};
            next.at[axis] += (2 * end - 1) * spacing;
            const Found other = find(*this, next, own.place.level);
            const double cells = (2 * end - 1) * (other.place.level < own.place.level ? 1.5 : 1);
            slopes[end] = values_at(*this, other.place);
            for (std::size_t index = 0; double& value : slopes[end]) {
                least[index] = std::min(least[index], value);
                most[index] = std::max(most[index], value);
                value = (value - centre[index++]) / cells;
            }
        }
        for (std::size_t index = 0; index < sum.size(); ++index) {
            const double a = slopes[0][index];
            const double b = slopes[1][index];
            const double bound = a * b > 0 ? 2 * std::min(std::abs(a), std::abs(b)) : 0;
            sum[index] = std::clamp(sum[index] + offset * std::clamp(0.5 * (a + b), -bound, bound),
                                    least[index], most[index]);
        }
    }
    return sum;
}

} // namespace telar::amr
