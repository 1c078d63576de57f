#include <telar/codelets/climate/far.hpp>

namespace telar::climate {
namespace {

double squared_distance(const Point& a, const Point& b) {
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
           (a[2] - b[2]) * (a[2] - b[2]);
}

/// From −1 at the outer edge of the first cell to 1 at that of the last.
double coordinate(const Ruler& ruler, Range cells, double t) {
    return ruler.centre(static_cast<double>(cells.begin) - 0.5 +
                        (t + 1) / 2 * static_cast<double>(cells.size()));
}

double node(std::size_t index, std::size_t nodes) {
    return std::cos(std::numbers::pi * (static_cast<double>(index) + 0.5) /
                    static_cast<double>(nodes));
}

/// Lagrange's polynomial of each node at each cell, in a table with these strides.
template <class T>
std::vector<T> interpolation(std::size_t cells, std::size_t nodes, std::size_t cell_stride,
                             std::size_t node_stride, std::size_t size) {
    std::vector<T> table(size);
    std::vector<double> places(nodes);
    std::vector<double> weights(nodes);
    for (std::size_t at = 0; at < nodes; ++at) {
        places[at] = node(at, nodes);
        weights[at] = (at % 2 == 0 ? 1 : -1) * std::sqrt(1 - places[at] * places[at]);
    }
    std::vector<double> terms(nodes);
    for (std::size_t cell = 0; cell < cells; ++cell) {
        const double t = static_cast<double>(2 * cell + 1) / static_cast<double>(cells) - 1;
        std::ranges::transform(weights, places, terms.begin(), [&](double weight, double place) {
            return weight / (t == place ? 1e-100 : t - place);
        });
        const double sum = std::accumulate(terms.begin(), terms.end(), 0.0);
        for (std::size_t at = 0; at < nodes; ++at) {
            table[cell * cell_stride + at * node_stride] = static_cast<T>(terms[at] / sum);
        }
    }
    return table;
}

template <class T>
class Patches {
public:
    Patches(const Sheet<T>& sheet, const FarField& field)
        : sheet_(sheet), field_(field), nodes_(field.nodes), side_(sheet.strip.patch),
          summed_(sheet.strip.summed), count_(sheet.panel.stations.rows),
          rows_(std::max<std::size_t>(4, target_grain / side_)),
          node_count_(target_grain * divide_up(nodes_ * nodes_, target_grain)),
          room_(std::max(rows_ * side_, node_count_) + 16),
          up_(interpolation<T>(sheet.strip.rows.size(), nodes_, nodes_, 1,
                               (sheet.strip.rows.size() + rows_) * nodes_)) {
        T* next = CoreLoops::workspace<T>((3 + summed_) * room_ + summed_ * nodes_ * side_ +
                                          WeightBlock<CoreLoops>::room(0) + (4 + summed_) * count_);
        const auto take = [&](std::size_t size) { return std::exchange(next, next + size); };
        targets_ = {take(room_), take(room_), take(room_)};
        sums_ = take(summed_ * room_);
        lines_ = take(summed_ * nodes_ * side_);
        weights_ = take(WeightBlock<CoreLoops>::room(0));
        sites_ = reinterpret_cast<Site<T>*>(take(4 * count_));
        table_ = take(summed_ * count_);
    }

    void map(std::size_t patch) {
        const Strip& strip = sheet_.strip;
        const Range columns{patch * side_, std::min(strip.columns.end, (patch + 1) * side_)};
        const std::size_t near =
            sort(FarField::Zone(field_, strip.rows, columns), sheet_.origin(patch));
        sum_far(columns, sheet_.origin(patch), near);
        for (std::size_t row = 0; row < strip.rows.size(); row += rows_) {
            const std::size_t first = patch * sheet_.patch_cells() + row * side_;
            const Chunk<T> own =
                chunk({0, near}, std::min(rows_ * side_, sheet_.patch_cells() - row * side_));
            place_targets(loops_, sheet_, own, first);
            sum_chunk(loops_, own, sheet_.rule, weights_);
            multiply(loops_, Product<T>{{&up_[row * nodes_], nodes_},
                                        {lines_, side_, Form::plain, nodes_ * side_},
                                        {sums_, side_, room_},
                                        own.count / side_,
                                        side_,
                                        nodes_,
                                        true,
                                        1,
                                        summed_});
            finish_chunk(loops_, sheet_, own, first);
        }
    }

private:
    Chunk<T> chunk(Range stations, std::size_t targets) const {
        return {targets_, targets,         sites_ + stations.begin,
                targets,  stations.size(), table_ + stations.begin * summed_,
                summed_,  summed_,         sums_,
                room_};
    }

