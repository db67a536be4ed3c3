#pragma once

#include <map>

#include "api/services/volume_service.h"
#include "api/session/channel.h"

namespace voxcast {

/// The version of each volume and mesh that some views show.
using Versions = std::map<Shown, std::string>;

Versions versionsIn(const ResolvedView& view);

/// Follows the volumes and meshes that a session's panes show, and tells the client when one changes.
class ShownFiles {
public:
    /// It is called on the connection's thread, after the client has been told.
    using OnChange = std::function<void()>;

    ShownFiles(ChangeNotifier& notifier, Channel& channel, OnChange onChange)
        : notifier_(notifier), channel_(channel), onChange_(std::move(onChange)) {}

    /// Follows these and no others. One that is followed already keeps the version that was last told.
    void follow(const Versions& versions);

    /// Returns whether a view's version of some file is not the one that was last told.
    [[nodiscard]] bool differFrom(const ResolvedView& view) const;

private:
    struct Followed {
        std::string version;
        ChangeNotifier::Subscription subscription;
    };

    ChangeNotifier& notifier_;
    Channel& channel_;
    OnChange onChange_;
    std::map<Shown, Followed> followed_;
};

}  // namespace voxcast
