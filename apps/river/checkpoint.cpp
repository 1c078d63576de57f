#include "checkpoint.hpp"

#include <telar/io/bytes.hpp>
#include <telar/io/records.hpp>

namespace telar::app {
namespace {

constexpr io::RecordFormat format{
    {'T', 'E', 'L', 'A', 'R', 'R', 'I', 'V'}, 1, "routing checkpoint"};

template <class List>
std::uint64_t checksum_of(const List& list) {
    return io::checksum(
        {reinterpret_cast<const char*>(list.data()), list.size() * sizeof(list[0])});
}

/// Calls `each(record, values...)`.
template <class Saved, class Each>
void records_of(Saved& saved, Each each) {
    auto& past = saved.state.hydrographs;
    each(0, saved.fingerprint, saved.rain, past.steps, past.columns, past.discharges, past.storages,
         past.rain, past.volumes);
    each(1, saved.state.storages);
    each(2, saved.state.peaks);
}

} // namespace

SavedRouting read_routing(const std::filesystem::path& path) {
    const io::RecordFile file(path, format, io::RecordFile::Access::read);
    SavedRouting saved;
    records_of(saved, [&](std::size_t record, auto&... values) {
        const std::string bytes = record < file.size() ? file.read(record) : "";
        io::Unpacker(bytes, path.string() + ": this routing checkpoint is damaged")(values...);
    });
    return saved;
}

void write_routing(const std::filesystem::path& path, const SavedRouting& saved) {
    std::array<std::string, 3> records;
    records_of(saved, [&](std::size_t record, const auto&... values) {
        io::Packer put;
        put(values...);
        records[record] = std::move(put.bytes);
    });
    io::RecordFile::create(path, format, records);
}

std::uint64_t fingerprint(const river::Mosaic& grid, const river::Directions& codes,
                          const river::Heights& filled, const river::Land& land,
                          const river::RoutingOptions& options) {
    io::Packer put;
    put(checksum_of(grid.gather(codes)),
        std::visit([&](const auto& plane) { return checksum_of(grid.gather(plane)); }, filled),
        land.least_slope, options.step, options.every, options.gauges, options.outlets,
        options.conduits);
    for (const river::Field& field :
         {land.manning, land.width, land.coefficient, land.curve_number}) {
        put(field.constant, checksum_of(field.cells));
    }
    return io::checksum(put.bytes);
}

std::uint64_t fingerprint(std::uint64_t rest, const river::Rain& rain, double time) {
    io::Packer put;
    put(rest);
    for (std::size_t at = 0; at < rain.ends.size() && (at == 0 || rain.ends[at - 1] < time); ++at) {
        put(rain.ends[at], rain.grid ? 0 : rain.depths[at]);
    }
    return io::checksum(put.bytes);
}

} // namespace telar::app
