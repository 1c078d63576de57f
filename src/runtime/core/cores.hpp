#pragma once

#include <telar/runtime/machine.hpp>

#include <hwloc.h>

#include <memory>
#include <vector>

namespace telar::detail {

/// This rank's share of the host's cores. While it lives, the calling thread, and so every thread
/// that it starts, is confined to them.
class Cores {
public:
    Cores();
    ~Cores();
    Cores(const Cores&) = delete;
    Cores& operator=(const Cores&) = delete;

    Machine machine;             ///< Without cards.
    std::vector<unsigned> slots; ///< The first hardware thread of each core, by logical index.
    bool exclusive = true;       ///< No other rank, and no quota, has a claim on them.
    std::string signature;       ///< Differs between hosts that StarPU must calibrate apart.

private:
    using Set = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

    std::vector<hwloc_obj_t> cores_in(hwloc_const_cpuset_t set) const;

    hwloc_topology_t topology_ = nullptr;
    Set inherited_{hwloc_bitmap_alloc(), hwloc_bitmap_free};
};

} // namespace telar::detail
