#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "render/backend/backend_options.h"
#include "render/image/image.h"

// The checks of `voxcast doctor`.
namespace voxcast {

struct Finding {
    std::string detail;
    std::optional<Image> picture;
};

struct Check {
    /// One word, fit for a file name.
    std::string name;
    /// Computes something and verifies it. Throws where it cannot, or the result is wrong.
    std::function<Finding()> run;
    std::string remedy;
    /// The name of an earlier check that must have passed, if any.
    std::string needs;
};

/// In the order to run them, on one thread. What `options` rules out is left out.
std::vector<Check> checksFor(const BackendOptions& options);

/// The smooth picture that encoders are tested on.
Image encoderTestPicture();

/// Throws unless `jpeg` decodes to nearly encoderTestPicture().
Finding verifyJpeg(const EncodedImage& jpeg);

}  // namespace voxcast
