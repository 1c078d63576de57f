#pragma once

#include <telar/runtime/runtime.hpp>

namespace telar {

/// The host's access to a tile's elements, for as long as this object lives. It is empty on a rank
/// that has no access. Meanwhile a task that conflicts with it is refused.
template <class T, Mode Access>
class Host : public View<T, Access> {
public:
    Host(std::shared_ptr<detail::Storage> storage, void* data, std::size_t rows,
         std::size_t columns)
        : View<T, Access>{static_cast<T*>(data), data ? rows : 0, columns},
          storage_(std::move(storage)) {}
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;
    ~Host() { detail::release(*storage_, Access, this->data != nullptr); }

private:
    std::shared_ptr<detail::Storage> storage_;
};

/// A handle to rows × columns elements that the runtime moves to where tasks need them. Copies of
/// the handle name the same elements. Memory is taken at first use, by the owner and by the ranks
/// that read it, and returned after the last handle and the last task are gone.
template <class T>
class Tile {
    static_assert(std::is_trivially_copyable_v<T>, "a tile's elements are moved as bytes");

public:
    Tile(Runtime& runtime, std::size_t rows, std::size_t columns = 1, int owner = 0)
        : storage_(detail::make_storage(runtime.engine(), rows, columns, sizeof(T), owner)),
          rows_(rows), columns_(columns), owner_(owner) {}

    std::size_t rows() const { return rows_; }
    std::size_t columns() const { return columns_; }
    std::size_t size() const { return rows_ * columns_; }
    int owner() const { return owner_; }

    /// Waits for the tasks that write the tile, and gives it to every rank or to one.
    /// Throws as `Runtime::wait` does.
    Host<const T, Mode::read> read(int rank = detail::every_rank) const {
        return {storage_, detail::acquire_to_read(*storage_, rank), rows_, columns_};
    }

    /// Lets the owner write every element; what the tile held is lost.
    Host<T, Mode::write> write() const {
        return {storage_, detail::acquire_to_write(*storage_), rows_, columns_};
    }

    /// Frees the copies on other ranks, once the tasks submitted so far have read them.
    void flush() const { detail::flush(*storage_); }

    detail::Storage& storage() const { return *storage_; }

private:
    std::shared_ptr<detail::Storage> storage_;
    std::size_t rows_;
    std::size_t columns_;
    int owner_;
};

} // namespace telar
