#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace voxcast {

/// Shows progress in one line on standard error, if that is a terminal, and wipes the line at the end. Hold
/// the log back meanwhile, with a log::Deferral that outlives the bar.
class ProgressBar {
public:
    ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    /// Without a fraction, only the activity is shown. Any thread may call this.
    void show(std::string_view activity, std::optional<double> fraction = std::nullopt);

private:
    bool enabled_;
    std::mutex mutex_;
    std::string shown_;
};

}  // namespace voxcast
