#include <telar/tasks/blocks/indices.hpp>

#include <numeric>
#include <random>

namespace telar {

Buffer<std::uint32_t> identity(std::size_t size) {
    Buffer<std::uint32_t> indices(size);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}

Buffer<std::uint32_t> sample_of(std::size_t size, std::size_t count) {
    count = std::min(count, size);
    std::minstd_rand random(size);
    Buffer<std::uint32_t> sample;
    for (std::size_t index = 0; index < count; ++index) {
        const Range part{index * size / count, (index + 1) * size / count};
        sample.push_back(part.begin + random() % part.size());
    }
    return sample;
}

} // namespace telar
