#include "formats/remote/connection.h"

#include <condition_variable>
#include <map>
#include <mutex>
#include <vector>

#include "render/base/cancellation.h"

namespace voxcast::remote {

struct Connection::Pool {
    static constexpr std::size_t kMostLent = 128;

    std::mutex mutex;
    std::condition_variable returned;
    std::vector<CURLM*> idle;
    std::size_t lent = 0;
};

// Only the operator names servers, so their number is bounded.
Connection::Pool& Connection::poolOf(const std::string& url) {
    struct Pools {
        Pools() { curl_global_init(CURL_GLOBAL_DEFAULT); }

        std::mutex mutex;
        std::map<std::string, Pool> byServer;
    };
    static auto& pools = *new Pools;
    const std::lock_guard lock(pools.mutex);
    return pools.byServer[url.substr(0, url.find('/', url.find("://") + 3))];
}

Connection::Connection(const std::string& url) : pool_(poolOf(url)) {
    std::unique_lock lock(pool_.mutex);
    while (!pool_.returned.wait_for(lock, std::chrono::milliseconds(20),
                                    [&] { return pool_.lent < Pool::kMostLent; }))
        stopIfUnwanted();
    if (pool_.idle.empty()) pool_.idle.push_back(curl_multi_init());
    handle_ = pool_.idle.back();
    pool_.idle.pop_back();
    ++pool_.lent;
}

Connection::~Connection() {
    const std::lock_guard lock(pool_.mutex);
    pool_.idle.push_back(handle_);
    --pool_.lent;
    pool_.returned.notify_one();
}

}  // namespace voxcast::remote
