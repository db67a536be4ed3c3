#pragma once

#include "render/base/result.h"

namespace voxcast {

/// How often work starts again because a file changed while it was being read.
inline constexpr int kMostTriesAtChangingFiles = 8;

template <typename T>
bool metChange(const Result<T>& result) {
    return !result.ok() && result.error().kind() == ErrorKind::Changed;
}

/// Runs `work`, and runs it again while it fails because a file has changed. The work must therefore begin by
/// opening its files.
template <typename T>
void retryOnChange(const std::function<void(Done<T>)>& work, const Done<T>& done,
                   int tries = kMostTriesAtChangingFiles) {
    work([work, done, tries](Result<T> result) {
        metChange(result) && tries > 1 ? retryOnChange(work, done, tries - 1) : done(std::move(result));
    });
}

}  // namespace voxcast
