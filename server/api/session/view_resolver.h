#pragma once

#include <vector>

#include "api/services/volume_service.h"
#include "api/session/channel.h"

namespace voxcast {

/// Parses a session's view documents and opens the volumes that they name. While it waits for a volume, it
/// holds back the client's later messages, since those build on whether this view is accepted.
class ViewResolver {
public:
    ViewResolver(Channel& channel, VolumeService& volumes, std::string defaultVolume)
        : channel_(channel), volumes_(volumes), defaultVolume_(std::move(defaultVolume)) {}

    /// Calls `then` on the connection's thread: at once if the volumes are open, and otherwise later. An
    /// error that is found at once is thrown. One that is found later is sent to the client, with `id`.
    void resolve(View view, const Json& id, std::function<void(ResolvedViewPtr)> then);

    /// Resolves a document once more, from the disk, after its files have changed. The client's messages go
    /// on meanwhile. `done` is called on the connection's thread, when no other view is waiting.
    void resolveAgain(const Json& document, Done<ResolvedViewPtr> done);

    [[nodiscard]] View parse(const Json& document) const;

    /// Runs `work` as soon as no view is waiting for a volume, which may be at once.
    void whenIdle(std::function<void()> work);

private:
    void setWaiting(bool waiting);

    Channel& channel_;
    VolumeService& volumes_;
    std::string defaultVolume_;
    bool waiting_ = false;
    std::vector<std::function<void()>> deferred_;
};

}  // namespace voxcast
