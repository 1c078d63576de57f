#include "../commands.hpp"
#include "../common/words.hpp"
#include "fitting.hpp"

#include <telar/io/output.hpp>
#include <telar/io/picture.hpp>
#include <telar/io/table.hpp>
#include <telar/io/vtk.hpp>
#include <telar/tasks/antenna/figures.hpp>
#include <telar/tasks/antenna/image.hpp>

#include <fmt/format.h>

#include <set>

namespace telar::app {
namespace {

using antenna::PlaneWave;
using antenna::Voxels;

/// An image in dB below its maximum.
struct Levels {
    Levels(std::string name, std::vector<double> sizes)
        : name(std::move(name)), values(std::move(sizes)),
          peak(std::ranges::max_element(values) - values.begin()), largest(values[peak]) {
        std::ranges::transform(values, values.begin(), [&](double size) {
            return antenna::decibels(std::pow(size / largest, 2));
        });
    }

    /// With the centroid of the voxels above −3 dB, weighted by the image's square.
    Json describe(const Voxels& voxels) const {
        Vector3 moment{};
        double mass = 0;
        std::size_t count = 0;
        for (std::size_t index = 0; index < values.size(); ++index) {
            if (values[index] >= -3) {
                const double weight = std::pow(10, values[index] / 10);
                moment = moment + weight * vector(voxels[index]);
                mass += weight;
                ++count;
            }
        }
        return {{"maximum", largest},
                {"peak_m", count > 0 ? Json(voxels[peak]) : Json()},
                {"outline_voxels", count},
                {"centroid_m", count > 0 ? Json(point(1 / mass * moment)) : Json()}};
    }

    std::string name;
    std::vector<double> values;
    std::size_t peak;
    double largest;
};

/// The slices through the peak, where the volume has two axes.
void add_slices(io::Map& map, const Voxels& voxels, const Levels& levels) {
    const Point peak = voxels[levels.peak];
    for (const auto [right, up, across] :
         std::array<std::array<int, 3>, 3>{{{0, 1, 2}, {0, 2, 1}, {1, 2, 0}}}) {
        io::MapPanel panel{
            fmt::format("{}, {} = {:.4g} m", levels.name, "xyz"[across], peak[across]),
            "dB",
            {},
            {},
            {},
            {"xyz"[right]},
            {"xyz"[up]},
            {-20, 0}};
        for (std::size_t index = 0;
             index < voxels.size() && voxels.shape[right] > 1 && voxels.shape[up] > 1; ++index) {
            if (const Point at = voxels[index]; at[across] == peak[across]) {
                panel.x.push_back(at[right]);
                panel.y.push_back(at[up]);
                panel.values.push_back(std::max(-20.0, levels.values[index]));
            }
        }
        if (!panel.values.empty()) {
            map.panels.push_back(std::move(panel));
        }
    }
}

class AntennaImage final : public Command {
    std::vector<Option> options() override {
        std::vector<Option> all = fitting_.options();
        all.insert(
            all.end(),
            {{"-o,--output", &output_, "FILE", "The images in dB: a VTK volume (.vti), or .csv"},
             {"--voxel", &step_, "METRES",
              "The step between voxels (default: 0.15 of the shortest wavelength)"},
             {"--region", &region_, "X0,X1,Y0,Y1,Z0,Z1",
              "Image only this part of the box; two equal bounds give a slice"},
             {"--arrival", &arrivals_, "THETA,PHI",
              "Where a plane wave comes from, for a coherent image; once for each illumination"},
             {"--polarisation", &polarisation_, "x|y|z|theta|phi", "Of those waves"},
             {"--plot", &plot_, "FILE.png", "Slices through the peak"}});
        return all;
    }

    /// θ and φ of each illumination, in the order of their numbers; none if nothing states them.
    std::vector<std::array<double, 2>> arrivals() const {
        std::vector<std::array<double, 2>> angles;
        for (const std::string& text : arrivals_) {
            const Words words("--arrival", text, "THETA,PHI");
            words.expect(2, 2);
            angles.push_back({words.number(0), words.number(1)});
        }
        const std::vector<double>& theta = fitting_.file().arrival_theta;
        const std::vector<double>& phi = fitting_.file().arrival_phi;
        refuse_if(theta.size() > 1 && theta.size() != phi.size(),
                  "the scan's arrival_theta_deg needs one value, or as many as arrival_phi_deg");
        for (std::size_t at = 0; at < phi.size() && arrivals_.empty(); ++at) {
            angles.push_back({theta.empty() ? 90 : theta[at % theta.size()], phi[at]});
        }
        return angles;
    }

