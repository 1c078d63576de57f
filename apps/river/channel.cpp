#include "../commands.hpp"
#include "../common/maps.hpp"
#include "sections.hpp"
#include "series.hpp"

#include <telar/io/output.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

/// The greatest of a section's readings.
struct Crest {
    river::Reading most{0, -HUGE_VAL, 0};
    double time = 0; ///< Of the depth.
};

class RiverChannel final : public Command {
    std::vector<Option> options() override {
        return {
            {"--sections,file", &path_, "FILE.csv", "The river's sections, from upstream down"},
            {"--survey", &survey_, "FILE.csv", "The points of surveyed sections"},
            {"--manning", &manning_, "N", "For sections that give none"},
            {"--inflow", &inflow_, "M3/S|FILE.csv",
             "Series named after sections, as `river route --sections` writes them"},
            {"--base-flow", &base_flow_, "M3/S", "Added at each head, so that the bed stays wet"},
            {"--stage", &stage_, "M|FILE.csv", "At the mouth (default: that of uniform flow)"},
            {"--rating", &rating_, "FILE.csv", "The mouth's stage and discharge"},
            {"--mouth-slope", &slope_, "SLOPE", "Of that uniform flow (default: the bed's)"},
            {"--method", &method_, "NAME",
             "preissmann (default), or linear for the thesis's scheme"},
            {"--theta", &theta_, "WEIGHT", "Preissmann's, from 0.5 to 1 (default: 0.6)"},
            {"--step", &step_, "TIME",
             "Default: round, and within the series' intervals and a thousandth of the run"},
            {"--until", &until_, "TIME", "Default: the end of the series"},
            start_option(start_),
            {"--spacing", &spacing_, "METRES",
             "The longest way between sections, which are interpolated to keep it"},
            {"--observed", &observed_, "FILE.csv", "Discharges at sections, for NSE and KGE"},
            {"--no-data", &marks_, "VALUE,...", "More values that mark a gap"},
            {"-o,--output", &output_, "FILE.csv",
             "Discharge and stage at each section (default: standard output)"},
            {"--profile", &profile_, "FILE.csv", "The highest water and the last at each section"},
            {"--plot", &plot_, "FILE.png", "Draw hydrographs, and the main river's profile"},
            {"--dry-run", &dry_run_, "", "Forecast time and memory, and compute nothing"}};
    }

    void note(const std::vector<double>& times) {
        for (std::size_t at = 1; at < times.size(); ++at) {
            shortest_ = std::min(shortest_, times[at] - times[at - 1]);
        }
        end_ = end_ > 0 ? end_ : times.back();
    }

    void read_inflows(River& river) {
        refuse_if(inflow_.empty(), "give the --inflow: a discharge, or a file of series");
        if (const auto constant = io::parse_number(inflow_)) {
            for (const std::size_t head : river.heads) {
                river.sections[head].inflow = {{0}, {*constant}};
            }
            return;
        }
        SeriesFile file(inflow_, marks_);
        std::vector<std::optional<std::size_t>> columns(river.sections.size());
        for (std::size_t at = 0; at < columns.size(); ++at) {
            columns[at] =
                file.add_discharge(river.sections[at].name, river.heads == std::vector{at});
        }
        for (const std::size_t head : river.heads) {
            columns[head] = columns[head] || river.reaches[head].empty()
                                ? columns[head]
                                : file.add_discharge(river.reaches[head], false);
        }
        // A column that is misspelt would lose its water.
        for (const std::string& other : file.sheaf.others()) {
            const auto begins = [&](const char* word) {
                return io::folded(other).starts_with(word);
            };
            refuse_if(
                std::ranges::none_of(std::array{"t_s", "time", "q_all_outlets", "storage", "rain",
                                                "stage", "note", "comment", "flag", "quality"},
                                     begins),
                fmt::format(
                    "{}: column {} is named after no section, such as {}; rename or remove it",
                    inflow_, io::excerpt(other), io::excerpt(river.sections[0].name)));
        }
        refuse_if(std::ranges::none_of(columns, [](auto column) { return column.has_value(); }),
                  inflow_ + ": it has no column of inflows");
        file.read(origin_);
        refuse_if(file.times.size() > 1 && file.times[0] > 1.01 * (file.times[1] - file.times[0]),
                  inflow_ + ": it begins after the run does");
        for (std::size_t at = 0; at < columns.size(); ++at) {
            if (const auto column = columns[at]) {
                river.sections[at].inflow = file.series(*column, Measure::discharge);
                note(river.sections[at].inflow.times);
            }
        }
    }

