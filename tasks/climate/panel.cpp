#include <telar/tasks/climate/panel.hpp>

#include <map>

namespace telar::climate {
namespace {

using Vector = std::vector<double>;

/// The sums for a line through some stations' heights and values.
struct Regression {
    double count = 0, h = 0, z = 0, hh = 0, hz = 0;

    void add(double height, double value) {
        *this = {count + 1, h + height, z + value, hh + height * height, hz + height * value};
    }

    /// Of those that are not in `left`. It is 0 if their heights do not differ.
    double slope(const Regression& left) const {
        const double n = count - left.count;
        const double heights = h - left.h;
        const double spread = hh - left.hh - heights * heights / n;
        return n > 1 && spread > 1e-12 * hh ? (hz - left.hz - heights * (z - left.z) / n) / spread
                                            : 0;
    }
};

/// Takes the mean off those that are not NaN, and returns it.
double centre(Vector& values) {
    const auto first =
        std::ranges::find_if(values, [](double value) { return !std::isnan(value); });
    const double base = first == values.end() ? 0 : *first;
    double count = 0;
    double sum = 0;
    for (const double value : values) {
        count += std::isnan(value) ? 0 : 1;
        sum += std::isnan(value) ? 0 : value - base;
    }
    const double mean = base + sum / std::max(count, 1.0);
    std::ranges::for_each(values, [&](double& value) { value -= mean; });
    return mean;
}

/// Splits runs of 2ᵏ stations at the median of their longest axis. The boxes of a BoxTree, which
/// holds the same runs, then do not overlap.
void order_by_halves(const Crew& crew, std::vector<Station>& stations) {
    for (std::size_t run = std::bit_ceil(stations.size()); run > 8; run /= 2) {
        crew.share(stations.size(), std::max<std::size_t>(run, 1 << 14), [&](Range range) {
            for (std::size_t first = range.begin; first + run / 2 < range.end; first += run) {
                const auto own =
                    std::span(stations).subspan(first, std::min(run, range.end - first));
                Box box;
                std::ranges::for_each(own, [&](const Station& station) {
                    box.include({station[0], station[1], station[2]});
                });
                const int axis =
                    std::ranges::max({0, 1, 2}, {}, [&](int each) { return box.side(each); });
                std::ranges::nth_element(own, own.begin() + static_cast<std::ptrdiff_t>(run / 2),
                                         {}, [&](const Station& station) { return station[axis]; });
            }
        });
    }
}

class Builder {
public:
    Builder(const Ground& ground, Table& table)
        : ground_(ground), table_(table), count_(table.stations.size()) {
        if (ground.weighting.lapse != Lapse::none) {
            heights_ = own(ground.network.heights);
            offsets_ = heights_;
            centre(offsets_);
        }
    }

    void add_layer(std::span<const std::size_t> steps) {
        Layer layer{static_cast<std::uint32_t>(values_.size()), 0,
                    static_cast<double>(steps.size())};
        std::map<std::uint32_t, std::size_t> merged;
        for (const std::size_t step : steps) {
            Vector values = own(ground_.network.step(step));
            std::string mask(count_, 0);
            std::ranges::transform(values, mask.begin(),
                                   [](double value) { return std::isnan(value) ? 0 : 1; });
            // A search also loses the station that it leaves out.
            if (static_cast<std::size_t>(std::ranges::count(mask, 1)) <
                ground_.weighting.least + (ground_.rule.leave_out ? 1 : 0)) {
                continue;
            }
            Column column{masks_.try_emplace(std::move(mask), masks_.size()).first->second};
            column.lapse = take_lapse(values);
            column.centre = centre(values);
            const auto [found, fresh] = merged.try_emplace(column.mask, values_.size());
            if (fresh || ground_.rule.leave_out) {
                table_.columns.push_back(column);
                values_.push_back(std::move(values));
            } else {
                Column& sum = table_.columns[found->second];
                sum = {.mask = sum.mask,
                       .steps = sum.steps + 1,
                       .centre = sum.centre + column.centre,
                       .lapse = sum.lapse + column.lapse};
                std::ranges::transform(values_[found->second], values,
                                       values_[found->second].begin(), std::plus());
            }
        }
        layer.end = static_cast<std::uint32_t>(values_.size());
        table_.layers.push_back(layer);
    }

    void finish() {
        std::vector<const std::string*> masks(masks_.size());
        for (const auto& [mask, index] : masks_) {
            masks[index] = &mask;
        }
        const std::size_t steps = values_.size();
        for (std::size_t index = 0; index < masks.size() && !slopes_.empty(); ++index) {
            table_.columns.push_back({static_cast<std::uint32_t>(index)});
            values_.push_back(offsets_);
        }
        const std::size_t columns = values_.size();
        table_.summed = columns + (ground_.near ? columns : masks.size());
        table_.width = table_.summed + slopes_.size();
        table_.numbers.resize(count_ * table_.width);
        for (std::size_t index = 0; index < columns; ++index) {
            Column& column = table_.columns[index];
            const std::string& mask = *masks[column.mask];
            if (index < slopes_.size()) {
                column.heights = static_cast<std::uint32_t>(steps + column.mask);
                column.slopes = static_cast<std::uint32_t>(table_.summed + index);
            }
            column.mask =
                static_cast<std::uint32_t>(columns + (ground_.near ? index : column.mask));
            for (std::size_t station = 0; station < count_; ++station) {
                double* row = &table_.numbers[station * table_.width];
                row[index] = mask[station] != 0 ? values_[index][station] : 0;
                row[column.mask] = mask[station];
                if (column.slopes > 0) {
                    row[column.slopes] = slopes_[index][station];
                }
            }
        }
    }

private:
    /// The entries of the table's stations.
    Vector own(std::span<const double> all) const {
        Vector some(count_);
        std::ranges::transform(table_.stations, some.begin(), [&](const Station& station) {
            return all[static_cast<std::size_t>(station[3])];
        });
        return some;
    }

