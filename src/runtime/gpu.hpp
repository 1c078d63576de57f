#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <typeindex>

struct CUstream_st; // NOLINT(readability-identifier-naming): CUDA's name

namespace telar {

/// The GPU worker that runs a body. The body queues its work on `stream` and does not wait.
class Gpu {
public:
    Gpu(unsigned memory_node, CUstream_st* stream, int multiprocessors);
    ~Gpu();
    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;

    CUstream_st* const stream;
    const int multiprocessors;

    /// Memory on the card whose size only the body knows. It is undefined on entry, and valid for
    /// the work queued until the next call.
    template <class T>
    T* workspace(std::size_t count) {
        return static_cast<T*>(reserve(count * sizeof(T)));
    }

    /// This worker's one object of a type, such as a library's handles or plans. It is made on
    /// first use, and lasts as long as the runtime.
    template <class T>
    T& resource() {
        std::shared_ptr<void>& kept = resources_[typeid(T)];
        if (!kept) {
            kept = std::make_shared<T>();
        }
        return *static_cast<T*>(kept.get());
    }

    /// `counter_count` counters on the card. They are zero on entry, and a kernel leaves them zero.
    unsigned* counters();
    static constexpr int counter_count = 8;

private:
    void* reserve(std::size_t bytes);

    unsigned memory_node_;
    void* workspace_ = nullptr;
    std::size_t workspace_bytes_ = 0;
    unsigned* counters_ = nullptr;
    std::map<std::type_index, std::shared_ptr<void>> resources_;
};

} // namespace telar