    void add_base_flow(River& river) const {
        refuse_if(std::clamp(base_flow_, 0.0, 1e7) != base_flow_, "--base-flow must be 0 or more");
        for (const std::size_t head : river.heads) {
            river::Series& inflow = river.sections[head].inflow;
            refuse_if(
                inflow.values.empty() && base_flow_ == 0,
                fmt::format("{} has no column for the head {}; add one, or give a --base-flow",
                            inflow_, io::excerpt(river.sections[head].name)));
            inflow = inflow.values.empty() ? river::Series{{0}, {0}} : inflow;
            std::ranges::for_each(inflow.values, [&](double& flow) { flow += base_flow_; });
            const auto [least, most] = std::ranges::minmax(inflow.values);
            refuse_if(least <= (base_flow_ > 0 ? 0 : 1e-4 * most),
                      fmt::format("the inflow of section {} falls to {:.3g} m³/s, and the scheme "
                                  "needs a wet bed; give a --base-flow",
                                  io::excerpt(river.sections[head].name), least));
        }
    }

    river::Outfall read_outfall() {
        refuse_if((stage_.empty() ? 0 : 1) + (rating_.empty() ? 0 : 1) + (slope_ ? 1 : 0) > 1,
                  "give one of --stage, --rating and --mouth-slope");
        const std::vector<std::string> stages{"stage", "level", "water level", "h", "elevation"};
        river::Outfall outfall{.slope = slope_};
        if (const auto constant = io::parse_number(stage_)) {
            outfall.stage = {{0}, {*constant}};
        } else if (!stage_.empty()) {
            SeriesFile file(stage_, marks_);
            const std::size_t column = file.add_value(stages);
            file.read(origin_, !unless_number(inflow_).empty());
            outfall.stage = file.series(column, Measure::length);
            note(outfall.stage.times);
        } else if (!rating_.empty()) {
            Sheaf sheaf(rating_);
            sheaf.unit_words = unit_words();
            sheaf.add(stages);
            sheaf.add({"discharge", "q", "flow"});
            sheaf.read();
            outfall.rating = {in_si(sheaf, 0, Measure::length),
                              in_si(sheaf, 1, Measure::discharge)};
        }
        return outfall;
    }

    river::ChannelOptions resolve(const river::Outfall& outfall) const {
        const bool linear = pick("--method", method_, {"preissmann", "linear"}) == 1;
        refuse_if(linear && theta_, "--theta is Preissmann's");
        const double until = until_.empty() ? end_ : seconds_of("--until", until_);
        const double step = step_.empty() ? round_step(std::min(shortest_, until / 1000))
                                          : seconds_of("--step", step_);
        refuse_if(until / step > 1e9, "that is more than the limit of 1e9 steps");
        const std::vector<double>& times = outfall.stage.times;
        refuse_if(times.size() > 1 && (times[0] > 0 || times.back() < until),
                  stage_ + ": it does not span the run; set --start and --until");
        return {{linear, theta_.value_or(0.6), step},
                static_cast<std::size_t>(std::max(0.0, std::ceil(until / step - 1e-9))),
                spacing_};
    }

