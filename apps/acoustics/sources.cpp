#include "sources.hpp"

#include "columns.hpp"

#include <cmath>
#include <map>

namespace telar::app {
namespace {

using Configurations = std::map<std::uint64_t, acoustics::Incident>;

/// Calls `add` with the row, the configuration that it belongs to, and its amplitude.
void read_sources(const Path& path, const std::vector<io::Column>& place, TimeSign sign,
                  Configurations& all, const auto& add) {
    if (path.empty()) {
        return;
    }
    const io::Table table = read_rows(path, place,
                                      {{{"configuration", "config"}},
                                       {{"amplitude_re", "amplitude_real", "amplitude"}},
                                       {{"amplitude_im", "amplitude_imag"}}});
    const auto& numbers = table.columns[place.size()];
    const auto& real = table.columns[place.size() + 1];
    const auto& imaginary = table.columns[place.size() + 2];
    if (real.empty() && !imaginary.empty()) {
        io::fail_at(path, 0, "there is a column amplitude_im but none named amplitude_re");
    }
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const double number = numbers.empty() ? static_cast<double>(row + 1) : numbers[row];
        if (number < 0 || number > 0x1p53 || number != std::floor(number)) {
            io::fail_at(path, table.lines[row], "configuration must be a whole number from 0");
        }
        const Phasor amplitude(real.empty() ? 1 : real[row],
                               imaginary.empty() ? 0 : imaginary[row]);
        add(table, row, all[static_cast<std::uint64_t>(number)], converted(amplitude, sign));
    }
}

} // namespace

std::vector<Option> SourceOptions::options() {
    return {
        {"--point-source", &point_sources, "X,Y,Z[,A]",
         "A monopole A·exp(−jkr)/4πr at a point in m (default A = 1). Repeat it for more"},
        {"--plane-wave", &plane_waves, "THETA,PHI[,A]",
         "A wave of A Pa that travels this way: degrees from +z, and from +x towards +y"},
        {"--point-sources", &point_source_table, "FILE",
         "A table of x, y, z [, configuration, amplitude_re, amplitude_im]; each row, or each "
         "configuration, gets its own solution"},
        {"--plane-waves", &plane_wave_table, "FILE", "The same with theta_deg and phi_deg"},
    };
}

Sources SourceOptions::read(TimeSign sign) const {
    Configurations all;
    read_sources(point_source_table, position_columns(), sign, all,
                 [&](const io::Table& table, std::size_t row, auto& incident, Phasor amplitude) {
                     const auto& at = table.columns;
                     incident.point_sources.push_back(
                         {checked_position({at[0][row], at[1][row], at[2][row]}, point_source_table,
                                           table.lines[row]),
                          amplitude});
                 });
    read_sources(plane_wave_table, angle_columns(), sign, all,
                 [](const io::Table& table, std::size_t row, auto& incident, Phasor amplitude) {
                     incident.plane_waves.push_back(
                         {direction(table.columns[0][row], table.columns[1][row]), amplitude});
                 });
    if (all.empty()) {
        all[1] = {};
    }
    Sources sources;
    for (auto& [number, incident] : all) {
        for (const std::string& text : point_sources) {
            const Words words("--point-source", text, "X,Y,Z or X,Y,Z,AMPLITUDE");
            words.expect(3, 4);
            incident.point_sources.push_back(
                {checked_position(words.point(0), "--point-source", 0),
                 words.size() == 4 ? converted(phasor(words, 3), sign) : 1});
        }
        for (const std::string& text : plane_waves) {
            const Words words("--plane-wave", text, "THETA,PHI or THETA,PHI,AMPLITUDE");
            words.expect(2, 3);
            words.require(0 <= words.number(0) && words.number(0) <= 180,
                          "THETA must be from 0 to 180 degrees");
            incident.plane_waves.push_back(
                {direction(words.number(0), words.number(1)),
                 words.size() == 3 ? converted(phasor(words, 2), sign) : 1});
        }
        sources.numbers.push_back(number);
        sources.incidents.push_back(std::move(incident));
    }
    return sources;
}

} // namespace telar::app
