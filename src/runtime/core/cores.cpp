#include "cores.hpp"

#include "world.hpp"

#include <telar/runtime/error.hpp>
#include <telar/runtime/view.hpp>
#include <telar/simd/native.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

namespace telar::detail {
namespace {

/// Unless told otherwise, Open MPI binds each rank to one core or one socket, as suits programs
/// without threads. That binding says nothing of what the user wants; the launcher's own does.
bool bound_by_default() {
    const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
    return is_set("OMPI_MCA_orte_bound_at_launch") &&
           std::ranges::none_of(
               std::array{"OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_list",
                          "OMPI_MCA_hwloc_base_cpu_set", "OMPI_MCA_rmaps_base_mapping_policy",
                          "OMPI_MCA_orte_rankfile", "OMPI_MCA_rmaps_rank_file_path"},
               is_set);
}

/// The process that started this rank's process group.
pid_t launcher() {
    std::ifstream status(fmt::format("/proc/{}/status", getpgrp()));
    pid_t parent = 0;
    for (std::string word; status >> word && word != "PPid:";) {
    }
    status >> parent;
    return parent;
}

std::string cpu_model(hwloc_topology_t topology) {
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char* model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : nullptr;
    const std::string name = model ? model : "unnamed CPU";
    return name.substr(0, name.find_last_not_of(' ') + 1);
}

} // namespace

std::vector<hwloc_obj_t> Cores::cores_in(hwloc_const_cpuset_t set) const {
    std::vector<hwloc_obj_t> cores;
    const int depth = hwloc_get_type_or_below_depth(topology_, HWLOC_OBJ_CORE);
    for (hwloc_obj_t core = nullptr;
         (core = hwloc_get_next_obj_covering_cpuset_by_depth(topology_, set, depth, core));) {
        cores.push_back(core);
    }
    return cores;
}

Cores::Cores() {
    const World& world = World::instance();
    if (hwloc_topology_init(&topology_) != 0 || hwloc_topology_load(topology_) != 0 ||
        hwloc_get_cpubind(topology_, inherited_.get(), HWLOC_CPUBIND_THREAD) != 0) {
        throw Error("hwloc cannot read this machine's topology");
    }
    const Set granted(hwloc_bitmap_dup(inherited_.get()), hwloc_bitmap_free);
    if (bound_by_default()) {
        hwloc_get_proc_cpubind(topology_, launcher(), granted.get(), HWLOC_CPUBIND_THREAD);
    }
    const hwloc_const_cpuset_t allowed = granted.get();
    const std::vector<hwloc_obj_t> cores = cores_in(allowed);

    std::string key;
    for (hwloc_obj_t core : cores) {
        key += fmt::format("{} ", core->logical_index);
    }
    const World::Share share = world.share(key);
    exclusive = std::cmp_less_equal(share.count, cores.size());
    const Range own = exclusive ? Range{cores.size() * share.index / share.count,
                                        cores.size() * (share.index + 1) / share.count}
                                : Range{0, cores.size()};
    const Set mask(hwloc_bitmap_alloc(), hwloc_bitmap_free);
    const Set threads(hwloc_bitmap_alloc(), hwloc_bitmap_free);
    for (std::size_t core = own.begin; core < own.end; ++core) {
        hwloc_bitmap_and(threads.get(), cores[core]->cpuset, allowed);
        hwloc_bitmap_or(mask.get(), mask.get(), threads.get());
        slots.push_back(hwloc_get_pu_obj_by_os_index(topology_, hwloc_bitmap_first(threads.get()))
                            ->logical_index);
    }
    hwloc_set_cpubind(topology_, mask.get(), HWLOC_CPUBIND_THREAD);

    machine.host = world.host;
    machine.cpu = cpu_model(topology_);
    machine.instruction_set = simd::instruction_set();
    machine.cores = exclusive ? static_cast<int>(slots.size()) : 1;
    machine.memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);

    // Idle workers spin, so more of them than the quota pays for would stall them all.
    const Quota quota = read_quota();
    const int neighbours = world.share("").count;
    if (quota.cores && *quota.cores / neighbours < machine.cores) {
        machine.cores = std::max(1, static_cast<int>(*quota.cores / neighbours));
        exclusive = false;
    }
    if (quota.memory_bytes && *quota.memory_bytes < static_cast<double>(machine.memory_bytes)) {
        machine.memory_bytes = static_cast<std::size_t>(*quota.memory_bytes);
    }
    signature =
        fmt::format("{} {} {}", machine.cpu, hwloc_get_nbobjs_by_type(topology_, HWLOC_OBJ_PU),
                    hwloc_get_nbobjs_by_type(topology_, HWLOC_OBJ_NUMANODE));
}

Cores::~Cores() {
    hwloc_set_cpubind(topology_, inherited_.get(), HWLOC_CPUBIND_THREAD);
    hwloc_topology_destroy(topology_);
}

} // namespace telar::detail
