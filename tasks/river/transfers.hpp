#pragma once

// How a mosaic's planes come from the host and go to it.

#include <telar/tasks/river/mosaic.hpp>

namespace telar::river {

template <class T>
Mosaic::Views<T> Mosaic::open(const Plane<T>& plane, Range some, std::optional<int> reader) const {
    Views<T> views;
    for (std::size_t index = some.begin; index < some.end; ++index) {
        views.emplace_back(new auto(plane[index].read(reader.value_or(plane[index].owner()))));
    }
    return views;
}

template <class T, class From, class Convert>
Plane<T> Mosaic::load(const GridSource& source, T outside, Convert convert) const {
    Plane<T> tiles = plane<T>();
    std::vector<std::unique_ptr<Host<T, Mode::write>>> views;
    for (const Tile<T>& own : tiles) {
        views.emplace_back(new auto(own.write()));
    }
    const auto put_row = [&](const Patch& patch, int row, const From* cells) {
        T* line = views[patch.index]->data + patch.at(row - patch.top, -1);
        const int first = std::max(patch.left - 1, 0);
        const int end = std::min(patch.left + patch.columns + 1, tiling.columns);
        line[0] = line[patch.stride - 1] = outside;
        convert(cells + first, end - first, Cell{1} * row * tiling.columns + first,
                line + first - (patch.left - 1));
        if (row == 0) {
            std::fill_n(line - patch.stride, patch.stride, outside);
        }
        if (row == tiling.rows - 1) {
            std::fill_n(line + patch.stride, patch.stride, outside);
        }
        if (row == patch.top) {
            std::fill(views[patch.index]->data + patch.size(), views[patch.index]->end(), outside);
        }
    };
    read_rows(source, sizeof(From) == sizeof(double), [&](Range rows, const void* cells) {
        for (auto row = static_cast<int>(rows.begin); row < static_cast<int>(rows.end); ++row) {
            const int first = tiling.patch_of({std::max(row - 1, 0), 0});
            const int last =
                tiling.patch_of({std::min(row + 1, tiling.rows - 1), tiling.columns - 1});
            for (int index = first; index <= last; ++index) {
                if (views[index]->data != nullptr) {
                    put_row(patches[index], row,
                            static_cast<const From*>(cells) + (row - rows.begin) * tiling.columns);
                }
            }
        }
    });
    return tiles;
}

template <class Visit, class... T>
void Mosaic::scan(Visit visit, const Plane<T>&... planes) const {
    const std::tuple<Views<T>...> views{open(planes, {0, patches.size()})...};
    Crew(runtime).share(patches.size(), 1, [&](Range range) {
        if (const Patch& patch = patches[range.begin]; owner(patch) == runtime.rank()) {
            std::apply([&](const auto&... each) { visit(patch, each[range.begin]->data...); },
                       views);
        }
    });
}

template <class Value, class... T>
void Mosaic::emit(const GridSink& sink, Value value, const Plane<T>&... planes) const {
    using Result = std::invoke_result_t<Value, Cell, T...>;
    const std::size_t across = tiling.across();
    const std::size_t height =
        std::min<std::size_t>(divide_up(1 << 20, tiling.columns), tiling.height());
    Buffer<Result> cells(runtime.rank() == 0 ? height * tiling.columns : 0);
    const auto put_row = [&](const Patch& patch, int row, Result* line, const T*... from) {
        for (int column = 0; column < patch.columns; ++column) {
            line[patch.left + column] =
                value(patch.cell(row, column), from[patch.at(row, column)]...);
        }
    };
    for (std::size_t first = 0; first < patches.size(); first += across) {
        std::tuple<Views<T>...> views{open(planes, {first, first + across}, 0)...};
        const std::size_t rows = cells.empty() ? 0 : patches[first].rows;
        for (std::size_t top = 0; top < rows; top += height) {
            const std::size_t count = std::min(height, rows - top);
            Crew(runtime).share(count, divide_up(1 << 16, tiling.columns), [&](Range some) {
                for (std::size_t at = some.begin * across; at < some.end * across; ++at) {
                    std::apply(
                        [&](const auto&... each) {
                            put_row(
                                patches[first + at % across], static_cast<int>(top + at / across),
                                &cells[at / across * tiling.columns], each[at % across]->data...);
                        },
                        views);
                }
            });
            const std::size_t row = patches[first].top + top;
            sink(0, {row, row + count}, {cells.data(), sizeof(Result) == sizeof(double)});
        }
        views = {};
        for (std::size_t index = first; index < first + across; ++index) {
            (planes[index].flush(), ...);
        }
    }
}

template <class T>
Buffer<T> Mosaic::gather(const Plane<T>& plane) const {
    Buffer<T> all(frame.cells());
    {
        const Views<T> views = open(plane, {0, patches.size()}, detail::every_rank);
        Crew(runtime).share(patches.size(), 1, [&](Range range) {
            const Patch& patch = patches[range.begin];
            for (int row = 0; row < patch.rows; ++row) {
                std::copy_n(views[range.begin]->data + patch.at(row, 0), patch.columns,
                            &all[patch.cell(row, 0)]);
            }
        });
    }
    std::ranges::for_each(plane, &Tile<T>::flush);
    return all;
}

template <class T>
std::vector<T> Mosaic::pick(const Plane<T>& plane, std::span<const Cell> cells) const {
    const Views<T> views = open(plane, {0, patches.size()});
    std::vector<T> own;
    std::vector<std::size_t> places;
    for (std::size_t index = 0; index < cells.size(); ++index) {
        const auto [patch, at] = locate(cells[index]);
        if (views[patch]->data != nullptr) {
            own.push_back(views[patch]->data[at]);
            places.push_back(index);
        }
    }
    std::vector<T> all(cells.size());
    places = joined(std::move(places));
    for (std::size_t index = 0; const T& value : joined(std::move(own))) {
        all[places[index++]] = value;
    }
    return all;
}

template <class T>
std::vector<T> Mosaic::joined(std::vector<T> own) const {
    if (runtime.ranks() == 1) {
        return own;
    }
    std::vector<T> all;
    for (const std::string& bytes :
         runtime.gather({reinterpret_cast<const char*>(own.data()), own.size() * sizeof(T)})) {
        const auto* first = reinterpret_cast<const T*>(bytes.data());
        all.insert(all.end(), first, first + bytes.size() / sizeof(T));
    }
    return all;
}

} // namespace telar::river
