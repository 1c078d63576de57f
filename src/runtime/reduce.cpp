#include <telar/runtime/reduce.hpp>

namespace telar {

Tile<double> reduce(Runtime& runtime, std::span<const Tile<double>> parts, Hints hints) {
    if (parts.empty() || !std::ranges::all_of(parts, [&](const Tile<double>& part) {
            return part.rows() == parts[0].rows() && part.columns() == parts[0].columns();
        })) {
        throw InputError("reduce takes one or more tiles of the same shape");
    }
    for (std::size_t gap = 1; gap < parts.size(); gap *= 2) {
        for (std::size_t left = 0; left + gap < parts.size(); left += 2 * gap) {
            runtime.submit<AddRows>(hints, parts[left], parts[left + gap], 0);
            parts[left + gap].flush();
        }
    }
    return parts[0];
}

} // namespace telar
