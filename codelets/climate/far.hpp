#pragma once

#include <telar/codelets/climate/map.hpp>

namespace telar::climate {

/// Over a patch of cells the sums of the far stations are smooth. They are taken at Chebyshev's
/// nodes alone, and interpolated.
struct FarField {
    Frame frame;
    Projection projection;
    std::size_t nodes = 0; ///< On each axis.
    double reach = 0;      ///< A station is far from so many half sides of the patch's middle.
    double share = 1;      ///< Of the direct sum's cost.

    /// Tells the near stations of the patch with these cells.
    class Zone {
    public:
        Zone(const FarField& field, Range rows, Range columns);
        bool is_near(const Station& station) const;

    private:
        Point middle_;
        double square_;
        bool sphere_;
    };
};

template <class T>
struct MapByPatches {
    static constexpr auto name = "far_field";
    static double cost(Out<T> values, const FarField& field, auto... rest) {
        return field.share * MapDirectly<T>::cost(values, rest...);
    }
    static void cpu(Out<T> values, FarField field, Strip strip, Rule rule, In<Point> column_points,
                    In<Row> row_points, In<double> heights, In<Station> stations, In<T> table,
                    In<Column> columns, In<Layer> layers);
};

} // namespace telar::climate
