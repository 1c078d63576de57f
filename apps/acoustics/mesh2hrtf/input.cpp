#include "input.hpp"

#include "../columns.hpp"
#include "reader.hpp"

#include <telar/geometry/vector.hpp>

#include <fmt/core.h>

namespace telar::app::mesh2hrtf {
namespace {

constexpr std::int32_t no_curve = -1;

/// "re curve im curve": each part is its number times its curve. The curves come later in the file.
struct Scaled {
    Phasor value;
    std::array<std::int32_t, 2> curves;
    std::size_t line;

    bool constant() const { return curves == std::array{no_curve, no_curve}; }
};

class InputReader {
public:
    explicit InputReader(const Path& path) : reader_(path) { input_.path = path; }

    Input read() {
        reader_.next("the version");
        reader_.expect("Mesh2HRTF");
        input_.version = reader_.line();
        reader_.next("the title");
        input_.title = reader_.line();
        read_frequencies();
        read_parameters();
        reader_.next("NODES");
        reader_.expect("NODES");
        input_.node_files = read_files("ELEMENTS");
        input_.element_files = read_files("BOUNDARY");
        for (reader_.next("RETU"); reader_[0] != "RETU"; reader_.next("RETU")) {
            read_boundary();
        }
        read_sources("PLANE", plane_waves_, input_.plane_waves);
        read_sources("POINT", point_sources_, input_.point_sources);
        reader_.next("POST PROCESS");
        if (reader_[0] == "CURVES") {
            read_curves();
            reader_.next("POST PROCESS");
        }
        reader_.expect("POST");
        reader_.next("END");
        reader_.require(reader_[0] == "END", "commands under POST PROCESS are not supported");

        auto scaled = scaled_.begin();
        for (Boundary& boundary : input_.boundaries) {
            resolve(*scaled++, boundary.rule);
        }
        for (auto* sources : {&input_.plane_waves, &input_.point_sources}) {
            for (Source& source : *sources) {
                resolve(*scaled++, source);
            }
        }
        return std::move(input_);
    }

private:
    Curve read_curve(std::size_t points) {
        reader_.require(points > 0, "a curve needs at least one point");
        Curve curve;
        while (curve.at.size() < points) {
            reader_.next("a point of a curve", 2);
            reader_.require(curve.at.empty() || reader_.number(0) >= curve.at.back(),
                            "the points of a curve must ascend");
            curve.at.push_back(reader_.number(0));
            curve.values.push_back(reader_.number(1));
        }
        return curve;
    }

    /// The steps are at equal intervals of a parameter, which a curve maps to hertz.
    void read_frequencies() {
        reader_.next("the first control parameters");
        reader_.next("the second control parameters", 4);
        const std::size_t steps = reader_.count(1);
        const double interval = reader_.number(2);
        const double start = reader_.number(3);
        reader_.require(
            steps > 0 && steps <= frequency_limit,
            fmt::format("the number of frequency steps must be from 1 to {}", frequency_limit));
        reader_.next("the frequency curve", 2);
        const Curve curve = read_curve(reader_.count(1));
        for (std::size_t step = 1; step <= steps; ++step) {
            const double frequency = tidy(curve(start + static_cast<double>(step) * interval));
            reader_.require(frequency > 0,
                            fmt::format("step {} is at {} Hz; a frequency must be above 0 Hz", step,
                                        frequency));
            input_.frequencies.push_back(frequency);
        }
    }

    void read_parameters() {
        reader_.next("the first main parameters", 5);
        input_.elements = reader_.count(1);
        input_.nodes = reader_.count(2);
        reader_.require(reader_.count(4) == 0,
                        "symmetry planes are not supported; give the whole mesh");
        reader_.next("the second main parameters", 3);
        reader_.require(reader_.integer(1) >= 0,
                        "a negative number of point sources is not supported");
        plane_waves_ = reader_.count(0);
        point_sources_ = reader_.count(1);
        reader_.require(reader_.integer(2) == 0, "interior problems are not supported");
        reader_.next("the third main parameters");
        reader_.next("the speed of sound, the density and the time factor", 3);
        input_.fluid = {reader_.number(0), reader_.number(1)};
        reader_.require(input_.fluid.speed > 0 && input_.fluid.density > 0,
                        "the speed of sound and the density must be above 0");
        // NumCalc's factor is the sign of the wavenumber, which is opposite to that of time.
        input_.sign = reader_.number(2) == -1 ? TimeSign::plus : TimeSign::minus;
    }

    std::vector<Path> read_files(std::string_view until) {
        std::vector<Path> files;
        for (reader_.next(until); reader_[0] != until; reader_.next(until)) {
            reader_.require(reader_[0] != "SYMMETRY",
                            "symmetry planes are not supported; give the whole mesh");
            const Path file = input_.path.parent_path() / reader_.line();
            reader_.require(std::filesystem::exists(file), "there is no file " + file.string());
            files.push_back(std::filesystem::canonical(file));
        }
        return files;
    }

