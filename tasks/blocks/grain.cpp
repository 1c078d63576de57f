#include <telar/tasks/blocks/grain.hpp>
#include <telar/tuning/rates.hpp>

#include <fmt/core.h>

#include <cmath>
#include <sstream>

namespace telar {

Grain::Grain(Runtime& runtime) : ranks(runtime.ranks()) {
    const Machine& machine = runtime.machine();
    const std::vector<std::string> hosts = runtime.gather(machine.host);
    const std::vector<std::string> cards =
        runtime.gather(machine.cards.empty() ? "" : machine.host + machine.cards[0].pci_address);
    const std::size_t own_card =
        machine.cards.empty()
            ? 0
            : machine.cards[0].memory_bytes / std::ranges::count(cards, cards[runtime.rank()]);
    cpus = gpus = host_bytes = card_bytes = std::numeric_limits<std::size_t>::max();
    for (const std::string& text : runtime.gather(fmt::format(
             "{} {} {} {}", runtime.cpus(), runtime.gpus(),
             machine.memory_bytes / std::ranges::count(hosts, machine.host), own_card))) {
        std::istringstream numbers(text);
        for (std::size_t* least : {&cpus, &gpus, &host_bytes, &card_bytes}) {
            std::size_t number = 0;
            numbers >> number;
            *least = std::min(*least, number);
        }
    }
}

std::size_t Grain::tile_rows(std::size_t rows, double flops, double bytes) const {
    // A task reads a few such tiles; and MPI sends under 2 GiB at once.
    const double most_bytes = ranks > 1 || gpus == 0 ? 1e9 : static_cast<double>(card_bytes) / 16;
    const double worthwhile = flops / (gpus > 0 ? 1e9 : 4e6) / static_cast<double>(ranks);
    const std::size_t pieces = cpus == 1 ? 1 : 4 * cpus;
    const auto workers = static_cast<double>(gpus > 0 ? gpus : pieces);
    const double each = std::max({1.0, std::min(workers, std::floor(worthwhile)),
                                  std::ceil(bytes / most_bytes / static_cast<double>(ranks))});
    const std::size_t tiles = std::min(most_tiles_across, static_cast<std::size_t>(each) * ranks);
    return std::max<std::size_t>(1, divide_up(rows, tiles));
}

double Grain::seconds(double flops, double host_flops) const {
    constexpr std::size_t cores_in_a_card = 500;
    const auto workers = static_cast<double>(ranks * (cpus + cores_in_a_card * gpus));
    // Set-up gains from a few cores only.
    const auto hands = static_cast<double>(std::clamp<std::size_t>(cpus, 1, 4));
    return tuning::core_rates().seconds(flops / workers + host_flops / hands);
}

Grain Grain::for_job(std::size_t job, std::size_t jobs) const {
    Grain grain = *this;
    if (jobs >= ranks) {
        grain.first_rank += static_cast<int>(job % ranks);
        grain.ranks = 1;
    }
    return grain;
}

Grain Grain::on_cores() const {
    Grain grain = *this;
    grain.gpus = cpus > 0 ? 0 : gpus;
    return grain;
}

} // namespace telar