    void write_profile(const River& river, std::span<const Crest> crests,
                       std::span<const river::Reading> last) const {
        io::write_file(profile_, [&](std::ostream& stream) {
            stream << "section,bed_m,max_stage_m,max_depth_m,t_max_s,max_q_m3s,max_froude,last_"
                      "stage_m,last_depth_m,last_q_m3s\n";
            for (std::size_t at = 0; const auto& [most, time] : crests) {
                const river::Section& section = river.sections[at];
                const double bed = section.shape.bed;
                stream << fmt::format("{},{},{},{},{},{},{},{},{},{}\n",
                                      io::text_field(section.name), bed, bed + most.depth,
                                      most.depth, time, most.discharge, most.froude,
                                      bed + last[at].depth, last[at].depth, last[at].discharge);
                ++at;
            }
        });
    }

    void draw_run(const River& river, const Timetable& table, const Observed& observed,
                  std::span<const Crest> crests, std::span<const river::Reading> first) const {
        const std::size_t head = std::ranges::max(
            river.heads, {}, [&](std::size_t at) { return crests[at].most.discharge; });
        io::CurvePanel profile{
            "",
            "Kilometres from " + river.sections[head].name,
            "Height (m)",
            false,
            {{"highest water", {}, {}}, {"at the start", {}, {}}, {"bed", {}, {}}}};
        std::vector<std::size_t> main;
        double distance = 0;
        for (std::optional at = head; at;
             distance += river.sections[*at].length, at = river.sections[*at].below) {
            main.push_back(*at);
            for (std::size_t curve = 0;
                 const double depth : {crests[*at].most.depth, first[*at].depth, 0.0}) {
                profile.curves[curve].x.push_back(distance / 1000);
                profile.curves[curve++].y.push_back(river.sections[*at].shape.bed + depth);
            }
        }
        std::vector<std::size_t> shown{head, main[main.size() / 2], river.mouth};
        shown.erase(std::ranges::unique(shown).begin(), shown.end());
        io::Charts charts{
            path_.filename().string(),
            {observed.panel(table, shown), {"", table.time_label(), "Stage (m)"}, profile}};
        for (const std::size_t at : shown) {
            charts.panels[1].curves.push_back(
                table.curve(river.sections[at].name, table.series(crests.size() + at)));
        }
        io::write_charts(plot_, charts);
    }

    void write(Job& job, const River& river, const river::ChannelRun& run, double step,
               const Observed& observed) const {
        const std::size_t count = river.sections.size();
        Timetable table{origin_, 0, step, run.readings.size() / count};
        table.value = [&](std::size_t row, std::size_t column) {
            const river::Reading& reading = run.readings[row * count + column % count];
            return column < count ? reading.discharge
                                  : river.sections[column - count].shape.bed + reading.depth;
        };
        table.names.resize(2 * count);
        std::vector<Crest> crests(count);
        for (std::size_t at = 0; at < run.readings.size(); ++at) {
            auto& [most, time] = crests[at % count];
            const river::Reading& reading = run.readings[at];
            time = reading.depth > most.depth ? table.time(at / count) : time;
            most = {std::max(most.depth, reading.depth),
                    std::max(most.discharge, reading.discharge),
                    std::max(most.froude, reading.froude)};
        }
        std::vector<std::string> spilt;
        for (std::size_t at = 0; at < count; ++at) {
            const river::Section& section = river.sections[at];
            const double stage = section.shape.bed + crests[at].most.depth;
            table.names[at] = "q_" + section.name + "_m3s";
            table.names[count + at] = "stage_" + section.name + "_m";
            Json entry{{"name", section.name},
                       {"peak_m3s", crests[at].most.discharge},
                       {"max_stage_m", stage},
                       {"max_stage_t_s", crests[at].time},
                       {"max_froude", crests[at].most.froude}};
            observed.score(job, at, table.series(at), entry);
            job.report["result"]["sections"].push_back(entry);
            spilt.insert(spilt.end(), stage > section.shape.brim ? 1 : 0, section.name);
        }
        const bool rising =
            table.rows > 1 && crests[river.mouth].time == table.time(table.rows - 1) &&
            crests[river.mouth].most.depth > 1.001 * run.readings[river.mouth].depth &&
            until_.empty() && run.failure.empty();
        if (!spilt.empty()) {
            job.say(fmt::format("warning: the water rises above the survey of {}, first {}; "
                                "upright walls hold it in",
                                counted(spilt.size(), "section"), io::excerpt(spilt[0])));
        }
        job.say(fmt::format(
            "at the mouth: a peak of {:.6g} m³/s, and a highest stage of {:.6g} m at {:g} s{}",
            crests[river.mouth].most.discharge,
            river.sections[river.mouth].shape.bed + crests[river.mouth].most.depth,
            crests[river.mouth].time,
            rising ? "; it is still rising, so give a later --until" : ""));
        if (!job.leads()) {
            return;
        }
        table.write(output_);
        if (!profile_.empty()) {
            write_profile(river, crests, std::span(run.readings).last(count));
        }
        if (!plot_.empty()) {
            draw_run(river, table, observed, crests, run.readings);
        }
    }

