#include "results.hpp"

#include "../common/maps.hpp"
#include "../common/words.hpp"

#include <telar/io/hierarchy.hpp>
#include <telar/io/output.hpp>
#include <telar/io/text.hpp>

#include <fmt/format.h>

#include <iterator>
#include <sstream>

namespace telar::app {
namespace {

constexpr double most_outputs = 99'999;

enum class MeshFormat { plotfile, vthb, vtu, npy };

MeshFormat format_of(const Path& path) {
    const std::string extension = path.extension().string();
    return static_cast<MeshFormat>(
        pick("the extension of --output", extension, {".plt", ".vthb", ".vtu", ".npy"}));
}

Path series_of(Path path) {
    return path.concat(".pvd");
}

} // namespace

std::vector<Option> MeshResults::options() {
    return {{"-o,--output", &outputs_, "PATH",
             "An AMReX plotfile (no extension, or .plt), .vthb, .vtu or .npy; may be repeated"},
            {"--line-cut", &line_cut_, "FILE.csv",
             "The primitives along a line, a row for each finest cell"},
            {"--plot", &plot_, "FILE.png", "Draw a field, with the blocks"},
            {"--every", &every_, "T",
             "Write these at each multiple of this time, with a number in their names"},
            {"--history", &history_file_, "FILE.csv",
             "The totals and the probes at each of those times"},
            {"--probe", &probe_words_, "X,Y,Z", "A point for --history; may be repeated"},
            {"--through", &through_, "X,Y,Z", "A point of the line, and of the picture's plane"},
            {"--along", &axis_, "AXIS", "The line's direction: x (default), y or z"},
            {"--normal", &normal_, "AXIS", "Of the picture's plane in 3-D: z (default), y or x"},
            {"--field", &field_, "NAME", "What the picture shows (default: the first)"}};
}

std::vector<Path> MeshResults::files() const {
    std::vector<Path> all{line_cut_, plot_, history_file_};
    for (const std::string& output : outputs_) {
        const Path path = output.ends_with('/') ? Path(output).parent_path() : Path(output);
        const bool folder =
            format_of(path) == MeshFormat::plotfile && std::filesystem::is_directory(path);
        all.push_back(folder ? path / "Header" : path);
    }
    return all;
}

Point MeshResults::point_of(const char* option, const std::string& text,
                            const amr::Domain& domain) {
    const int count = domain.sphere ? 3 : domain.dimensions;
    const Words words(option, text, counted(count, "number"));
    words.expect(count, count);
    Point point{};
    for (int axis = 0; axis < count; ++axis) {
        point[axis] = words.number(axis);
        words.require(domain.sphere ||
                          (point[axis] >= domain.low[axis] && point[axis] <= domain.high[axis]),
                      "it lies outside the domain");
    }
    words.require(!domain.sphere || point != Point{}, "it is no direction");
    return point;
}

void MeshResults::plan(const Scenario& scenario, const amr::Domain& domain, int levels,
                       double until) {
    const amr::Model& model = scenario.problem.model;
    until_ = until;
    refuse_if(every_ && (!std::isfinite(*every_) || *every_ <= 0 || *every_ * most_outputs < until),
              "--every must be above 0, and give at most 99,999 outputs");
    refuse_if(!probe_words_.empty() && history_file_.empty(),
              "--probe needs a --history to write to");
    refuse_if(every_ && !wanted(),
              "--every needs something to write: -o, --line-cut, --plot or --history");
    if (!history_file_.empty()) {
        const std::string probes = fmt::format("{}", fmt::join(probe_words_, " "));
        refuse_if(!history_.empty() && probes != history_probes_,
                  "--probe: the checkpoint's history has " +
                      (history_probes_.empty() ? "no probes" : "the probes " + history_probes_));
        history_probes_ = probes;
    }
    require_extension(line_cut_, ".csv", "--line-cut");
    require_extension(history_file_, ".csv", "--history");
    check_picture(plot_);
    std::vector<std::string> axes{"x", "y", "z"};
    view_ = {model.primitive_names, levels,
             through_.empty() ? scenario.through : point_of("--through", through_, domain)};
    view_.normal = normal_.empty() ? 2 : static_cast<int>(pick("--normal", normal_, axes));
    refuse_if(view_.normal != 2 && domain.dimensions < 3, "--normal applies in 3-D only");
    axes.resize(domain.sphere ? 1 : domain.dimensions);
    view_.axis = static_cast<int>(pick("--along", axis_, axes));
    std::vector<std::string> fields = model.primitive_names;
    std::ranges::copy_if(model.names, std::back_inserter(fields), [&](const std::string& name) {
        return std::ranges::count(view_.names, name) == 0;
    });
    view_.field = fields[pick("--field", field_, fields)];
    refuse_if(!line_cut_.empty() && domain.cells_along(view_.axis, levels) > 1 << 26,
              "--line-cut writes at most 2^26 rows; take -o FILE.vtu");
    for (const std::string& text : probe_words_) {
        probes_.push_back(point_of("--probe", text, domain));
    }
    check_formats(domain, levels, model.names.size());
}

void MeshResults::check_formats(const amr::Domain& domain, int levels, std::size_t fields) {
    for (std::string& output : outputs_) {
        output = output.ends_with('/') ? Path(output).parent_path().string() : output;
        const MeshFormat format = format_of(output);
        refuse_if(domain.sphere && format != MeshFormat::vtu,
                  output + ": the sphere is written as .vtu");
        refuse_if(domain.dimensions == 1 && format == MeshFormat::vthb,
                  output + ": .vthb needs 2 or 3 dimensions; write .vtu");
        refuse_if(format == MeshFormat::npy &&
                      std::ldexp(domain.base_cells(), domain.dimensions * levels) *
                              static_cast<double>(fields) >
                          1e9,
                  output + ": the finest grid has over 1e9 numbers; write a plotfile");
        for (long index = 0;
             format == MeshFormat::plotfile &&
             index <= std::ssize(times_) + (every_ ? std::lround(until_ / *every_) + 1 : 0);
             ++index) {
            io::check_plotfile(name(output, index));
        }
    }
}

double MeshResults::next_time(double time) const {
    const double next = every_ ? (std::floor(time / *every_ + 1e-9) + 1) * *every_ : until_;
    return next < until_ * (1 - 1e-12) ? next : until_;
}

Path MeshResults::name(const Path& path, long index) const {
    return every_ ? path.parent_path() / fmt::format("{}_{:05}{}", path.stem().string(), index,
                                                     path.extension().string())
                  : path;
}

bool MeshResults::wanted() const {
    return !outputs_.empty() || !line_cut_.empty() || !plot_.empty() || !history_file_.empty();
}

void MeshResults::write_output(const Path& path, const amr::Hierarchy& solution,
                               const Crew& crew) const {
    const long last = std::ssize(times_) - 1;
    switch (format_of(path)) {
    case MeshFormat::plotfile:
        io::write_plotfile(name(path, last), solution);
        return;
    case MeshFormat::npy:
        write_resampled(name(path, last), solution, view_, crew);
        return;
    case MeshFormat::vthb:
        io::write_vthb(name(path, last), solution);
        break;
    case MeshFormat::vtu:
        io::write_vtu(name(path, last), solution);
    }
    if (every_) {
        std::vector<io::SeriesEntry> series;
        for (long index = 0; index <= last; ++index) {
            if (std::filesystem::exists(name(path, index))) {
                series.push_back({times_[index], name(path, index)});
            }
        }
        io::write_pvd(series_of(path), series);
    }
}

void MeshResults::extend_history(const amr::Hierarchy& solution) {
    std::string header =
        fmt::format("t,steps,cells,total_{}", fmt::join(solution.names, ",total_"));
    std::string row = fmt::format("{},{},{},{}", solution.progress.time, solution.progress.steps,
                                  solution.leaf_tiles().size() *
                                      (solution.domain.block_cells() >> solution.domain.dimensions),
                                  fmt::join(solution.totals(), ","));
    for (std::size_t probe = 0; probe < probes_.size(); ++probe) {
        const std::vector<double> values = solution.sample(probes_[probe]);
        for (std::size_t index = 0; const std::size_t place : places_of(solution, view_.names)) {
            header += fmt::format(",{}_{}", view_.names[index++], probe + 1);
            row += fmt::format(",{}", values[place]);
        }
    }
    history_ += history_.empty() ? header + "\n" : "";
    history_ += history_.ends_with("\n" + row + "\n") ? "" : row + "\n";
    io::write_file(history_file_, [&](std::ostream& stream) { stream << history_; });
}

std::vector<std::string> MeshResults::notes() const {
    return {history_probes_, history_, fmt::format("{}", fmt::join(times_, " "))};
}

void MeshResults::take_up(std::span<const std::string> notes) {
    history_probes_ = notes[0];
    history_ = notes[1];
    std::istringstream times(notes[2]);
    times_.assign(std::istream_iterator<double>(times), {});
}

void MeshResults::write(const amr::Hierarchy& solution, const Crew& crew) {
    if (every_ && (times_.empty() || times_.back() < solution.progress.time)) {
        times_.push_back(solution.progress.time);
    }
    const long index = std::ssize(times_) - 1;
    for (const std::string& output : outputs_) {
        write_output(output, solution, crew);
    }
    if (!line_cut_.empty()) {
        write_line_cut(name(line_cut_, index), solution, view_);
    }
    if (!plot_.empty()) {
        draw_blocks(name(plot_, index), solution, view_);
    }
    if (!history_file_.empty()) {
        extend_history(solution);
    }
}

} // namespace telar::app
