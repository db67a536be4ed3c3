// These tests read compressed time points one after another.

#include <thread>

#include "block_layout.h"

namespace voxcast {
namespace {

/// Returns how many bytes this process has read so far, from any file.
std::uint64_t bytesRead() {
    std::string label;
    std::uint64_t bytes = 0;
    std::ifstream("/proc/self/io") >> label >> bytes;
    return bytes;
}

std::ptrdiff_t openFiles() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

class Playback : public BlockLayout {};

TEST_P(Playback, DecodesTheFileOnceForEachChannelAndKeepsItClosed) {
    const std::ptrdiff_t filesBefore = openFiles();
    const std::uint64_t before = bytesRead();
    for (int time = 0; time < header.timepoints; ++time) {
        for (int channel = 0; channel < header.channels; ++channel) {
            const Region region{.time = time, .channel = channel, .box = {.size = size}};
            ASSERT_TRUE(readBox<std::uint32_t>(*volume->reader, region) == GetParam().valuesIn(region));
        }
        ASSERT_EQ(openFiles(), filesBefore);
    }
    const std::uint64_t length = std::filesystem::file_size(folder.path() / "part00");
    EXPECT_GE(bytesRead() - before, length);
    EXPECT_LT(bytesRead() - before, (header.channels + 1) * length);
}

TEST_P(Playback, NoticesAChangeBetweenTimePoints) {
    readBox<std::uint32_t>(*volume->reader, {.box = {.size = size}});
    std::ofstream(folder.path() / "part00", std::ios::app) << '\0';
    const auto readNext = [&] {
        readBox<std::uint32_t>(*volume->reader, {.time = 1, .box = {.size = size}});
    };
    EXPECT_THAT(readNext, failsWith(ErrorKind::Changed, "has changed"));
}

TEST_P(Playback, ServesSeveralThreads) {
    std::vector<std::jthread> players;
    players.reserve(4);
    for (int player = 0; player < 4; ++player) {
        players.emplace_back([&, player] {
            for (int time = player; time < header.timepoints; time += 3) {
                const Region region{.time = time, .box = {.size = size}};
                EXPECT_TRUE(readBox<std::uint32_t>(*volume->reader, region) == GetParam().valuesIn(region));
            }
        });
    }
}

INSTANTIATE_TEST_SUITE_P(, Playback,
                         testing::Values(Layout{"xyzt", {32, 32, 16, 40}, "gzip"},
                                         Layout{"cxyzt", {3, 32, 16, 16, 30}, "gzip"},
                                         Layout{"xyztc", {32, 16, 16, 40, 2}, "gzip"}));

}  // namespace
}  // namespace voxcast
