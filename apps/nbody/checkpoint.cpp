#include "checkpoint.hpp"

#include <telar/io/bytes.hpp>
#include <telar/io/records.hpp>

#include <fstream>

namespace telar::app {
namespace {

constexpr io::RecordFormat format{{'T', 'E', 'L', 'A', 'R', 'N', 'B', 'D'}, 1, "N-body checkpoint"};

/// A number that may be absent is a list of none or one.
std::vector<double> listed(std::optional<double> value) {
    return value ? std::vector{*value} : std::vector<double>{};
}

void pack(io::Packer& put, const nbody::RunOptions& options) {
    const auto& [gravity, tolerance, knobs, check] = options.forces;
    put(options.integrator, gravity.constant, gravity.softening,
        static_cast<std::uint8_t>(gravity.spline), static_cast<std::uint8_t>(options.backwards),
        listed(tolerance), listed(options.step), listed(options.eta), listed(options.least_step),
        std::uint64_t{knobs.size()});
    for (const auto& [name, value] : knobs) {
        put(name, value);
    }
}

nbody::RunOptions unpack_options(io::Unpacker& get) {
    nbody::RunOptions options;
    std::array<std::uint8_t, 2> flags{};
    get(options.integrator, options.forces.gravity.constant, options.forces.gravity.softening,
        flags);
    options.forces.gravity.spline = flags[0] != 0;
    options.backwards = flags[1] != 0;
    for (std::optional<double>* value :
         {&options.forces.tolerance, &options.step, &options.eta, &options.least_step}) {
        std::vector<double> list;
        get(list);
        *value = list.empty() ? std::nullopt : std::optional(list[0]);
    }
    for (std::size_t left = get.count(16); left > 0; --left) {
        std::string name;
        get(name);
        get(options.forces.knobs[name]);
    }
    return options;
}

template <class Each, class Line>
void parts_of(Each& each, Line& line) {
    each(line.time, line.kinetic, line.potential, line.momentum, line.angular_momentum, line.radii);
}

template <class T>
std::uint64_t checksum_of(const std::vector<T>& list) {
    return io::checksum({reinterpret_cast<const char*>(list.data()), list.size() * sizeof(T)});
}

} // namespace

std::uint64_t fingerprint(const Bodies& bodies, const nbody::RunOptions& options) {
    io::Packer put;
    put(bodies.time, checksum_of(bodies.masses), checksum_of(bodies.positions),
        checksum_of(bodies.velocities), checksum_of(bodies.ids));
    pack(put, options);
    return io::checksum(put.bytes);
}

bool is_checkpoint(const std::filesystem::path& path) {
    std::array<char, 8> magic{};
    std::error_code absent;
    return std::filesystem::is_regular_file(path, absent) &&
           std::ifstream(path, std::ios::binary).read(magic.data(), magic.size()) &&
           magic == format.magic;
}

SavedRun read_checkpoint(const std::filesystem::path& path) {
    const io::RecordFile file(path, format, io::RecordFile::Access::read);
    const std::string complaint = path.string() + ": this N-body checkpoint is damaged";
    const auto unpack = [&](std::size_t record, auto use) {
        const std::string bytes = record < file.size() ? file.read(record) : "";
        io::Unpacker get(bytes, complaint);
        use(get);
    };
    SavedRun run;
    nbody::RunState& state = run.state;
    unpack(0, [&](io::Unpacker& get) {
        get(run.fingerprint);
        state.options = unpack_options(get);
        run.log.resize(get.count(15 * sizeof(double)));
        get.require(!run.log.empty());
        for (nbody::Summary& line : run.log) {
            parts_of(get, line);
        }
    });
    unpack(1, [&](io::Unpacker& get) {
        get(state.bodies.time, state.bodies.masses, state.bodies.ids, state.bodies.types);
    });
    unpack(2, [&](io::Unpacker& get) { get(state.choice, state.clock, state.tracks); });
    return run;
}

void write_checkpoint(const std::filesystem::path& path, const SavedRun& run) {
    const nbody::RunState& state = run.state;
    std::array<io::Packer, 3> put;
    put[0](run.fingerprint);
    pack(put[0], state.options);
    put[0](std::uint64_t{run.log.size()});
    for (const nbody::Summary& line : run.log) {
        parts_of(put[0], line);
    }
    put[1](state.bodies.time, state.bodies.masses, state.bodies.ids, state.bodies.types);
    put[2].bytes.reserve(sizeof(double) * (state.tracks.size() + 64));
    put[2](state.choice, state.clock, state.tracks);
    io::RecordFile::create(
        path, format,
        std::array{std::move(put[0].bytes), std::move(put[1].bytes), std::move(put[2].bytes)});
}

} // namespace telar::app
