#pragma once

#include <list>

#include "render/scene/scene_assembler.h"
#include "render/schedule/account.h"

namespace voxcast {

/// A finer level than a client's quick frame was drawn from, which its next frames could use.
struct FinerVoxels {
    std::shared_ptr<const ResolvedView> view;
    std::weak_ptr<Account> account;
    /// The Demand's subject, which tells a client's panes apart.
    std::size_t subject = 0;
    ScenePlan plan;
    int finishedLevel = 0;
};

/// Loads finer voxels in the background while a client keeps moving. Nobody waits for these loads, so their
/// failures are not reported. Only the scene loader's thread may use it.
class Sharpener {
public:
    using Clock = std::chrono::steady_clock;

    Sharpener(const ResourceCache& cache, const SceneAssembler& assembler, LoadQueue& loads)
        : cache_(cache), assembler_(assembler), loads_(loads) {}

    /// Replaces the last wish of the same pane, unless that one has failed a moment ago.
    void add(FinerVoxels wanted, Clock::time_point now);
    /// Gives up a client's wishes, since a frame that it is waiting for needs the room.
    void dropWishesOf(const std::weak_ptr<Account>& account);
    void dropAllWishes() { wishes_.clear(); }

    /// Starts the loads that have room, and forgets the wishes that are met or have lapsed.
    void tend(Clock::time_point now);

    [[nodiscard]] bool waitsForRoom() const;
    /// When tend() must next be called, if nothing happens before.
    [[nodiscard]] std::optional<Clock::time_point> deadline() const;

private:
    enum class State {
        WaitingForRoom,
        Loading,
        /// The wish stays until it lapses, so that each frame does not try the load again.
        Failed,
    };

    struct Wish {
        FinerVoxels wanted;
        Clock::time_point lapses;
        State state = State::WaitingForRoom;
        Admission admission;
    };

    /// Returns whether the wish is met.
    bool advance(Wish& wish);

    const ResourceCache& cache_;
    const SceneAssembler& assembler_;
    LoadQueue& loads_;
    std::list<Wish> wishes_;
};

}  // namespace voxcast
