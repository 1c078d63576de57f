#include <telar/tasks/antenna/end.hpp>

namespace telar::antenna {

template <class T>
End<T>::End(Runtime& runtime, const Grain& grain, const Ports& ports, Buffer<std::uint32_t> order,
            std::size_t sides, const Cost& cost)
    : runtime(runtime), grain(grain), ports(ports), order(std::move(order)),
      sites(grain.tiled<Dual<T>>(runtime, ports.sites.size(),
                                 grain.tile_rows(ports.sites.size(), cost.product / 8, cost.bytes),
                                 sides)),
      feeds(runtime, ports.offsets.size(), ports.feeds.size() / ports.offsets.size()),
      frames(runtime, ports.poses.size(), 1), order_(runtime, this->order),
      rows_(runtime, this->order.size(), 1) {
    feeds.generate([&](std::size_t index) { return ports.feeds[index].template as<T>(); });
    frames.generate([&](std::size_t port) {
        const auto [u, v, w] = ports.frame(port);
        return Frame<T>{u.template as<T>(), v.template as<T>(), w.template as<T>()};
    });
    for (const auto& tile : rows_) {
        const auto rows = tile.write();
        Crew(runtime).each(rows.size(), [&](std::uint32_t row) { rows[this->order[row]] = row; });
    }
}

template <class T>
Vectors<T> End<T>::vectors() const {
    const auto numbers = static_cast<double>(ports.rows() * sites.columns());
    const std::size_t tile_ports =
        grain.tile_rows(ports.poses.size(), 200 * numbers, numbers * sizeof(Complex<T>));
    return grain.tiled<Complex<T>>(runtime, ports.rows(), tile_ports * ports.channels,
                                   sites.columns());
}

template <class T>
void End<T>::drive(const Vectors<T>& x, bool conjugated) const {
    for (std::size_t index = 0; const auto& tile : sites) {
        runtime.submit<Looped<Drive<T>>>(
            grain.hints(), tile, x, feeds.beside(tile), frames.beside(tile), order_.beside(tile),
            PortWork{static_cast<std::uint32_t>(sites.range(index++).begin), ports.channels,
                     conjugated});
    }
}

template <class T>
void End<T>::read(const Vectors<T>& y, bool conjugated) const {
    for (std::size_t index = 0; const auto& tile : y) {
        runtime.submit<Looped<Read<T>>>(grain.hints(), tile, sites, feeds.beside(tile),
                                        frames.beside(tile), rows_.beside(tile),
                                        PortWork{static_cast<std::uint32_t>(y.range(index++).begin),
                                                 ports.channels, conjugated});
    }
}

template <class T>
Replicated<Place<T>> End<T>::places() const {
    const Replicated<Place<T>> table(runtime, order.size(), 1);
    table.generate([&](std::size_t row) {
        return Place<T>{vector(ports.sites[order[row]]).template as<T>()};
    });
    return table;
}

template <class T>
std::vector<Share> End<T>::shares(std::span<const Run> members) const {
    std::vector<Share> all(sites.tiles());
    for (std::size_t index = 0; Share & share : all) {
        const Range rows = sites.range(index++);
        const auto first = std::ranges::upper_bound(members, rows.begin, {}, &Run::end);
        const auto last = std::ranges::lower_bound(members, rows.end, {}, &Run::begin);
        share = {{static_cast<std::uint32_t>(rows.begin), static_cast<std::uint32_t>(rows.end)},
                 {static_cast<std::uint32_t>(first - members.begin()),
                  static_cast<std::uint32_t>(last - members.begin())},
                 static_cast<std::uint32_t>(rows.size() / std::count_if(first, last, [](Run run) {
                                                return run.size() > 0;
                                            }))};
    }
    return all;
}

template class End<float>;
template class End<double>;

} // namespace telar::antenna
