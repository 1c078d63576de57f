#include <telar/codelets/blocks/steering.hpp>
#include <telar/geometry/morton.hpp>

namespace telar {

std::size_t sort_room(CoreLoops&, std::size_t count) {
    return 2 * count * sizeof(Keyed);
}

void sort_pairs(CoreLoops&, const Pairs& pairs, std::byte* room) {
    const Crew crew = Crew::of_this_task();
    const std::span unsorted(reinterpret_cast<Keyed*>(room), pairs.count);
    const std::span sorted(unsorted.data() + pairs.count, pairs.count);
    const int shift = 3 * morton_levels - pairs.bits;
    crew.each(pairs.count,
              [&](std::size_t index) { unsorted[index] = {pairs.keys[index] << shift, index}; });
    sort_by_key(crew, unsorted, sorted);
    crew.each(pairs.count, [&](std::size_t index) {
        pairs.sorted_keys[index] = sorted[index].key >> shift;
        pairs.sorted_values[index] = pairs.values[sorted[index].index];
    });
}

} // namespace telar
