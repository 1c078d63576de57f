#pragma once

#include <telar/runtime/error.hpp>

#include <dlfcn.h>

#include <string>

namespace telar {

/// A shared library that takes too long to load for every start to pay. It is never unloaded.
class Library {
public:
    explicit Library(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_LAZY)) {
        if (!handle_) {
            throw Error(dlerror());
        }
    }

    template <class Function>
    Function* find(const char* name) const {
        void* symbol = dlsym(handle_, name);
        if (!symbol) {
            throw Error(dlerror());
        }
        return reinterpret_cast<Function*>(symbol);
    }

private:
    void* handle_;
};

/// A function of a Library, with the type that its header declares.
#define TELAR_FIND(library, name) (library).template find<decltype(name)>(#name)

} // namespace telar
