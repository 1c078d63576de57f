#include "../commands.hpp"
#include "../common/maps.hpp"
#include "input.hpp"

#include <fmt/core.h>

#include <ostream>

namespace telar::app {
namespace {

/// "n,mae,rmse,bias".
std::string fields_of(const climate::Errors& errors) {
    return errors.count == 0 ? "0,nan,nan,nan"
                             : fmt::format("{:.0f},{},{},{}", errors.count, errors.mae(),
                                           errors.rmse(), errors.bias());
}

class ClimateSearch final : public Command {
    std::vector<Option> options() override {
        std::vector<Option> all = input_.options();
        all.insert(
            all.end(),
            {{"-o,--output", &output_, "FILE.csv", "The errors of every exponent"},
             {"--by-station", &stations_, "FILE.csv", "Each station's errors at the best exponent"},
             {"--plot", &plot_, "FILE.png", "Draw the error against the exponent"},
             {"--dry-run", &dry_run_, "", "Forecast time and memory, and compute nothing"}});
        return all;
    }

    std::string by_station(Runtime& runtime, const std::vector<climate::Curve>& curves) const {
        std::string text = "group,p,station,n,mae,rmse,bias\n";
        for (std::size_t group = 0; group < curves.size(); ++group) {
            const Span& span = input_.groups[group];
            const double exponent = input_.scan[curves[group].best];
            for (std::size_t at = 0;
                 const climate::Errors& errors : climate::errors_by_station(
                     runtime, input_.records.network, span.steps, exponent, input_.weighting)) {
                text += fmt::format("{},{},{},{}\n", span.name, exponent,
                                    io::text_field(input_.records.names[at++]), fields_of(errors));
            }
        }
        return text;
    }

    void write(const std::vector<climate::Curve>& curves) const {
        const std::string& unit = input_.records.unit;
        io::Charts charts{
            fmt::format("{}: leaving one station out ({})", input_.records.quantity,
                        input_.describe()),
            {{"", "Exponent",
              unit.empty() ? "Mean absolute error" : "Mean absolute error (" + unit + ")"}}};
        std::string all = "group,p,n,mae,rmse,bias\n";
        std::string best = "group,p,n,mae,rmse,bias,skipped\n";
        for (std::size_t group = 0; group < curves.size(); ++group) {
            const climate::Curve& curve = curves[group];
            const std::string& name = input_.groups[group].name;
            const double exponent = curve.errors[0].count > 0 ? input_.scan[curve.best] : NAN;
            best += fmt::format("{},{},{},{}\n", name, exponent,
                                fields_of(curve.errors[curve.best]), curve.skipped);
            io::Curve& drawn = charts.panels[0].curves.emplace_back(io::Curve{
                curves.size() <= 12 ? fmt::format("{}: {}", name, exponent) : "", {}, {}});
            for (std::size_t at = 0; at < curve.errors.size(); ++at) {
                all += output_.empty() ? ""
                                       : fmt::format("{},{},{}\n", name, input_.scan[at],
                                                     fields_of(curve.errors[at]));
                drawn.x.push_back(input_.scan[at]);
                drawn.y.push_back(curve.errors[at].mae());
            }
        }
        if (!output_.empty()) {
            write_or_print(output_, [&](std::ostream& stream) { stream << all; });
        }
        if (!plot_.empty()) {
            io::write_charts(plot_, charts);
        }
        write_or_print({}, [&](std::ostream& stream) { stream << best; });
    }

    void run(const Common& common) override {
        require_extension(output_, ".csv", "-o");
        require_extension(stations_, ".csv", "--by-station");
        check_picture(plot_);
        Job job(common, {output_, stations_, plot_}, input_.files());
        input_.read();
        job.lap("read");
        const climate::Network& network = input_.records.network;
        Runtime& runtime = job.start(climate::search_flops(network, input_.scan, input_.weighting),
                                     4 * network.values.size() * sizeof(double));
        input_.tell(job);
        if (dry_run_) {
            job.forecast_only();
            return;
        }
        const std::vector<climate::Curve> curves = input_.search(job, runtime);
        const std::string each = stations_.empty() ? "" : by_station(runtime, curves);
        job.computed();
        if (job.leads()) {
            if (!stations_.empty()) {
                write_or_print(stations_, [&](std::ostream& stream) { stream << each; });
            }
            write(curves);
        }
        job.say(fmt::format(
            "{} for {} and {} ({}), on {}, {:.3g} s", counted(input_.scan.count, "exponent"),
            counted(network.stations(), "station"), counted(network.steps(), "step"),
            input_.describe(), job.workers(), job.report["seconds"]["compute"].get<double>()));
        job.finish();
    }

    ClimateInput input_;
    Path output_, stations_, plot_;
    bool dry_run_ = false;
};

} // namespace

std::unique_ptr<Command> climate_search() {
    return std::make_unique<ClimateSearch>();
}

} // namespace telar::app
