#include <telar/codelets/blocks/steering.hpp>
#include <telar/geometry/morton.hpp>

namespace telar {
namespace {

struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
};
thread_local Buffer<Line> lines;

} // namespace

std::byte* take_room(CoreLoops&, std::size_t bytes) {
    lines = Buffer<Line>(divide_up(bytes, sizeof(Line)));
    return reinterpret_cast<std::byte*>(lines.data());
}

void release(CoreLoops&) {
    lines = Buffer<Line>();
}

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
