#pragma once

#include <hdf5.h>

#include <cstdint>
#include <mutex>
#include <string>
#include <utility>

namespace telar::io::hdf5 {

/// Where each body stood before it was grouped by type. Only Telar's own files have it.
inline constexpr const char* order_name = "InputOrder";

/// Marks a BoxSize that is there for yt's sake, and is no periodic box.
inline constexpr const char* isolated_name = "Isolated";
inline constexpr const char* softening_name = "CommonSoftening";

/// Sole use of the library, which prints no errors meanwhile.
class Session {
public:
    Session();
    ~Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

private:
    std::lock_guard<std::mutex> lock_;
    H5E_auto2_t printer_ = nullptr;
    void* printer_data_ = nullptr;
};

/// Throws Error with the cause of the library's last failure.
[[noreturn]] void fail();

template <class Result>
Result checked(Result result) {
    if (result < 0) {
        fail();
    }
    return result;
}

/// Owns what a call of the library returned, or throws if that call failed.
class Handle {
public:
    explicit Handle(hid_t id) : id_(checked(id)) {}
    Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
    ~Handle();

    operator hid_t() const { return id_; }

    /// Unlike the destructor, reports a failure to write what was held back.
    void close() { checked(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

private:
    hid_t id_;
};

/// Access without locks, which cluster file systems often refuse.
Handle file_access();

inline std::string group_name(std::size_t type) {
    return "PartType" + std::to_string(type);
}

} // namespace telar::io::hdf5
