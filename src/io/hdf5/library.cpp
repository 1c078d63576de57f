#include <telar/io/hdf5/library.hpp>
#include <telar/runtime/error.hpp>

#include <array>
#include <cstdio>
#include <string_view>

namespace telar::io::hdf5 {
namespace {

std::mutex library_mutex;

} // namespace

Session::Session() : lock_(library_mutex) {
    // The library's exit handler crashes on a file that could not be closed, as on a full disk.
    H5dont_atexit();
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Session::~Session() {
    H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
}

void fail() {
    std::array<char, 1024> text{};
    // The search for a plugin says less than its caller, which names the missing filter.
    const auto keep_innermost = [](unsigned, const H5E_error2_t* error, void* target) {
        if (error->maj_num != H5E_PLUGIN && error->desc) {
            std::snprintf(static_cast<char*>(target), sizeof text, "%s", error->desc);
        }
        return herr_t{0};
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep_innermost, text.data());
    // A failed system call comes with several lines of addresses and offsets.
    constexpr std::string_view system_message = "error message = '";
    std::string_view cause = text.data();
    if (const auto at = cause.find(system_message); at != std::string_view::npos) {
        cause.remove_prefix(at + system_message.size());
        cause = cause.substr(0, cause.find('\''));
    }
    throw Error(cause.empty() ? "the HDF5 library failed" : std::string(cause));
}

Handle::~Handle() {
    if (id_ >= 0) {
        H5Idec_ref(id_);
    }
}

Handle file_access() {
    Handle access(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_file_locking(access, false, true));
    return access;
}

} // namespace telar::io::hdf5
