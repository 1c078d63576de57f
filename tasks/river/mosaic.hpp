#pragma once

#include <telar/codelets/river/patch.hpp>
#include <telar/geometry/frame.hpp>
#include <telar/tasks/blocks/replicated.hpp>
#include <telar/tuning/knobs.hpp>

namespace telar::river {

/// The cells of a frame in metres, row by row.
std::vector<Metric> planar(const Frame& frame, double metres_per_unit = 1);
/// The same where the frame is in degrees.
std::vector<Metric> geographic(const Frame& frame);
/// The same for cells of one size, whatever the frame says.
std::vector<Metric> rectangles(std::size_t rows, double across, double down);

/// A value for each cell, in one tile for each patch.
template <class T>
using Plane = std::vector<Tile<T>>;

/// A cell, counted row after row from the north-west.
using Cell = std::uint64_t;

/// Cells as the patches need them.
struct Stops {
    Replicated<Stop> all;
    std::vector<Range> ranges; ///< Of each patch.
};

/// The cost of a drainage, and what it keeps in memory.
double drainage_flops(std::size_t cells);
std::size_t drainage_bytes(std::size_t cells, bool wide);

/// A grid whose first row is its northernmost, in patches that the ranks share. All its calls are
/// collective.
class Mosaic {
public:
    /// The knobs are `device` (cpu, gpu) and `tile` (a power of two from 2 to 8192). Neither
    /// changes a bit of any map, but for the last of an angle.
    Mosaic(Runtime& runtime, const Frame& frame, std::vector<Metric> metrics,
           const tuning::Settings& knobs = {});

    /// "row 3, column 7", from 0.
    std::string name(Cell cell) const;
    Place place(Cell cell) const {
        return {static_cast<int>(cell / frame.x.cells), static_cast<int>(cell % frame.x.cells)};
    }
    Cell below(Cell cell, unsigned code) const {
        const int direction = simd::first_bit(code);
        return cell + row_step(direction) * frame.x.cells + column_step(direction);
    }

    /// An undefined tile on a patch's rank.
    template <class T>
    Tile<T> tile(const Patch& patch, std::size_t size) const {
        return {runtime, size, 1, owner(patch)};
    }
    template <class T>
    Plane<T> plane(std::size_t layers = 1) const {
        Plane<T> tiles;
        for (const Patch& patch : patches) {
            tiles.push_back(tile<T>(patch, layers * patch.room()));
        }
        return tiles;
    }
    /// The copy on a patch's rank.
    const Tile<Metric>& metrics_of(const Patch& patch) const {
        return *(metric_tiles_.begin() + owner(patch));
    }
    /// They are numbered from 1. Throws InputError for a cell that is off the grid.
    Stops stops(std::span<const Cell> cells) const;

    template <class Kernel, class... Arguments>
    void submit(const Arguments&... arguments) const {
        runtime.submit<Looped<Kernel>>(hints_, arguments...);
    }

    /// Waits for the tasks, and returns to the system the memory of the tiles that are gone.
    void tidy() const;

    /// An array with so many elements for each patch, for `stitch` to fill.
    template <class T>
    Tile<T> seam(std::size_t each) const {
        Tile<T> whole(runtime, each * patches.size());
        whole.write();
        return whole;
    }
    template <class T>
    void stitch(const Tile<T>& whole, const Patch& patch, const Tile<T>& part) const {
        runtime.submit<Looped<Stitch<T>>>({1, hints_.where}, whole, part,
                                          patch.index * part.size());
    }

    /// Calls `submit(patch, part)` for each patch, whose task is to write `part`, and joins these.
    template <class T, class Submit>
    Tile<T> from_each(std::size_t each, Submit submit) const {
        const Tile<T> whole = seam<T>(each);
        for (const Patch& patch : patches) {
            const Tile<T> part = tile<T>(patch, each);
            submit(patch, part);
            stitch(whole, patch, part);
        }
        return whole;
    }
    /// The same for one summary of each patch. It waits for their sum.
    template <class T, class Submit>
    T sum_of_each(Submit submit) const {
        const auto parts = from_each<T>(1, submit).read();
        return std::accumulate(parts.begin(), parts.end(), T{});
    }

    // transfers.hpp defines these.

    /// Reads a grid into patches and their rings. `convert(from, count, first_cell, to)` may throw
    /// InputError, which all ranks then do. What is off the grid is `outside`.
    template <class T, class From, class Convert>
    Plane<T> load(const GridSource& source, T outside, Convert convert) const;

    /// Calls `visit(patch, cells...)` for this rank's patches, on its cores.
    template <class Visit, class... T>
    void scan(Visit visit, const Plane<T>&... planes) const;

    /// Gives the sink of rank 0 `value(cell, elements...)`, which is a float or a double.
    template <class Value, class... T>
    void emit(const GridSink& sink, Value value, const Plane<T>&... planes) const;

    /// All cells, or some, on every rank.
    template <class T>
    Buffer<T> gather(const Plane<T>& plane) const;
    template <class T>
    std::vector<T> pick(const Plane<T>& plane, std::span<const Cell> cells) const;

    /// The lists of all ranks, end to end.
    template <class T>
    std::vector<T> joined(std::vector<T> own) const;

    Runtime& runtime;
    Frame frame;
    std::vector<Metric> metrics;
    tuning::Settings settings;
    Tiling tiling;
    std::vector<Patch> patches;

private:
    template <class T>
    using Views = std::vector<std::shared_ptr<Host<const T, Mode::read>>>;
    /// Of some patches, for one rank, or else for their owners.
    template <class T>
    Views<T> open(const Plane<T>& plane, Range some, std::optional<int> reader = {}) const;

    int owner(const Patch& patch) const {
        return static_cast<int>(std::size_t{1} * patch.index * runtime.ranks() / patches.size());
    }
    /// The patch of a cell, and its place there.
    std::pair<int, int> locate(Cell cell) const;
    /// Calls `take(rows, cells)` for runs of the rows that this rank needs, on its cores.
    void read_rows(const GridSource& source, bool wide,
                   const std::function<void(Range, const void*)>& take) const;

    Hints hints_;
    Replicated<Metric> metric_tiles_;
};

} // namespace telar::river
