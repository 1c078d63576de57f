#include <telar/io/bytes.hpp>
#include <telar/io/hierarchy.hpp>
#include <telar/io/records.hpp>

#include <cmath>

namespace telar::io {
namespace {

constexpr RecordFormat format{{'T', 'E', 'L', 'A', 'R', 'A', 'M', 'R'}, 1, "mesh checkpoint"};

/// Of the first record. A record for each level follows.
void head_of(auto& run, auto& each, auto& flags, auto& keys) {
    auto& domain = run.hierarchy.domain;
    auto& progress = run.hierarchy.progress;
    each(domain.dimensions, domain.cells, domain.block, domain.low, domain.high, domain.boundaries,
         flags, run.hierarchy.names, progress.time, progress.steps, progress.updates,
         progress.retries, progress.careful, progress.step, progress.levels, progress.threshold,
         progress.scales, run.notes, keys);
}

using Keys = std::vector<std::vector<std::array<int, 4>>>;

} // namespace

void write_checkpoint(const std::filesystem::path& path, const SavedRun& run) {
    const amr::Hierarchy& hierarchy = run.hierarchy;
    const std::size_t bytes = 8 * hierarchy.names.size() * hierarchy.domain.block_cells();
    std::vector<std::string> records(1);
    Keys keys;
    for (const auto& [blocks, values] : hierarchy.levels) {
        keys.emplace_back();
        records.emplace_back().reserve(blocks.size() * bytes);
        for (std::size_t block = 0; const amr::Key& key : blocks) {
            keys.back().push_back({key.panel, key.at[0], key.at[1], key.at[2]});
            records.back().append(reinterpret_cast<const char*>(values[block++]), bytes);
        }
    }
    Packer put;
    const std::array flags{hierarchy.domain.sphere ? 1 : 0, hierarchy.points ? 1 : 0};
    head_of(run, put, flags, keys);
    records[0] = std::move(put.bytes);
    RecordFile::create(path, format, records);
}

SavedRun read_checkpoint(const std::filesystem::path& path) {
    const RecordFile file(path, format, RecordFile::Access::read);
    const std::string head = file.size() > 0 ? file.read(0) : "";
    Unpacker get(head, path.string() + ": this mesh checkpoint is damaged");
    SavedRun run;
    amr::Hierarchy& hierarchy = run.hierarchy;
    amr::Domain& domain = hierarchy.domain;
    std::array<int, 2> flags{};
    Keys keys;
    head_of(run, get, flags, keys);
    domain.sphere = flags[0] != 0;
    hierarchy.points = flags[1] != 0;
    get.require(keys.size() + 1 == file.size() && domain.dimensions >= 1 &&
                domain.dimensions <= 3 && domain.block >= 8 && domain.block <= 64 &&
                hierarchy.progress.step > 0 && std::isfinite(hierarchy.progress.time));
    const std::size_t numbers = hierarchy.names.size() * domain.block_cells();
    const auto memory = std::make_shared<std::vector<std::vector<double>>>(keys.size());
    hierarchy.memory = memory;
    for (std::size_t level = 0; level < keys.size(); ++level) {
        const std::string bytes = file.read(level + 1);
        get.require(!bytes.empty() && bytes.size() == 8 * numbers * keys[level].size());
        std::vector<double>& values = (*memory)[level];
        values.resize(bytes.size() / 8);
        std::memcpy(values.data(), bytes.data(), bytes.size());
        amr::Hierarchy::Level& own = hierarchy.levels.emplace_back();
        for (const auto& [panel, x, y, z] : keys[level]) {
            own.values.push_back(&values[own.values.size() * numbers]);
            own.blocks.insert({panel, {x, y, z}});
        }
        get.require(own.blocks.size() == own.values.size());
    }
    return run;
}

} // namespace telar::io
