#include <telar/tasks/blocks/dense/layout.hpp>

#include <fmt/core.h>

#include <charconv>
#include <cmath>

namespace telar::dense {
namespace {

double real(std::size_t count) {
    return static_cast<double>(count);
}

double entry_bytes(const Workload& work) {
    return work.complex ? 16 : 8;
}

/// As near to a square as the ranks allow.
void spread(Layout& layout, const Grain& grain, bool panels) {
    const auto ranks = static_cast<int>(grain.ranks);
    for (int rows = 1; rows * rows <= ranks && !panels; ++rows) {
        layout.grid_rows = ranks % rows == 0 ? rows : layout.grid_rows;
    }
    layout.grid_columns = ranks / layout.grid_rows;
    layout.first_rank = grain.first_rank;
}

/// The columns of tiles that fill a third of the cards.
double columns_in_a_third(const Grain& grain, const Workload& work, std::size_t side) {
    return real(grain.card_bytes * grain.ranks * grain.gpus) / 3 /
           (real(work.size * side) * entry_bytes(work));
}

Layout layout_of(const Grain& grain, const Workload& work, const tuning::Settings& settings) {
    const bool panels = settings.at("layout") == "panels";
    const std::size_t side = std::stoull(settings.at("tile"));
    Layout layout{work.size, work.size, panels ? std::max<std::size_t>(work.size, 1) : side, side,
                  panels ? Symmetry::none : work.symmetry};
    spread(layout, grain, panels);
    layout.where = grain.hints().where;
    const double room = real(grain.card_bytes * grain.ranks * grain.gpus);
    if (grain.gpus > 0 && 3 * work.matrix_bytes() > 0.8 * room) {
        layout.resident_columns =
            static_cast<std::size_t>(std::max(1.0, columns_in_a_third(grain, work, side)));
    }
    return layout;
}

/// A task may take a tile of every matrix. A card holds three such tasks, and MPI sends 2 GiB.
bool fits(const Grain& grain, const Workload& work, const Layout& layout) {
    const double bytes = real(layout.tile_rows * layout.tile_columns) * entry_bytes(work);
    return (grain.gpus == 0 || 3.5 * bytes * real(work.matrices) < real(grain.card_bytes)) &&
           (grain.ranks == 1 || bytes < 2e9) &&
           (layout.resident_columns == 0 ||
            columns_in_a_third(grain, work, layout.tile_columns) >= 1);
}

} // namespace

std::string Layout::describe() const {
    if (down() > 1) {
        return fmt::format("{} × {} tiles", down(), across());
    }
    return across() > 1 ? fmt::format("{} panels", across()) : "whole";
}

double Workload::matrix_bytes() const {
    return real(size) * real(size) * entry_bytes(*this);
}

double Workload::product_flops() const {
    return (complex ? 4 : 1) * (symmetry == Symmetry::none ? 2 : 1) * std::pow(real(size), 3);
}

double product_seconds(const Grain& grain, const Workload& work, const Layout& layout) {
    if (work.size == 0) {
        return 0;
    }
    const bool card = grain.gpus > 0;
    // A product's time grows by `edge`/side: a core copies its factors, and a card is not filled.
    const double edge = card ? 400 : 100;
    const double rate = card ? 55e12 : 2 * tuning::core_rates().flops;
    const double latency = card ? 30e-6 : 10e-6;
    const double workers = real(card ? grain.gpus : grain.cpus);
    std::vector<double> tiles(grain.ranks);
    layout.each([&](std::size_t i, std::size_t j) {
        tiles[layout.owner(i, j) - layout.first_rank] +=
            layout.symmetry != Symmetry::none && i == j ? 0.6 : 1;
    });
    const double most = std::ranges::max(tiles);
    const double rows = real(std::min(layout.tile_rows, work.size));
    const double columns = real(std::min(layout.tile_columns, work.size));
    const double term = (work.complex ? 8 : 2) * rows * columns * columns / rate *
                            (1 + edge / 2 / rows + edge / 2 / columns) +
                        latency;
    const double tail = std::fmod(most, workers) == 0 ? 0.25 : 0.7;
    // A tile's terms run in turn. Cores end within about a term of each other; cards keep their
    // tiles.
    const double terms =
        card ? real(layout.across()) *
                   std::max({most / workers, std::ceil(most / workers - 0.4), std::min(most, 1.0)})
             : real(layout.across()) * std::max(most / workers, std::min(most, 1.0)) +
                   (workers > 1 ? tail : 0);
    const double sent = layout.across() * layout.down() > 1 && grain.ranks > 1
                            ? work.matrix_bytes() / std::sqrt(real(grain.ranks))
                            : 0;
    return terms * term + sent / tuning::network_bytes;
}

Layout choose_layout(const Grain& grain, const Workload& work, const tuning::Settings& fixed) {
    const double half = work.symmetry == Symmetry::none ? 1 : 0.6;
    const double bytes = half * work.matrix_bytes() * real(work.matrices) / real(grain.ranks);
    if (bytes > real(grain.host_bytes + grain.card_bytes * grain.gpus)) {
        throw InputError(fmt::format(
            "{} matrices of size {} need {:.0f} bytes on each rank, and there are {}",
            work.matrices, work.size, bytes, grain.host_bytes + grain.card_bytes * grain.gpus));
    }
    tuning::Knob sides{"tile", {}};
    const std::size_t least = divide_up(work.size, most_tiles_across);
    if (fixed.contains("tile")) {
        const std::string& text = fixed.at("tile");
        std::size_t side = 0;
        if (std::from_chars(text.data(), text.data() + text.size(), side).ptr !=
                text.data() + text.size() ||
            side < std::max<std::size_t>(least, 1) || side > 1 << 24) {
            throw InputError(fmt::format("a tile's side must be a whole number from {} to {}",
                                         std::max<std::size_t>(least, 1), 1 << 24));
        }
        sides.values.push_back(text);
    }
    for (std::size_t count = 1; count <= most_tiles_across && !fixed.contains("tile");
         count += 1 + count / 16) {
        // Whole blocks of the libraries' kernels.
        const std::size_t unit = work.size > 2048 * count ? 128 : 8;
        const std::size_t side =
            unit * divide_up(std::max<std::size_t>(work.size, 1), unit * count);
        if (count == 1 || side >= 64) {
            sides.values.push_back(std::to_string(side));
        }
    }
    const auto seconds = [&](const tuning::Settings& settings) -> double {
        const Layout layout = layout_of(grain, work, settings);
        // Panels are for several cards that can each hold a whole factor, which is then all that
        // moves.
        const bool panels = settings.at("layout") == "panels";
        const bool suits =
            grain.gpus > 1 && grain.ranks == 1 && 4 * work.matrix_bytes() < real(grain.card_bytes);
        const double for_panels = suits ? 0.8 : 1e6;
        return product_seconds(grain, work, layout) * (panels ? for_panels : 1) *
               (fits(grain, work, layout) ? 1 : 1e9);
    };
    return layout_of(grain, work,
                     tuning::choose({{{"layout", {"tiles", "panels"}}, sides}, seconds}, fixed));
}

} // namespace telar::dense
