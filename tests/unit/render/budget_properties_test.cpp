// Seeded properties of the memory budget.
#include <rapidcheck.h>

#include "render/cache/resource_cache.h"
#include "render/scene/memory_shares.h"
#include "watched_volume.h"

namespace voxcast::testing {
namespace {

/// A failure is shrunk, and comes again in every run.
void checkProperty(int cases, const std::function<void()>& property) {
    rc::detail::TestParams parameters;
    parameters.seed = 7;
    parameters.maxSuccess = cases;
    const auto result =
        rc::detail::checkTestable([&] { property(); }, rc::detail::TestMetadata{}, parameters);
    if (result.is<rc::detail::SuccessResult>()) return;
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    FAIL() << message.str();
}

std::size_t below(std::size_t end) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, end));
}

/// What the cache should hold, the least recently used first.
struct CacheModel {
    struct Entry {
        std::string key;
        std::size_t bytes;
        std::shared_ptr<const int> lease;
        std::weak_ptr<const int> resource;
    };
    std::vector<Entry> entries;

    [[nodiscard]] std::size_t bytes(bool onlyLeased) const {
        std::size_t total = 0;
        for (const Entry& entry : entries) total += entry.lease || !onlyLeased ? entry.bytes : 0;
        return total;
    }
};

TEST(Spares, TakeTheRoomOfVoxelsOnlyOnceThoseAreIdle) {
    const auto spareFits = [](std::chrono::seconds idleAfter, bool leased) {
        ResourceCache cache(100, [] {}, idleAfter);
        auto voxels =
            cache.insert(CacheKey<int>::of(1), ResourceCache::Kind::Texture, 0, cache.reserve(80, "voxels"));
        if (!leased) voxels.reset();
        const auto spare = cache.findOrMakeSpare(CacheKey<std::unique_ptr<int>>::of(2), 50, {},
                                                 [] { return std::make_unique<int>(7); });
        EXPECT_EQ(cache.usedBytes(), spare ? 50 : 80);
        return spare != nullptr;
    };
    EXPECT_TRUE(spareFits(std::chrono::seconds(0), false));
    EXPECT_FALSE(spareFits(std::chrono::seconds(0), true));
    EXPECT_FALSE(spareFits(std::chrono::hours(1), false));
}

TEST(BudgetProperty, TheCacheEvictsExactlyTheOldestThatAreNotLeased) {
    checkProperty(300, [] {
        const std::size_t budget = 1 + below(100);
        ResourceCache cache(budget);
        CacheModel model;
        for (std::size_t step = below(80); step > 0; --step) {
            if (!model.entries.empty() && below(2) == 0) {
                const auto used =
                    model.entries.begin() + static_cast<std::ptrdiff_t>(below(model.entries.size()));
                const auto lease = cache.find(CacheKey<int>::of(used->key));
                used->lease = below(3) == 0 ? lease : nullptr;
                std::rotate(used, used + 1, model.entries.end());
                continue;
            }
            const std::size_t bytes = 1 + below(40);
            auto reservation = cache.tryReserve(bytes, ResourceCache::Kind::Texture);
            RC_ASSERT(reservation.has_value() == (model.bytes(true) + bytes <= budget));
            while (reservation && model.bytes(false) + bytes > budget) {
                const auto oldest = std::ranges::find(model.entries, nullptr, &CacheModel::Entry::lease);
                RC_ASSERT(oldest->resource.expired());
                model.entries.erase(oldest);
            }
            if (reservation) {
                const std::string key = std::to_string(step);
                const auto lease = cache.insert(CacheKey<int>::of(key), ResourceCache::Kind::Texture, 0,
                                                std::move(*reservation));
                model.entries.push_back({key, bytes, below(3) == 0 ? lease : nullptr, lease});
            }
            RC_ASSERT(cache.usedBytes() == model.bytes(false));
            for (const auto& entry : model.entries) RC_ASSERT(!entry.resource.expired());
        }
    });
}

TEST(BudgetProperty, RivalsSharesFitTogetherAndNoneIsBelowAnEqualPart) {
    checkProperty(300, [] {
        const std::size_t budget = 1 + below(1000);
        std::vector<std::pair<std::shared_ptr<Account>, Demand>> clients;
        for (std::size_t i = 1 + below(8); i > 0; --i) {
            const std::size_t bytes = 1 + below(budget);
            clients.emplace_back(std::make_shared<Account>(), Demand{i, {{i, bytes}}, bytes});
        }
        MemoryShares shares;
        MemoryShares::Clock::time_point now(std::chrono::hours(1));
        for (int round = 0; round < 2; ++round) {
            for (const auto& [account, demand] : clients)
                shares.note(account, demand, now += std::chrono::milliseconds(1));
        }
        std::size_t taken = 0;
        for (const auto& [account, demand] : clients) {
            const std::size_t share = shares.shareOf(*account, demand.subject, budget, now);
            RC_ASSERT(share >= budget / clients.size());
            taken += std::min(share, demand.bytes);
        }
        RC_ASSERT(taken <= budget);
    });
}

TEST(BudgetProperty, EveryFrameOfACrowdIsDrawnWithinTheBudget) {
    checkProperty(12, [] {
        const std::size_t budget = (150 << 10) + below(2 << 20);
        Renderer renderer({.backend = BackendChoice::Cpu, .lanes = 2, .memory = budget});
        const std::array volumes{WatchedVolume(48), WatchedVolume(80, 1, 3), WatchedVolume(128, 2)};
        std::vector<Client> clients;
        for (std::size_t i = 2 + below(5); i > 0; --i) clients.push_back({renderer});
        for (int round = 0; round < 8; ++round) {
            std::vector<std::pair<std::future<Result<Frame>>, bool>> frames;
            for (Client& client : clients) {
                const std::size_t chosen = below(volumes.size());
                client.volume = volumes[chosen].volume;
                client.view = viewAlongZ(glm::dvec3(static_cast<double>(below(48))), 20, 4);
                client.view.settings.time = chosen == 1 ? static_cast<int>(below(3)) : 0;
                if (below(3) == 0) client.view.settings.mode = Mode::Slice;
                const auto cancelled = std::make_shared<std::atomic<bool>>();
                auto frame = client.start(below(2) == 0, cancelled);
                *cancelled = below(5) == 0;
                frames.emplace_back(std::move(frame), *cancelled);
            }
            for (auto& [pending, cancelled] : frames) {
                const Result<Frame> frame = pending.get();
                if (!frame.ok() && !(cancelled && frame.error().kind() == ErrorKind::Cancelled))
                    RC_FAIL(frame.error().what());
                RC_ASSERT(renderer.residentBytes() <= budget);
            }
        }
    });
}

}  // namespace
}  // namespace voxcast::testing
