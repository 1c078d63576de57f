#pragma once

#include "cores.hpp"

#include <telar/runtime/runtime.hpp>

#include <filesystem>

namespace telar::detail {

/// StarPU, started with the workers that suit this rank, and stopped with the object.
class Session {
public:
    explicit Session(const RuntimeOptions& options);
    ~Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    const Machine& machine() const { return cores_.machine; }
    const std::string& scheduler() const { return scheduler_; }

private:
    /// StarPU reads some settings from the environment alone. The user's own values win.
    class Environment {
    public:
        ~Environment();
        void set(const char* name, const std::string& value);

    private:
        std::vector<const char*> names_;
    };

    void choose_cards(const RuntimeOptions& options);
    std::filesystem::path sampling_folder();

    Cores cores_;
    Environment environment_;
    std::string scheduler_;
    std::filesystem::path temporary_folder_;
};

} // namespace telar::detail