    /// Takes γ·height off the values, and returns γ. Where each station has its own, notes those.
    double take_lapse(Vector& values) {
        const Weighting& weighting = ground_.weighting;
        double rate = weighting.lapse == Lapse::given ? weighting.rate : 0;
        if (weighting.lapse == Lapse::regressed) {
            Vector centred = values;
            centre(centred);
            Regression all;
            std::map<Point, Regression> sites;
            const auto site = [&](std::size_t at) -> Regression& {
                return sites[{table_.stations[at][0], table_.stations[at][1],
                              table_.stations[at][2]}];
            };
            for (std::size_t at = 0; at < count_; ++at) {
                if (!std::isnan(values[at])) {
                    all.add(offsets_[at], centred[at]);
                    if (ground_.rule.leave_out) {
                        site(at).add(offsets_[at], centred[at]);
                    }
                }
            }
            if (ground_.rule.leave_out) {
                std::ranges::generate(
                    slopes_.emplace_back(count_),
                    [&, at = std::size_t{0}]() mutable { return all.slope(site(at++)); });
                return 0;
            }
            rate = all.slope({});
        }
        for (std::size_t at = 0; at < heights_.size(); ++at) {
            values[at] -= rate * heights_[at];
        }
        return rate;
    }

    const Ground& ground_;
    Table& table_;
    std::size_t count_;
    Vector heights_, offsets_;
    std::vector<Vector> values_, slopes_;
    std::map<std::string, std::uint32_t> masks_;
};

} // namespace

Ground::Ground(const Crew& crew, const Network& network, const Weighting& weighting, bool leave_out)
    : crew(crew), network(network), weighting(weighting), projection{1, network.geographic} {
    check(network, weighting);
    const std::size_t count = network.stations();
    std::vector<Point> points(count);
    Box box;
    for (std::size_t at = 0; at < count; ++at) {
        box.include(points[at] = projection(network.x[at], network.y[at]));
    }
    const double metre = network.geographic ? 1 / earth_radius : 1;
    const double extent = std::hypot(box.side(0), box.side(1), box.side(2));
    const double spacing =
        std::max(extent / std::sqrt(static_cast<double>(count)), weighting.smoothing * metre);
    // A power of two rounds nothing.
    const double unit = projection.unit =
        spacing > 1e-100 ? std::exp2(std::round(std::log2(spacing))) : 1;
    rule = {2, std::pow(weighting.smoothing * metre / unit, 2),
            network.geographic ? unit * unit / 4 : 0, leave_out};
    if (weighting.chooses() || (leave_out && weighting.least > 1)) {
        const double angle = weighting.radius * metre;
        const double arc = angle < std::numbers::pi ? 2 * std::sin(angle / 2) : INFINITY;
        const double chord = network.geographic ? arc : weighting.radius;
        const double most =
            weighting.nearest > 0 ? static_cast<double>(weighting.nearest) : Box::far;
        const double within = static_cast<double>(count) *
                              std::min(1.0, std::pow(2.5 * chord / std::max(extent, 1e-100), 2));
        near = {most, std::pow(chord / unit, 2), static_cast<double>(weighting.least),
                2 + std::min(most, within)};
    }
    stations.reserve(count);
    for (std::size_t at = 0; at < count; ++at) {
        stations.push_back({points[at][0] / unit, points[at][1] / unit, points[at][2] / unit,
                            static_cast<double>(at)});
    }
}

Table::Table(const Ground& ground, std::span<const std::span<const std::size_t>> layer_steps) {
    std::vector<char> reports(ground.stations.size());
    for (const auto steps : layer_steps) {
        for (const std::size_t step : steps) {
            std::ranges::transform(
                ground.network.step(step), reports, reports.begin(),
                [](double value, char seen) { return std::isnan(value) ? seen : 1; });
        }
    }
    std::ranges::copy_if(
        ground.stations, std::back_inserter(stations),
        [&](const Station& station) { return reports[static_cast<std::size_t>(station[3])] != 0; });
    if (ground.near) {
        order_by_halves(ground.crew, stations);
    }
    Builder builder(ground, *this);
    std::ranges::for_each(layer_steps, [&](auto steps) { builder.add_layer(steps); });
    builder.finish();
    // One column is summed without its mask, so it must have no gaps.
    if (summed == 2 && !ground.near) {
        std::vector<Station> present;
        std::vector<double> rows;
        for (std::size_t at = 0; at < stations.size(); ++at) {
            if (numbers[2 * at + 1] != 0) {
                present.push_back(stations[at]);
                rows.insert(rows.end(), {numbers[2 * at], 1});
            }
        }
        stations = std::move(present);
        numbers = std::move(rows);
    }
    stations.resize(columns.empty() ? 0 : stations.size());
}

Panel<double> Table::on_host() const {
    return {{stations.data(), stations.size()},
            {numbers.data(), stations.size(), width},
            {columns.data(), columns.size()},
            {layers.data(), layers.size()},
            summed};
}

} // namespace telar::climate
