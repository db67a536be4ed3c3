#pragma once

#include "render/picking/sounder.h"

namespace voxcast {

/// Finds out which annotations of a figure lie behind matter, in turns that are short enough to share a lane.
class HiddenAnnotations {
public:
    /// Returns false, having done nothing, once all are known. `hurried` is as in JobSpec.
    bool takeTurn(const Scene& scene, Lane& lane, const JobServices& services,
                  const std::shared_ptr<Account>& hurried);

    /// Whether a ray waits for bricks. The scene must stay as it is meanwhile.
    [[nodiscard]] bool isUnfinished() const { return sounder_.has_value(); }
    [[nodiscard]] Pause pause() const { return sounder_ ? sounder_->pause() : Pause(); }
    void letGo() { sounder_.reset(); }

    /// This has an entry for each annotation, or none if none can be hidden.
    [[nodiscard]] const std::vector<bool>& found() const { return hidden_; }

private:
    std::vector<bool> hidden_;
    /// The next point of the next annotation.
    std::size_t point_ = 0;
    std::optional<Sounder> sounder_;
};

}  // namespace voxcast
