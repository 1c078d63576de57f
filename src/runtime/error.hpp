#pragma once

#include <stdexcept>

namespace telar {

/// A failure of the machine or of the engine: no memory, no device, a file that cannot be written.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Bad usage or bad input. The message names the file, the line and the cause where there are any.
struct InputError : Error {
    using Error::Error;
};

/// No convergence, or an accuracy that cannot be reached.
struct NumericalError : Error {
    using Error::Error;
};

} // namespace telar
