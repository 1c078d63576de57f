#include "upright.hpp"

#include "../common/places.hpp"

#include <fmt/core.h>

namespace telar::app {

Upright::Upright(const Path& path, const std::vector<std::string>& marks, std::size_t band)
    : path(path), file(io::open_raster(path, band)), declared_(!marks.empty()) {
    file->gaps.declared = numbers_among(marks);
    const auto turned = [](Ruler ruler, bool backwards) {
        return backwards
                   ? Ruler{ruler.cells, ruler.edge + ruler.step * static_cast<double>(ruler.cells),
                           -ruler.step}
                   : ruler;
    };
    frame = {turned(file->frame.x, file->frame.x.step < 0),
             turned(file->frame.y, file->frame.y.step > 0)};
    whole = file->whole;
}

void Upright::scale(double factor) {
    factor_ = factor;
    whole.wide = whole.wide || factor != 1;
}

void Upright::read(Range rows, void* cells, bool wide) const {
    const bool from_south = file->frame.y.step > 0;
    file->read(from_south ? Range{frame.y.cells - rows.end, frame.y.cells - rows.begin} : rows,
               cells, wide);
    const auto arrange = [&]<class T>(T* first) {
        const std::span all(first, rows.size() * frame.x.cells);
        if (from_south) {
            std::ranges::reverse(all);
        }
        for (std::size_t row = 0; row < rows.size() && from_south != (file->frame.x.step < 0);
             ++row) {
            std::ranges::reverse(all.subspan(row * frame.x.cells, frame.x.cells));
        }
        for (T& value : all.first(factor_ == 1 ? 0 : all.size())) {
            value = static_cast<T>(value * factor_);
        }
    };
    wide ? arrange(static_cast<double*>(cells)) : arrange(static_cast<float*>(cells));
}

void Upright::require_declared_gaps() const {
    if (const std::vector<double> marks = file->gaps.noted(); !marks.empty() && !declared_) {
        io::fail_at(
            path, 0,
            fmt::format(
                "{0} seems to mark a gap; give --no-data {0}, or --no-data none if it is a value",
                marks[0]));
    }
}

} // namespace telar::app
