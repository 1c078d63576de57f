#include "results.hpp"

#include "drawings.hpp"

#include <telar/io/output.hpp>
#include <telar/io/text.hpp>

#include <fmt/core.h>

namespace telar::app {

Results::Results(const ResultOptions& wanted, acoustics::FieldOptions field,
                 const acoustics::Surface& surface, LazyLocator& locate,
                 std::span<const double> frequencies, std::vector<std::uint64_t> configurations)
    : wanted_(wanted), field_(std::move(field)), surface_(surface),
      configurations_(std::move(configurations)), frequencies_(frequencies.size()),
      sign_(parse_time_sign(wanted.time_sign)),
      varied_{frequencies.size() > 1, configurations_.size() > 1},
      surface_kind_(io::folded(wanted.surface.extension().string())),
      probe_(locate, read_receivers(wanted.receivers)) {
    refuse_if(surface_kind_ == ".vtu" && varied_.frequency,
              "a .vtu file holds one frequency; give --surface a .pvd or a .csv file");
    if (!wanted.far_field.empty()) {
        directions_ = read_directions(wanted.directions.empty() ? "grid:5" : wanted.directions);
    }
    // Two pictures with different names get different names for each case too, so one will do.
    const Case first{frequencies.front(), configurations_.front()};
    std::vector<Path> derived{surface_kind_ == ".pvd" ? vtu_name(first.frequency) : Path()};
    for (const Path& picture : {wanted.plot, wanted.directivity}) {
        derived.push_back(picture.empty() ? picture : varied_.name(picture, first));
    }
    io::check_outputs(derived, wanted.inputs());
}

acoustics::Forecast Results::forecast(double frequency, const acoustics::Fluid& fluid) const {
    constexpr double flops_per_far_pair = 30;
    const std::size_t count = configurations_.size();
    acoustics::Forecast forecast = probe_.forecast(surface_, frequency, fluid, count, field_);
    const std::size_t directions = directions_.size() + (wanted_.directivity.empty() ? 0 : 2000);
    forecast.flops += flops_per_far_pair * static_cast<double>(directions * surface_.size());
    const std::size_t kept = 2 * probe_.points().size() + directions_.size() +
                             (surface_kind_ == ".csv" ? surface_.size() : 0);
    forecast.memory_bytes += frequencies_ * count * kept * sizeof(Phasor);
    return forecast;
}

void Results::describe(Sweep& sweep, std::span<const acoustics::Incident> incidents) const {
    const Probe::Flagged flagged = probe_.flagged(incidents);
    sweep.warn(flagged.warnings(probe_.points(), "nan"));
    sweep.job().report["result"].update(
        {{"configurations", configurations_.size()},
         {"time_factor", sign_ == TimeSign::plus ? "exp(+jwt)" : "exp(-iwt)"},
         {"receivers", probe_.points().size()},
         {"receivers_inside", flagged.inside.size()},
         {"receivers_on_surface", flagged.on_surface.size()},
         {"receivers_at_source", flagged.at_source.size()}});
}

Case Results::case_of(const Step& step, std::size_t index) const {
    return {step.result.solution.frequency, configurations_[index], step.converged()};
}

std::string Results::subject(const Case& which) const {
    return fmt::format(
        "at {:g} Hz{}{}", which.frequency,
        varied_.configuration ? fmt::format(", configuration {}", which.configuration) : "",
        which.converged ? "" : " (NOT CONVERGED)");
}

Path Results::vtu_name(double frequency) const {
    return surface_kind_ == ".vtu"
               ? wanted_.surface
               : Varied{true}.name(wanted_.surface, {frequency}).replace_extension(".vtu");
}

void Results::add(Sweep& sweep, const Step& step) {
    if (!probe_.points().empty()) {
        add_receivers(sweep, step);
    }
    if (!directions_.empty()) {
        add_far_field(sweep, step);
    }
    if (!wanted_.directivity.empty()) {
        add_directivity(sweep, step);
    }
    if (!sweep.job().leads()) {
        return;
    }
    if (surface_kind_ == ".csv") {
        add_surface_rows(step);
    } else if (!surface_kind_.empty()) {
        add_vtu(step);
    }
    for (std::size_t index = 0; !wanted_.plot.empty() && index < configurations_.size(); ++index) {
        const Case which = case_of(step, index);
        draw_surface_level(varied_.name(wanted_.plot, which), subject(which), surface_.mesh(),
                           step.result.solution.pressure[index]);
    }
    sweep.job().lap("write");
}

void Results::add_receivers(Sweep& sweep, const Step& step) {
    auto readings = sweep.read(probe_, surface_, step.result.solution, field_);
    for (std::size_t index = 0; sweep.job().leads() && index < configurations_.size(); ++index) {
        Case which = case_of(step, index);
        which.converged = which.converged && readings;
        const auto take = [&](auto Readings::* part) {
            return readings ? std::move(((*readings).*part)[index])
                            : std::vector(probe_.points().size(), Phasor(NAN, NAN));
        };
        receiver_rows_.add(
            which, [this, total = take(&Readings::total),
                    scattered = take(&Readings::scattered)](std::size_t row, std::size_t column) {
                const auto [x, y, z] = probe_.points()[row];
                const Phasor p = converted(total[row], sign_);
                const Phasor ps = converted(scattered[row], sign_);
                return column == 7
                           ? sound_level(p)
                           : std::array{x, y, z, p.real(), p.imag(), ps.real(), ps.imag()}[column];
            });
    }
}

void Results::add_far_field(Sweep& sweep, const Step& step) {
    const acoustics::Solution& solution = step.result.solution;
    std::vector<Point> along(directions_.size());
    std::ranges::transform(directions_, along.begin(),
                           [](Angles angles) { return direction(angles.theta, angles.phi); });
    auto far = acoustics::far_field(sweep.runtime(), surface_, solution, along);
    sweep.job().lap("compute");
    for (std::size_t index = 0; sweep.job().leads() && index < far.size(); ++index) {
        far_rows_.add(case_of(step, index),
                      [this, values = std::move(far[index]),
                       incident = solution.incidents[index]](std::size_t row, std::size_t column) {
                          const auto [theta, phi] = directions_[row];
                          const Phasor f = converted(values[row], sign_);
                          return column == 4 ? target_strength(f, incident)
                                             : std::array{theta, phi, f.real(), f.imag()}[column];
                      });
    }
}

void Results::add_directivity(Sweep& sweep, const Step& step) const {
    const acoustics::Solution& solution = step.result.solution;
    const auto far = acoustics::far_field(
        sweep.runtime(), surface_, solution,
        directivity_circles(surface_.mesh(), solution.fluid.wavenumber(solution.frequency)));
    sweep.job().lap("compute");
    for (std::size_t index = 0; sweep.job().leads() && index < far.size(); ++index) {
        const Case which = case_of(step, index);
        draw_directivity(varied_.name(wanted_.directivity, which), subject(which),
                         solution.incidents[index], far[index]);
    }
}

void Results::add_surface_rows(const Step& step) {
    for (std::size_t index = 0; index < configurations_.size(); ++index) {
        surface_rows_.add(
            case_of(step, index), [this, values = step.result.solution.pressure[index]](
                                      std::size_t row, std::size_t column) {
                if (column == 0) {
                    return static_cast<double>(surface_.mesh().face(row));
                }
                if (column <= 3) {
                    const auto [a, b, c] = surface_.mesh().corners(row);
                    return (a[column - 1] + b[column - 1] + c[column - 1]) / 3;
                }
                const Phasor p = converted(values[row], sign_);
                return column == 6 ? sound_level(p) : std::array{p.real(), p.imag()}[column - 4];
            });
    }
}

void Results::add_vtu(const Step& step) {
    using Part = double (*)(Phasor);
    constexpr std::array<std::pair<const char*, Part>, 5> parts{
        {{"p_re", [](Phasor p) { return p.real(); }},
         {"p_im", [](Phasor p) { return p.imag(); }},
         {"p_abs", [](Phasor p) { return std::abs(p); }},
         {"phase_deg", [](Phasor p) { return std::arg(p) * 180 / std::numbers::pi; }},
         {"spl_db", sound_level}}};
    const acoustics::Solution& solution = step.result.solution;
    std::vector<io::CellArray> arrays;
    for (std::size_t index = 0; index < configurations_.size(); ++index) {
        const std::string suffix =
            varied_.configuration ? fmt::format("_{}", configurations_[index]) : "";
        for (const auto& part : parts) {
            arrays.push_back({part.first + suffix, [&, index](std::size_t triangle) {
                                  return part.second(
                                      converted(solution.pressure[index][triangle], sign_));
                              }});
        }
    }
    if (!step.converged()) {
        arrays.push_back({"not_converged", [](std::size_t) { return 1.0; }});
    }
    series_.push_back({solution.frequency, vtu_name(solution.frequency)});
    io::write_vtu(series_.back().file, surface_.mesh(), arrays);
}

void Results::write(Job& job) const {
    job.status(""); // The table may go to the same terminal.
    if (!job.leads()) {
        return;
    }
    if (!probe_.points().empty()) {
        receiver_rows_.write(wanted_.output, varied_,
                             {"x", "y", "z", "p_re", "p_im", "ps_re", "ps_im", "spl_db"},
                             probe_.points().size());
    }
    if (!directions_.empty()) {
        far_rows_.write(wanted_.far_field, varied_,
                        {"theta_deg", "phi_deg", "F_re", "F_im", "ts_db"}, directions_.size());
    }
    if (surface_kind_ == ".csv") {
        surface_rows_.write(wanted_.surface, varied_,
                            {"face", "x", "y", "z", "p_re", "p_im", "spl_db"}, surface_.size());
    } else if (surface_kind_ == ".pvd") {
        io::write_pvd(wanted_.surface, series_);
    }
}

} // namespace telar::app
