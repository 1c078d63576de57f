#include <telar/io/descriptor.hpp>
#include <telar/io/module.hpp>
#include <telar/io/output.hpp>
#include <telar/io/raster.hpp>
#include <telar/io/raster_text.hpp>
#include <telar/io/text.hpp>
#include <telar/runtime/error.hpp>

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>

namespace telar::io {

namespace {

namespace fs = std::filesystem;

/// Text is put together in memory.
constexpr std::size_t text_value_limit = 250'000'000;

auto grid_writer() {
    return reinterpret_cast<decltype(&telar_write_raster)>(
        module_function("gdal", "telar_write_raster", "writing a grid"));
}

std::string extension_of(const fs::path& path) {
    return folded(path.extension().string());
}

/// The disk starts on what has been written, so that little is left to wait for at the end.
GridSink writing_back(const Descriptor& file, const RasterPlan& plan, const GridSink& sink) {
    return [&, waiting = std::size_t{0}](std::size_t layer, Range rows, Cells cells) mutable {
        sink(layer, rows, cells);
        if (waiting += rows.size() * plan.frame.x.cells; waiting >= 1 << 21) {
            sync_file_range(file.number(), 0, 0, SYNC_FILE_RANGE_WRITE);
            waiting = 0;
        }
    };
}

/// GDAL would show the statistics and the overviews of the file that was there before.
void forget_derived(const fs::path& path) {
    for (const char* ending : {".aux.xml", ".ovr"}) {
        std::error_code absent;
        fs::remove(fs::path(path) += ending, absent);
    }
}

std::vector<double> ascending_edges(const Ruler& ruler) {
    std::vector<double> edges(ruler.cells + 1);
    std::ranges::generate(edges,
                          [&, at = 0.0]() mutable { return ruler.edge + ruler.step * at++; });
    std::ranges::sort(edges);
    return edges;
}

} // namespace

std::unique_ptr<RasterFile> open_raster(const fs::path& path, std::size_t band) {
    std::error_code error;
    if (!fs::is_regular_file(path, error)) {
        fail_at(path, 0, "cannot read: " + (error ? error.message() : "not a regular file"));
    }
    static const auto open = reinterpret_cast<decltype(&telar_open_raster)>(
        module_function("gdal", "telar_open_raster", "reading a raster"));
    return std::unique_ptr<RasterFile>(open(path, band));
}

Raster read_raster(const fs::path& path) {
    const std::unique_ptr<RasterFile> file = open_raster(path);
    const auto& [x, y] = file->frame;
    Raster raster{*file, ascending_edges(x), ascending_edges(y), {}};
    // It grows, so that a short file with a large header fails before it takes the memory.
    for (Range rows; rows.end < y.cells;) {
        rows = {rows.end, std::min(y.cells, rows.end + divide_up(1 << 20, x.cells))};
        raster.values.resize(rows.end * x.cells);
        file->read(rows, &raster.values[rows.begin * x.cells], true);
    }
    if (y.step < 0) {
        std::ranges::reverse(raster.values);
    }
    for (std::size_t row = 0; row < y.cells && (x.step < 0) != (y.step < 0); ++row) {
        std::ranges::reverse(std::span(raster.values).subspan(row * x.cells, x.cells));
    }
    return raster;
}

bool names_grid(const fs::path& path) {
    const std::string extension = extension_of(path);
    return extension == ".tif" || extension == ".tiff" || extension == ".nc";
}

void check_grids() {
    grid_writer();
}

void check_frame(const fs::path& name, const Frame& frame) {
    const auto& [x, y] = frame;
    if (std::max(x.cells, y.cells) > raster_side_limit || frame.cells() > raster_cell_limit ||
        frame.cells() == 0) {
        fail_at(name, 0,
                fmt::format("{} × {} cells are none, or more than the limit of {}, or {} a side",
                            x.cells, y.cells, raster_cell_limit, raster_side_limit));
    }
}

void check_raster(const fs::path& path, const RasterPlan& plan) {
    const std::string extension = extension_of(path);
    const auto require = [&](bool holds, std::string_view cause) {
        if (!holds) {
            fail_at(path, 0, cause);
        }
    };
    const auto& [x, y] = plan.frame;
    require(names_grid(path) || extension == ".asc" || extension == ".csv",
            "a grid is written as .tif, .nc, .asc or .csv");
    check_frame(path, plan.frame);
    require(extension != ".asc" ||
                (plan.bands.size() == 1 && std::abs(std::abs(y.step / x.step) - 1) < 1e-9),
            "an ESRI ASCII grid holds one map, of square cells; write .tif or .nc");
    require(
        names_grid(path) || plan.frame.cells() * plan.bands.size() <= text_value_limit,
        fmt::format("a grid in text holds at most {} values; write .tif or .nc", text_value_limit));
    require(extension == ".nc" || extension == ".csv" || plan.bands.size() <= 65535,
            "a GeoTIFF holds at most 65535 bands; write .nc");
    const double bytes = static_cast<double>(plan.frame.cells() * plan.bands.size()) *
                         (plan.single || plan.stored != Stored::real ? 4 : 8);
    std::error_code unknown;
    const auto room =
        static_cast<double>(fs::space(fs::absolute(path).parent_path(), unknown).available);
    require(bytes <= room || fs::is_symlink(path),
            fmt::format("it takes {:.3g} bytes, and the disk has room for {:.3g}", bytes, room));
    if (names_grid(path)) {
        check_grids();
    }
}

void write_raster(const fs::path& path, const RasterPlan& plan, const Producer& produce) {
    check_raster(path, plan);
    const bool replaces = fs::exists(path);
    if (!names_grid(path)) {
        std::vector<double> values(plan.frame.cells() * plan.bands.size());
        produce([&](std::size_t layer, Range rows, Cells cells) {
            double* first = &values[layer * plan.frame.cells() + rows.begin * plan.frame.x.cells];
            std::generate_n(first, rows.size() * plan.frame.x.cells,
                            [&, at = std::size_t{0}]() mutable { return cells[at++]; });
        });
        write_file(path, [&](std::ostream& stream) {
            (extension_of(path) == ".asc" ? write_esri_ascii : write_cell_table)(stream, plan,
                                                                                 values);
        });
        // A .prj without a grid belongs to some other file.
        const fs::path companion = fs::path(path).replace_extension(".prj");
        if (extension_of(path) == ".asc" && !plan.reference_system.empty() &&
            (replaces || !fs::exists(companion))) {
            write_file(companion,
                       [&](std::ostream& stream) { stream << plan.reference_system << '\n'; });
        }
        forget_derived(path);
        return;
    }
    const auto write = [&](const fs::path& temporary) {
        try {
            const Descriptor file(open(temporary.c_str(), O_RDONLY | O_CLOEXEC), temporary);
            grid_writer()(temporary, plan, extension_of(path) == ".nc", [&](const GridSink& sink) {
                produce(replaces ? writing_back(file, plan, sink) : sink);
            });
        } catch (const InputError&) {
            throw;
        } catch (const Error& error) {
            throw Error(path.string() + ": cannot write: " + error.what());
        }
    };
    // Waiting for the disk is most of the time of a large map. It is needed only to protect an
    // earlier one.
    write_file_by_name(path, write, replaces);
    forget_derived(path);
}

void write_grid(const fs::path& path, const NodeGrid& grid) {
    const std::size_t bands = grid.bands.size();
    if (!names_grid(path) || grid.x.size() < 2 || grid.y.size() < 2 || bands == 0 ||
        grid.values.size() != grid.x.size() * grid.y.size() * bands) {
        fail_at(path, 0,
                "a grid needs .tif or .nc, two nodes each way, and a value of each band at each");
    }
    const auto ruler = [](const std::vector<double>& nodes, bool backwards) {
        const double step = (backwards ? -1 : 1) * (nodes.back() - nodes.front()) /
                            static_cast<double>(nodes.size() - 1);
        return Ruler{nodes.size(), (backwards ? nodes.back() : nodes.front()) - step / 2, step};
    };
    const bool from_north = extension_of(path) != ".nc";
    write_raster(path,
                 {{ruler(grid.x, false), ruler(grid.y, from_north)},
                  grid.bands,
                  grid.reference_system,
                  false,
                  "m"},
                 [&](const GridSink& sink) {
                     std::vector<double> line(grid.x.size());
                     for (std::size_t band = 0; band < bands; ++band) {
                         for (std::size_t row = 0; row < grid.y.size(); ++row) {
                             const std::size_t first =
                                 (from_north ? grid.y.size() - 1 - row : row) * line.size();
                             std::ranges::generate(line, [&, at = first]() mutable {
                                 return grid.values[at++ * bands + band];
                             });
                             sink(band, {row, row + 1}, {line.data(), true});
                         }
                     }
                 });
}

} // namespace telar::io