    void run(const Common& given) override {
        refuse_if(path_.empty(), "name a table of sections");
        require_extension(output_, ".csv", "-o");
        require_extension(profile_, ".csv", "--profile");
        check_picture(plot_);
        Common common = given;
        common.runtime.gpus = given.runtime.gpus.value_or(0);
        Job job(
            common, {output_, profile_, plot_},
            {path_, survey_, unless_number(inflow_), unless_number(stage_), rating_, observed_});
        River river(path_, false);
        river.shape(survey_, manning_);
        origin_ = parse_origin(start_);
        read_inflows(river);
        add_base_flow(river);
        const river::Outfall outfall = read_outfall();
        const river::ChannelOptions options = resolve(outfall);
        const Observed observed(observed_, marks_, river.names(), origin_, river.mouth);
        const std::size_t nodes = count_nodes(river.sections, options);
        job.lap("read");
        Runtime& runtime =
            job.start(river::flops_of_a_node * static_cast<double>(nodes * options.steps),
                      river.sections.size() * options.steps * sizeof(river::Reading));
        job.report["choices"].update({{"method", options.scheme.linear ? "linear" : "preissmann"},
                                      {"step_s", options.scheme.step},
                                      {"nodes", nodes}});
        if (dry_run_) {
            job.forecast_only();
            return;
        }
        const river::ChannelRun run = flow_down(runtime, river.sections, outfall, options);
        job.computed();
        job.report["result"] = {{"complete", run.failure.empty()},
                                {"split_steps", run.split_steps}};
        if (run.mouth.kind == river::Mouth::Kind::normal) {
            job.report["choices"]["mouth_slope"] = run.mouth.slope;
            job.say(fmt::format("the flow at the mouth is uniform, on a slope of {:.3g}",
                                run.mouth.slope));
        }
        if (!run.readings.empty()) {
            job.say(fmt::format("{} with those interpolated, through {} of {:g} s",
                                counted(nodes, "section"),
                                counted(run.readings.size() / river.sections.size() - 1, "step"),
                                options.scheme.step));
            write(job, river, run, options.scheme.step, observed);
            job.report["result"]["balance"] = tell_balance(job, run.balance, "inflow");
        }
        job.finish();
        if (!run.failure.empty()) {
            throw NumericalError(
                run.failure + (run.readings.empty() ? "" : "; the results up to then are written"));
        }
    }

    Path path_, survey_, rating_, observed_, output_, profile_, plot_;
    std::string inflow_, stage_, method_, step_, until_, start_;
    std::optional<double> manning_, slope_, theta_, spacing_;
    std::vector<std::string> marks_;
    double base_flow_ = 0;
    bool dry_run_ = false;
    Origin origin_;
    double shortest_ = HUGE_VAL, end_ = 0; ///< Of the series.
};

} // namespace

std::unique_ptr<Command> river_channel() {
    return std::make_unique<RiverChannel>();
}

} // namespace telar::app
