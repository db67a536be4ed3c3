#pragma once

#include <functional>
#include <optional>
#include <string>

#include "render/image/image.h"

// What the checks of `voxcast doctor` share.
namespace voxcast {

/// What a check that passed has to report.
struct Finding {
    std::string detail;
    std::optional<Image> image;
};

/// One check, with the `remedy` to print if it fails.
struct Check {
    /// The name is one word that can serve as a file name.
    std::string name;
    /// Computes something and verifies it. Throws if the computation fails or its result is wrong.
    std::function<Finding()> run;
    std::string remedy;
    /// The name of an earlier check that must have passed, if any.
    std::string needs;
};

/// Returns the smooth image on which encoders are tested.
Image encoderTestImage();

/// Throws unless `jpeg` decodes to nearly encoderTestImage().
Finding verifyJpeg(const EncodedImage& jpeg);

}  // namespace voxcast
