#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "catalog/catalog.h"
#include "catalog/statistics.h"
#include "render/resolved_view.h"
#include "render/result.h"
#include "render/worker_pool.h"

namespace voxcast {

using ResolvedViewPtr = std::shared_ptr<const ResolvedView>;

/// The catalog for threads that must not wait for the disk.
class VolumeService {
public:
    struct Description {
        VolumePtr volume;
        std::shared_ptr<const Statistics> statistics;
    };

    explicit VolumeService(Catalog& catalog) : catalog_(catalog) {}

    /// Null unless the view's volumes were all opened a moment ago. Throws where the view is at fault.
    [[nodiscard]] ResolvedViewPtr resolveNow(const View& view) const;
    void resolve(View view, Done<ResolvedViewPtr> done);

    void list(Done<std::vector<CatalogEntry>> done);
    /// Reads a volume through once, however many ask.
    void describe(std::string id, Done<Description> done);
    void probe(std::string id, glm::dvec3 world, int time, Done<std::vector<std::optional<double>>> done);

    /// Once it returns, no callback is running or will be called.
    void stop();

private:
    struct Measurement {
        std::shared_ptr<const Statistics> statistics;
        std::vector<Done<Description>> waiting;
    };

    void measure(const VolumePtr& volume);

    Catalog& catalog_;
    std::atomic<bool> stopping_ = false;
    std::mutex measurementsMutex_;
    /// By the volume's version.
    std::map<std::string, Measurement> measurements_;
    // Apart, so that no frame waits for a long listing or for a pass through a large file.
    WorkerPool openers_{2};
    WorkerPool listers_{2};
    WorkerPool readers_{4};
};

/// Opens the view's volumes and resolves it, waiting for the disk.
ResolvedViewPtr resolveWith(const View& view, const std::function<VolumePtr(const std::string&)>& open);

}  // namespace voxcast