    /// Puts the near stations first, and counts them.
    std::size_t sort(const FarField::Zone& zone, const Point& origin) {
        std::size_t near = 0;
        std::size_t far = count_;
        for (std::size_t station = 0; station < count_; ++station) {
            const std::size_t at = zone.is_near(sheet_.panel.stations[station]) ? near++ : --far;
            sites_[at] = sheet_.site(station, origin);
            std::copy_n(&sheet_.panel.table(station, 0), summed_ > 2 ? summed_ : 0,
                        table_ + at * summed_);
        }
        return near;
    }

    /// Leaves the sums at each row of nodes, for every column of cells.
    void sum_far(Range columns, const Point& origin, std::size_t near) {
        std::vector<Point> across(nodes_);
        std::vector<Row> up(nodes_);
        for (std::size_t at = 0; at < nodes_; ++at) {
            across[at] =
                field_.projection.column(coordinate(field_.frame.x, columns, node(at, nodes_)));
            up[at] = field_.projection.row(
                coordinate(field_.frame.y, sheet_.strip.rows, node(at, nodes_)));
        }
        for (std::size_t at = 0; at < node_count_; ++at) {
            const Point target =
                position(across[at % nodes_], up[std::min(at / nodes_, nodes_ - 1)]);
            unroll<3>([&](auto axis) {
                targets_[axis][at] = static_cast<T>(target[axis] - origin[axis]);
            });
        }
        // One column takes its targets in smaller groups.
        const std::size_t grain = summed_ > 2 ? target_grain : Several<T>::lanes;
        sum_chunk(loops_, chunk({near, count_}, grain * divide_up(nodes_ * nodes_, grain)),
                  sheet_.rule, weights_);
        if (across_.empty() || columns.size() < side_) {
            across_ =
                interpolation<T>(columns.size(), nodes_, 1, side_ + 16, nodes_ * (side_ + 16));
        }
        multiply(loops_, Product<T>{{sums_, nodes_, Form::plain, room_},
                                    {across_.data(), side_ + 16},
                                    {lines_, side_, nodes_ * side_},
                                    nodes_,
                                    side_,
                                    nodes_,
                                    false,
                                    1,
                                    summed_});
    }

    CoreLoops loops_;
    const Sheet<T>& sheet_;
    const FarField& field_;
    std::size_t nodes_, side_, summed_, count_, rows_, node_count_, room_;
    std::vector<T> up_, across_;
    std::array<T*, 3> targets_{};
    T *sums_ = nullptr, *lines_ = nullptr, *weights_ = nullptr, *table_ = nullptr;
    Site<T>* sites_ = nullptr;
};

} // namespace

FarField::Zone::Zone(const FarField& field, Range rows, Range columns)
    : sphere_(field.projection.sphere) {
    const auto at = [&](double x, double y) {
        return field.projection(coordinate(field.frame.x, columns, x),
                                coordinate(field.frame.y, rows, y));
    };
    middle_ = at(0, 0);
    // On the sphere the two ends of a patch differ in width.
    square_ = field.reach * field.reach *
              std::max({squared_distance(at(0, 1), middle_), squared_distance(at(1, 1), at(0, 1)),
                        squared_distance(at(1, -1), at(0, -1))});
}

bool FarField::Zone::is_near(const Station& station) const {
    // The distance on a sphere has a kink at the antipode too.
    return squared_distance({station[0], station[1], station[2]}, middle_) < square_ ||
           (sphere_ &&
            squared_distance({-station[0], -station[1], -station[2]}, middle_) < square_);
}

template <class T>
void MapByPatches<T>::cpu(Out<T> values, FarField field, Strip strip, Rule rule,
                          In<Point> column_points, In<Row> row_points, In<double> heights,
                          In<Station> stations, In<T> table, In<Column> columns, In<Layer> layers) {
    const Sheet<T> sheet{values,
                         strip,
                         rule,
                         column_points,
                         row_points,
                         heights,
                         {stations, table, columns, layers, strip.summed}};
    Patches<T> patches(sheet, field);
    for (std::size_t patch = 0; patch < sheet.patches(); ++patch) {
        patches.map(patch);
    }
}

template struct MapByPatches<float>;
template struct MapByPatches<double>;

} // namespace telar::climate
