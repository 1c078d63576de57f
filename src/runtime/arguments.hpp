#pragma once

#include <telar/runtime/codelet.hpp>
#include <telar/runtime/error.hpp>

namespace telar {

template <class T>
class Tile;

/// The argument for an `Across` that needs only some tiles of its array.
template <class T>
struct Some {
    std::span<const Tile<T>> tiles;
    TileSet present = TileSet().set();
};

namespace detail {

/// Matches what `submit` was given to the parameters of a codelet's body.
template <class C>
class Arguments {
public:
    template <class... Given>
    explicit Arguments(Engine& engine, const Given&... given) : engine_(engine) {
        static_assert(sizeof...(Given) == std::tuple_size_v<Parameters<C>>,
                      "a task takes one argument for each parameter of the body");
        std::apply([&](auto&... parameter) { (bind(parameter, given), ...); }, values);
        static_assert(views(static_cast<Parameters<C>*>(nullptr)) <= most_tiles,
                      "a task takes at most 16 tiles");
        static_assert(arrays(static_cast<Parameters<C>*>(nullptr)) <= 1,
                      "a task takes at most one Across");
    }

    Accesses accesses() const { return {accesses_.data(), count_}; }

    Parameters<C> values;

private:
    template <class... P>
    static constexpr std::size_t views(std::tuple<P...>*) {
        return (std::size_t{0} + ... + (is_view<P> ? 1 : 0));
    }

    template <class... P>
    static constexpr std::size_t arrays(std::tuple<P...>*) {
        return (std::size_t{0} + ... + (is_across<P> ? 1 : 0));
    }

    template <class T, class Given>
    void bind(Across<T>& array, const Given& given) {
        const Some<T> some{given};
        if (some.tiles.size() > most_tiles_across) {
            throw InputError("an Across spans at most 128 tiles");
        }
        for (std::size_t index = 0; const Tile<T>& tile : some.tiles) {
            if (index == 0) {
                array.tile_rows = static_cast<std::uint32_t>(tile.rows());
                array.columns = tile.columns();
            }
            if (array.rows != index * array.tile_rows || tile.rows() > array.tile_rows ||
                tile.rows() == 0 || tile.columns() != array.columns ||
                (array.rows + tile.rows()) >> 32 != 0) {
                throw InputError("an Across spans tiles of one shape, but for a shorter last one, "
                                 "and fewer than 2^32 rows");
            }
            array.rows += tile.rows();
            if (some.present[index]) {
                array.present.set(index);
                accesses_[count_++] = {&tile.storage(), Mode::read};
            }
            ++index;
        }
    }

    template <class T, Mode Access, class Given>
    void bind(View<T, Access>& view, const Given& given) {
        if constexpr (Access == Mode::scratch) {
            static_assert(std::is_integral_v<Given>, "a Scratch takes a number of elements");
            view.rows = given;
            accesses_[count_] = {scratch_storage(engine_, view.rows * sizeof(T), count_), Access};
        } else {
            static_assert(std::is_same_v<Given, Tile<std::remove_const_t<T>>>,
                          "a view takes a tile of the same element type");
            view.rows = given.rows();
            view.columns = given.columns();
            accesses_[count_] = {&given.storage(), Access};
        }
        ++count_;
    }

    template <class Value, class Given>
    void bind(Value& value, const Given& given) {
        static_assert(std::is_trivially_copyable_v<Value> && !std::is_pointer_v<Value>,
                      "a value is copied to the worker: it is plain data, and no pointer");
        value = given;
    }

    Engine& engine_;
    std::array<Access,
               arrays(static_cast<Parameters<C>*>(nullptr)) == 0 ? most_tiles : most_buffers>
        accesses_;
    std::size_t count_ = 0;
};

} // namespace detail
} // namespace telar
