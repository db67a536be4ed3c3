#include "cli/bench/report.h"

#include <algorithm>
#include <numeric>

#include <nlohmann/json.hpp>

namespace voxcast::bench {
namespace {

double countOf(const auto& values) {
    return static_cast<double>(values.size());
}

void append(std::vector<double>& values, const std::vector<double>& more) {
    values.insert(values.end(), more.begin(), more.end());
}

}  // namespace

Json describeDrag(const BenchOptions& options, const Drag& drag, const std::deque<Viewer>& viewers) {
    std::vector<double> delays;
    std::vector<double> counts;
    Time lastArrival = drag.measuredFrom;
    double worstInWarmUp = 0;
    int refined = 0;
    for (const Viewer& viewer : viewers) {
        const Record& record = viewer.record();
        append(delays, record.views.delaysMs());
        counts.push_back(countOf(record.pictures));
        lastArrival = std::max(lastArrival, record.lastArrival);
        worstInWarmUp = std::max(worstInWarmUp, record.views.worstUnmeasuredMs());
        refined += record.refined;
    }
    const auto all = [&](double Picture::* measure) {
        std::vector<double> values;
        for (const Viewer& viewer : viewers) {
            for (const Picture& picture : viewer.record().pictures) values.push_back(picture.*measure);
        }
        return values;
    };
    const auto median = [&](double Picture::* measure) { return percentile(all(measure), 0.5); };

    // Clients that wait for their frames overrun the end, by a frame each.
    const double seconds =
        options.rate > 0 ? options.seconds : millisecondsBetween(drag.measuredFrom, lastArrival) / 1000;
    const std::vector<double> bytes = all(&Picture::bytes);
    const auto inTime =
        std::ranges::count_if(delays, [&](double delay) { return delay <= options.deadlineMs; });
    Json report = {{"seconds", seconds},
                   {"views", delays.size()},
                   {"frames", bytes.size()},
                   {"refinedFrames", refined},
                   {"framesPerSecond", countOf(bytes) / seconds},
                   {"slowestClientFramesPerSecond", percentile(counts, 0) / seconds},
                   {"delayMs",
                    {{"median", percentile(delays, 0.5)},
                     {"p99", percentile(delays, 0.99)},
                     {"worst", percentile(delays, 1)}}},
                   {"deadlineMs", options.deadlineMs},
                   {"shareInTime", static_cast<double>(inTime) / countOf(delays)},
                   {"waitMs", median(&Picture::waitMs)},
                   {"renderMs", median(&Picture::renderMs)},
                   {"encodeMs", median(&Picture::encodeMs)},
                   {"otherMs", median(&Picture::otherMs)},
                   {"bytesPerFrame", std::reduce(bytes.begin(), bytes.end()) / countOf(bytes)},
                   {"medianFrameSize", {median(&Picture::width), median(&Picture::height)}}};
    if (options.rate > 0) {
        report["rate"] = options.rate;
        report["sentLateMs"] = percentile(all(&Picture::lateMs), 0.99);
        report["delayMs"]["worstOutsideRun"] = worstInWarmUp;
    }
    return report;
}

Json describeRest(const std::deque<Viewer>& viewers) {
    const auto worst = [&](std::optional<double> Record::* measure) {
        std::vector<double> times;
        for (const Viewer& viewer : viewers) {
            if (const auto& time = viewer.record().*measure) times.push_back(*time);
        }
        return percentile(times, 1);
    };
    return {{"fullSizeMs", worst(&Record::fullSizeMs)}, {"losslessMs", worst(&Record::finalMs)}};
}

Json describeInterruption(const std::deque<Viewer>& viewers) {
    std::vector<double> delays;
    for (const Viewer& viewer : viewers) {
        if (viewer.hasInterrupted()) append(delays, viewer.record().views.delaysMs());
    }
    return {{"newDragMs", percentile(delays, 1)}};
}

Json describeMemory(const Usage& usage) {
    return {{"hostBytes", usage.hostBytes},
            {"residentBytes", usage.residentBytes},
            {"deviceBytes", usage.deviceBytes}};
}

Json describeGrowth(const Usage& before, const Usage& after, int viewers) {
    return {{"hostBytesEach", (after.hostBytes - before.hostBytes) / viewers},
            {"deviceBytesEach", (after.deviceBytes - before.deviceBytes) / viewers}};
}

}  // namespace voxcast::bench
