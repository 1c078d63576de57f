// The libraries' initialisers may already use the build's instruction set, so this runs before
// them.

#include <unistd.h>

#include <string_view>

namespace {

[[gnu::target("arch=x86-64")]] void check_cpu(int, char**, char**) {
    __builtin_cpu_init();
    bool supported = true;
#ifdef __AVX__
    supported = supported && __builtin_cpu_supports("avx");
#endif
#ifdef __AVX2__
    supported = supported && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
#ifdef __AVX512F__
    supported = supported && __builtin_cpu_supports("avx512f");
#endif
#ifdef __AVX512VBMI2__
    supported = supported && __builtin_cpu_supports("avx512vbmi2");
#endif
    if (!supported) {
        static constexpr std::string_view message =
            "telar: this build needs vector instructions that this CPU lacks. Build it here, or "
            "with -Disa=x86-64-v3 or -Disa=x86-64-v2.\n";
        static constexpr const char* text = message.data();
        static constexpr std::size_t size = message.size();
        [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text, size);
        _exit(1);
    }
}

[[gnu::used, gnu::section(".preinit_array")]] void (*const run_first)(int, char**,
                                                                      char**) = check_cpu;

} // namespace
