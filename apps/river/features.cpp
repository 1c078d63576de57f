#include "features.hpp"

#include <telar/io/output.hpp>
#include <telar/io/projection.hpp>

#include <fmt/compile.h>

namespace telar::app {
namespace {

/// Gathers all places first, since a reference system is slow to set up.
class Pen {
public:
    explicit Pen(const Basin& basin) : basin_(basin) {}

    /// In cells from the north-west corner.
    void add(double row, double column) {
        const auto& [x, y] = basin_.dem->frame;
        points_.push_back({x.centre(column - 0.5), y.centre(row - 0.5), 0});
    }

    /// `feature(index, text)` appends what follows the type of one feature.
    void write(const Path& path, std::size_t count,
               const std::function<void(std::size_t, std::string&)>& feature) {
        const std::string& system = basin_.dem->file->reference_system;
        const bool on_globe = io::is_on_the_globe(system);
        if (on_globe) {
            io::transform(points_, system, io::geographic_system(""));
        }
        degrees_ = on_globe || basin_.geographic;
        io::write_file(path, [&](std::ostream& stream) {
            stream << R"({"type":"FeatureCollection","features":[)";
            std::string text;
            for (std::size_t index = 0; index < count; ++index) {
                text = index == 0 ? "\n" : ",\n";
                feature(index, text += R"({"type":"Feature",)");
                stream << text << '}';
            }
            stream << "\n]}\n";
        });
    }

    /// The next so many places.
    void line(std::size_t count, std::string& text) {
        const double scale = degrees_ ? 1e9 : 1e6;
        double last = 0;
        for (std::size_t at = 0; at < count; ++at) {
            const Point& point = points_[next_++];
            last = degrees_ ? turned_towards(point[0], last) : point[0];
            fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}[{},{}]"), at == 0 ? '[' : ',',
                           std::round(last * scale) / scale, std::round(point[1] * scale) / scale);
        }
        text += ']';
    }

private:
    const Basin& basin_;
    std::vector<Point> points_;
    std::size_t next_ = 0;
    bool degrees_ = false;
};

void begin(std::string& text, const Json& properties, const char* geometry) {
    text += R"("properties":)" + properties.dump(-1, ' ', false, Json::error_handler_t::replace) +
            R"(,"geometry":{"type":")" + geometry + R"(","coordinates":)";
}

} // namespace

void write_streams(const Path& path, const Basin& basin, const river::Streams& streams) {
    Pen pen(basin);
    std::vector<std::size_t> counts;
    for (const river::Reach& reach : streams.reaches) {
        const std::vector<river::Cell>& cells = reach.cells;
        std::size_t count = 0;
        for (std::size_t at = 0; at < cells.size(); ++at) {
            if (at == 0 || at + 1 == cells.size() ||
                cells[at + 1] - cells[at] != cells[at] - cells[at - 1]) {
                pen.add(basin.grid->place(cells[at]).row + 0.5,
                        basin.grid->place(cells[at]).column + 0.5);
                ++count;
            }
        }
        // A line needs two points, so a reach that is only its outlet gets a short one.
        if (count == 1) {
            pen.add(basin.grid->place(cells[0]).row + 0.5,
                    basin.grid->place(cells[0]).column + 0.51);
        }
        counts.push_back(std::max<std::size_t>(count, 2));
    }
    pen.write(path, counts.size(), [&](std::size_t index, std::string& text) {
        const river::Reach& reach = streams.reaches[index];
        begin(text,
              {{"id", index + 1},
               {"flows_to", reach.below ? Json(*reach.below + 1) : Json()},
               {"order", reach.order},
               {"length_m", reach.length},
               {"area_km2", reach.amount / 1e6}},
              "LineString");
        pen.line(counts[index], text);
        text += '}';
    });
}

void write_catchments(const Path& path, const Basin& basin,
                      std::span<const river::Catchment> catchments, const Json& properties) {
    Pen pen(basin);
    for (const river::Catchment& catchment : catchments) {
        for (const river::Polygon& polygon : catchment.outline) {
            for (const river::Ring& ring : polygon) {
                for (std::size_t at = 0; at <= ring.size(); ++at) {
                    pen.add(ring[at % ring.size()].row, ring[at % ring.size()].column);
                }
            }
        }
    }
    pen.write(path, catchments.size(), [&](std::size_t index, std::string& text) {
        begin(text, properties[index], "MultiPolygon");
        for (char before = '['; const river::Polygon& polygon : catchments[index].outline) {
            text += std::exchange(before, ',');
            for (char inner = '['; const river::Ring& ring : polygon) {
                pen.line(ring.size() + 1, text += std::exchange(inner, ','));
            }
            text += ']';
        }
        text += "]}";
    });
}

} // namespace telar::app
