#include <telar/io/module.hpp>
#include <telar/runtime/error.hpp>

#include <dlfcn.h>
#include <fmt/format.h>

namespace telar::io {

void* module_function(std::string_view name, const char* function, std::string_view purpose) {
    // Not $ORIGIN, which names another folder when a sanitizer or a profiler wraps dlopen.
    static const char inside_libtelar = 0;
    Dl_info self{};
    dladdr(&inside_libtelar, &self);
    const auto file =
        std::filesystem::path(self.dli_fname).replace_filename(fmt::format("libtelar-{}.so", name));
    void* library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* address = library ? dlsym(library, function) : nullptr;
    if (!address) {
        throw Error(fmt::format("{} needs the module libtelar-{}.so, which is built with "
                                "-D{}=enabled ({})",
                                purpose, name, name, dlerror()));
    }
    return address;
}

} // namespace telar::io
