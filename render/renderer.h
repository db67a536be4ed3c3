#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "render/account.h"
#include "render/backend_options.h"
#include "render/result.h"
#include "render/scene.h"
#include "render/texture_use.h"

namespace voxcast {

/// Set it to give up a frame, which then ends with ErrorKind::Cancelled unless it is already made.
using CancelFlag = std::shared_ptr<std::atomic<bool>>;

/// Called on any thread, with a volume's id and the fraction of the scene that is loaded.
using LoadProgress = std::function<void(const std::string& volume, double fraction)>;

/// The most loads that may be running or queued at once.
inline constexpr std::size_t kMaxLoads = 256;

class Backend;
struct Convergence;
std::shared_ptr<Convergence> startConvergence();

/// Some of a picture's rows, counted from the top.
struct Band {
    int first = 0;
    int count = 0;
};

struct FrameSpec {
    std::array<int, 2> size{};
    ImageFormat format = ImageFormat::Jpeg;
    int quality = 85;
    /// One ray a pixel, and in place of path tracing a likeness of it without noise.
    bool quick = false;
    /// Lets a frame that has a Convergence stop short of the view's samples after about this long.
    std::optional<double> milliseconds;
    /// The image holds only these, exactly as the whole picture would. A Convergence serves each band of
    /// a picture, until the last.
    std::optional<Band> rows;
    /// Improves on a picture that its viewer already has, so it gives way to frames that do not.
    bool resting = false;

    static FrameSpec of(const ViewSettings& view) { return {view.size, view.format, view.quality}; }
};

struct FrameRequest {
    std::shared_ptr<const ResolvedView> view;
    FrameSpec spec;
    std::shared_ptr<Account> account = std::make_shared<Account>();
    CancelFlag cancelled;
    LoadProgress progress;
    /// Called on any thread, with the fraction of the picture that is drawn.
    std::function<void(double)> drawn;
    /// Lets the frames of one view go on from each other's samples, one frame at a time.
    std::shared_ptr<Convergence> convergence;
    /// For benchmarks. It takes far longer than the frame.
    bool measuresTextures = false;
};

struct Frame {
    FrameSpec spec;
    EncodedImage image;
    int level = 0;
    /// Whether a frame that is resting or not quick would be drawn from finer voxels.
    bool provisional = false;
    /// For a lane, once the voxels were resident.
    double waitMs = 0;
    double renderMs = 0;
    double encodeMs = 0;
    int samples = 0;
    /// Whether it has all the samples that were asked for.
    bool complete = true;
    /// Where it was asked for, and the back end has texture units.
    std::optional<TextureUse> textureUse;
};

/// What a pixel shows.
struct Picked {
    /// Empty where that is the background.
    std::optional<glm::dvec3> world;
    /// Where each layer takes its value from, in its volume's own world.
    std::vector<glm::dvec3> sources;
};

/// The counts are since the start.
struct RendererStats {
    std::uint64_t frames = 0;
    double waitMs = 0;
    double renderMs = 0;
    double encodeMs = 0;
    std::uint64_t evictions = 0;
    std::size_t residentBytes = 0;
    std::size_t budgetBytes = 0;
    /// What every process together has taken of the GPU; 0 on the CPU back end.
    std::size_t deviceBytes = 0;
};

/// The way into this layer: views in, images out. Its methods never wait for the GPU or the disk, and
/// any thread may call them.
class Renderer {
public:
    static constexpr std::size_t kUsualPictureBytes = std::size_t{2} << 30U;

    /// `pictureBytes` is the host memory for pictures under way. Those that find no room wait.
    explicit Renderer(const BackendOptions& options, std::size_t pictureBytes = kUsualPictureBytes);
    Renderer(const BackendOptions& options, std::shared_ptr<Backend> backend,
             std::size_t pictureBytes = kUsualPictureBytes);
    ~Renderer();

    [[nodiscard]] const BackendInfo& info() const;
    [[nodiscard]] std::size_t residentBytes() const;
    [[nodiscard]] std::size_t budgetBytes() const;
    [[nodiscard]] RendererStats stats() const;

    /// Settles the view's remaining defaults, and loads no more than that takes: the scene may have no
    /// textures. Its level is that of the account's finished frames. It is given up if the account goes.
    void describeScene(std::shared_ptr<const ResolvedView> view, std::weak_ptr<Account> account,
                       Done<Scene> done);

    void render(FrameRequest request, Done<Frame> done);

    /// `pixel` is counted from the top left of the view's size.
    void pick(std::shared_ptr<const ResolvedView> view, std::array<int, 2> pixel,
              std::shared_ptr<Account> account, Done<Picked> done);

    /// Loads the view's other time points in the background, while they fit in what is free.
    void preloadSeries(const ResolvedView& view);

    /// Takes a mesh that was just opened, so that a frame that soon asks for it need not read it again.
    void offerMesh(LoadedMesh mesh);

    /// Ends all work. Once it returns, no callback is running or will be called.
    void stop();

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

/// For callers that have nothing else to do. Throws the frame's error.
Frame renderAndWait(Renderer& renderer, FrameRequest request);

}  // namespace voxcast
