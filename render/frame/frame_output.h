#pragma once

#include "render/base/result.h"
#include "render/base/worker_pool.h"
#include "render/casting/sums.h"
#include "render/casting/tiling.h"
#include "render/figure/figure.h"
#include "render/scene/scene.h"
#include "render/schedule/requests.h"

namespace voxcast {

/// The threads that encode images on the host. There are two sets, so that no moving frame waits behind a
/// slow lossless one.
struct Encoders {
    WorkerPool prompt;
    WorkerPool lossless;
};

/// Collects a frame's tiles and encodes them. A JPEG stays in the back end's memory if a lane can encode it
/// there, and nothing is to be drawn over it. Any other frame is read back to the host, and gets its figure
/// and is encoded off the lanes.
class FrameOutput {
public:
    /// `hidden` is as in Figure.
    FrameOutput(const FrameSpec& spec, const Scene& scene, const std::vector<bool>& hidden, int channels,
                const Tiling& tiling, SumsPool& pool, Lane& lane);

    /// Where the present tile is to be cast. Null stands for the lane's own target.
    [[nodiscard]] std::uint8_t* canvasOf(const Tiling& tiling) const;

    /// Ends the job that has cast the present tile, and takes its pixels.
    void collect(const Tiling& tiling, Lane& lane);

    /// Frees what it holds in the back end's memory.
    void releaseCanvas() { canvas_ = nullptr; }

    /// Once every tile is collected, this gives `frame` its image and hands it to `done`.
    void deliver(Frame frame, CancelFlag cancelled, Encoders& encoders, Done<Frame> done) &&;

private:
    int channels_;
    int quality_;
    std::optional<Figure> figure_;
    /// The tiles are put together in one of these. A frame of one tile that its lane encodes needs neither.
    std::shared_ptr<Buffer> canvas_;
    std::shared_ptr<Image> image_;
    EncodedImage encodedOnLane_;
};

}  // namespace voxcast