    std::vector<std::vector<PlaneWave>> waves() const {
        const std::vector<std::array<double, 2>> angles = arrivals();
        const std::string polarisation =
            polarisation_.empty() ? fitting_.file().polarisation : polarisation_;
        refuse_if(angles.empty() ? !polarisation_.empty() : polarisation.empty(),
                  "a coherent image needs both the waves' arrivals and their --polarisation");
        if (angles.empty()) {
            return {};
        }
        const auto axis = static_cast<int>(
            pick("the polarisation", polarisation, {"x", "y", "z", "theta", "phi"}));
        std::set<double> labels;
        std::ranges::for_each(fitting_.file().origins, [&](const auto& origin) {
            labels.insert(origin.incidences.begin(), origin.incidences.end());
        });
        refuse_if(labels.size() != angles.size(),
                  fmt::format("the scan has {}, but {} are given",
                              counted(labels.size(), "illumination"),
                              counted(angles.size(), "arrival")));
        std::vector<std::vector<PlaneWave>> all;
        for (const ScanFile::Origin& origin : fitting_.file().origins) {
            all.emplace_back();
            for (const double label : origin.incidences) {
                const auto [theta, phi] = angles[std::distance(labels.begin(), labels.find(label))];
                const antenna::Pose pose = antenna::spherical_pose(theta, phi);
                all.back().push_back(
                    {pose.position, axis < 3 ? antenna::Pose{}.axis(axis) : pose.axis(axis - 3)});
                refuse_if(std::abs(dot(pose.position, all.back().back().polarisation)) > 0.01,
                          "a plane wave's polarisation must lie across its direction");
            }
        }
        return all;
    }

    Voxels voxels() const {
        Box region = antenna::inner_region(fitting_.surface());
        const Box wanted = region_.empty() ? region : parse_box("--region", region_);
        for (int axis = 0; axis < 3; ++axis) {
            region.low[axis] = std::max(region.low[axis], wanted.low[axis]);
            region.high[axis] = std::min(region.high[axis], wanted.high[axis]);
            refuse_if(region.side(axis) < 0,
                      "no part of the region to image lies a facet's side or more within the box");
        }
        const Voxels voxels = Voxels::within(
            region, step_.value_or(0.15 * fitting_.file().scans.back().wavelength()));
        refuse_if(!plot_.empty() && std::ranges::count(voxels.shape, 1) > 1,
                  "--plot needs more than one voxel along two axes");
        return voxels;
    }

    void write(const Voxels& voxels, const std::vector<Levels>& images) const {
        const std::string mark =
            std::ranges::any_of(fitting_.solves(), &Solved::failed) ? "_not_converged" : "";
        std::vector<std::string> names{"x_m", "y_m", "z_m"};
        std::vector<io::CellArray> arrays;
        io::Map map{"Image by source reconstruction" +
                        std::string(mark.empty() ? "" : " (not converged)"),
                    {},
                    {},
                    {}};
        for (const Levels& image : images) {
            arrays.push_back({names.emplace_back(image.name + "_db" + mark),
                              [&](std::size_t index) { return image.values[index]; }});
            if (!plot_.empty()) {
                add_slices(map, voxels, image);
            }
        }
        if (is_volume()) {
            io::write_vti(output_, voxels[0], voxels.step, voxels.shape, arrays);
        } else if (!output_.empty()) {
            io::write_file(output_, [&](std::ostream& stream) {
                io::write_table(
                    stream, names, voxels.size(), [&](std::size_t row, std::size_t column) {
                        return column < 3 ? voxels[row][column] : arrays[column - 3].value(row);
                    });
            });
        }
        if (!plot_.empty()) {
            io::write_map(plot_, map);
        }
    }

    bool is_volume() const { return io::folded(output_.extension().string()) == ".vti"; }

    void run(const Common& common) override {
        require_extension(is_volume() ? Path() : output_, ".csv", "-o writes a .vti file, or it");
        require_extension(plot_, ".png", "--plot");
        if (!plot_.empty()) {
            io::check_pictures();
        }
        Job job(common, {output_, plot_}, fitting_.inputs());
        fitting_.read();
        const Voxels grid = voxels();
        const std::vector<std::vector<PlaneWave>> incident = waves();
        Runtime* runtime = fitting_.start(
            job, antenna::image_flops(fitting_.surface(), fitting_.file().scans, grid),
            32 * grid.size());
        if (!runtime) {
            return;
        }
        fitting_.solve(job, *runtime);
        antenna::Image image =
            antenna::image(*runtime, fitting_.surface(), fitting_.results(), grid, incident);
        job.computed();
        std::vector<Levels> images;
        images.emplace_back("incoherent", std::move(image.incoherent));
        if (!image.coherent.empty()) {
            images.emplace_back("coherent", std::move(image.coherent));
        }
        job.report["result"]["voxels"] = grid.shape;
        for (const Levels& levels : images) {
            const Json& found = job.report["result"][levels.name] = levels.describe(grid);
            if (levels.largest == 0) {
                Fitting::warn(job, "the " + levels.name + " image is zero everywhere");
                continue;
            }
            job.say(fmt::format("{} image: {} of {} voxels above −3 dB; the peak is at ({:.4g}) m",
                                levels.name, found["outline_voxels"].get<std::size_t>(),
                                fmt::join(grid.shape, " × "), fmt::join(grid[levels.peak], ", ")));
        }
        if (job.leads()) {
            write(grid, images);
        }
        job.finish();
        fitting_.conclude();
    }

    Fitting fitting_{true};
    Path output_, plot_;
    std::optional<double> step_;
    std::string region_, polarisation_;
    Repeated arrivals_;
};

} // namespace

std::unique_ptr<Command> antenna_image() {
    return std::make_unique<AntennaImage>();
}

} // namespace telar::app
