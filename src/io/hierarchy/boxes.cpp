#include <telar/geometry/cluster.hpp>
#include <telar/io/hierarchy/boxes.hpp>

#include <map>

namespace telar::io {

using amr::Cuboid, amr::Int3;

std::vector<Cuboid> merged_boxes(const amr::Hierarchy& hierarchy, int level) {
    const amr::Domain& domain = hierarchy.domain;
    const int most = std::array{1 << 18, 512, 64}[domain.dimensions - 1] / domain.block;
    std::map<Int3, std::vector<Int3>> districts;
    for (const amr::Key& key : hierarchy.levels[level].blocks) {
        districts[{key.at[2] / most, key.at[1] / most, key.at[0] / most}].push_back(key.at);
    }
    std::vector<Cuboid> boxes;
    for (const auto& [district, places] : districts) {
        for (Cuboid box : amr::cluster(places, 1)) {
            for (int axis = 0; axis < domain.dimensions; ++axis) {
                box = box.along(axis, box.low[axis] * domain.block, box.high[axis] * domain.block);
            }
            boxes.push_back(box);
        }
    }
    return boxes;
}

std::vector<double> box_values(const amr::Hierarchy& hierarchy, int level, const Cuboid& box) {
    const int side = hierarchy.domain.block;
    const Cuboid block = hierarchy.domain.interior();
    const Cuboid blocks{
        {box.low[0] / side, box.low[1] / side, box.low[2] / side},
        {box.high[0] / block.size(0), box.high[1] / block.size(1), box.high[2] / block.size(2)}};
    std::vector<double> values(hierarchy.all_names().size() * box.cells());
    for (int index = 0; index < blocks.cells(); ++index) {
        const Int3 at = blocks.cell(index);
        const std::vector<double> own =
            hierarchy.read(level, hierarchy.levels[level].blocks.find({0, at}));
        for (std::size_t row = 0; row < own.size(); row += side) {
            const Int3 cell = block.cell(static_cast<int>(row % block.cells()));
            std::copy_n(
                &own[row], side,
                &values[row / block.cells() * box.cells() +
                        box.index({at[0] * side, at[1] * side + cell[1], at[2] * side + cell[2]})]);
        }
    }
    return values;
}

} // namespace telar::io