    Scaled& read_scaled(std::size_t at) {
        return scaled_.emplace_back(Scaled{{reader_.number(at), reader_.number(at + 2)},
                                           {reader_.integer(at + 1), reader_.integer(at + 3)},
                                           reader_.line_number()});
    }

    void read_boundary() {
        reader_.expect("ELEM");
        reader_.require(reader_.size() == 9 && reader_[2] == "TO",
                        "expected ELEM first TO last TYPE real curve imaginary curve");
        const std::string type(reader_[4]);
        reader_.require(type != "TRAD" && type != "TRIM",
                        "transfer admittance and impedance (TRAD, TRIM) are not supported");
        reader_.require(type == "VELO" || type == "PRES" || type == "ADMI" || type == "IMPE",
                        io::excerpt(type) + " is not VELO, PRES, ADMI or IMPE");
        Scaled& scaled = read_scaled(5);
        reader_.require(type == "ADMI" || scaled.constant(),
                        "frequency curves on " + type +
                            " are not supported; NumCalc applies them to ADMI alone");
        Boundary boundary{reader_.count(1), reader_.count(3), reader_.line_number(), {}};
        boundary.rule.name =
            fmt::format("{} on elements {} to {}", type, boundary.first, boundary.last);
        if (type == "VELO") {
            boundary.rule.kind = Rule::velocity;
            // NumCalc would take this velocity for the pressure.
            const auto shares = [&](const Boundary& earlier) {
                return earlier.rule.kind == Rule::pressure && earlier.first <= boundary.last &&
                       boundary.first <= earlier.last;
            };
            reader_.require(std::ranges::none_of(input_.boundaries, shares),
                            "VELO on elements that already have PRES is not supported");
        } else if (type == "PRES" || (type == "IMPE" && scaled.value == 0.0)) {
            boundary.rule.kind = Rule::pressure;
        } else if (type == "IMPE") {
            scaled.value = 1.0 / scaled.value;
        }
        input_.boundaries.push_back(std::move(boundary));
    }

    void read_sources(std::string_view keyword, std::size_t count, std::vector<Source>& sources) {
        if (count > 0) {
            reader_.next(keyword);
            reader_.expect(keyword);
        }
        while (sources.size() < count) {
            reader_.next("a source", 8);
            Point at = checked_position({reader_.number(1), reader_.number(2), reader_.number(3)},
                                        input_.path, reader_.line_number());
            if (keyword == "PLANE") {
                reader_.require(length(vector(at)) > 0, "the plane wave has no direction");
                at = point((1 / length(vector(at))) * vector(at));
            }
            sources.push_back({at, {}, {}});
            read_scaled(4);
        }
    }

    void read_curves() {
        reader_.next("the number of curves and of points", 2);
        for (std::size_t left = reader_.count(0); left > 0; --left) {
            reader_.next("a curve's number and its number of points", 2);
            const std::int32_t number = reader_.integer(0);
            reader_.require(!curves_.contains(number), "this curve's number is taken");
            curves_[number] = read_curve(reader_.count(1));
        }
    }

    void resolve(const Scaled& scaled, auto& target) const {
        const auto part = [&](double factor, std::int32_t number) {
            if (number != no_curve && !curves_.contains(number)) {
                io::fail_at(input_.path, scaled.line, fmt::format("there is no curve {}", number));
            }
            Curve curve = number == no_curve ? Curve{{0}, {1}} : curves_.at(number);
            for (double& value : curve.values) {
                value *= factor;
            }
            return curve;
        };
        const Phasor value = converted(scaled.value, input_.sign);
        target.real = part(value.real(), scaled.curves[0]);
        target.imaginary = part(value.imag(), scaled.curves[1]);
    }

    Reader reader_;
    Input input_;
    std::size_t plane_waves_ = 0, point_sources_ = 0;
    std::vector<Scaled> scaled_; ///< In the order of the file.
    std::map<std::int32_t, Curve> curves_;
};

} // namespace

acoustics::Incident Input::incident(double frequency) const {
    acoustics::Incident incident;
    for (const auto& [along, real, imaginary] : plane_waves) {
        incident.plane_waves.push_back({along, {real(frequency), imaginary(frequency)}});
    }
    for (const auto& [at, real, imaginary] : point_sources) {
        incident.point_sources.push_back({at, {real(frequency), imaginary(frequency)}});
    }
    return incident;
}

Input read_input(const Path& path) {
    return InputReader(path).read();
}

} // namespace telar::app::mesh2hrtf
