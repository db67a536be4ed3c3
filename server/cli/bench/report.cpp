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

Json describeDrag(const BenchOptions& options, const Drag& drag, const std::deque<Client>& clients) {
    std::vector<double> delays;
    std::vector<double> counts;
    Time lastArrival = drag.measuredFrom;
    double worstInWarmUp = 0;
    int refined = 0;
    for (const Client& client : clients) {
        const Record& record = client.record();
        append(delays, record.views.delaysMs());
        counts.push_back(countOf(record.frames));
        lastArrival = std::max(lastArrival, record.lastArrival);
        worstInWarmUp = std::max(worstInWarmUp, record.views.worstUnmeasuredMs());
        refined += record.refined;
    }
    const auto all = [&](double MeasuredFrame::* measure) {
        std::vector<double> values;
        for (const Client& client : clients) {
            for (const MeasuredFrame& frame : client.record().frames) values.push_back(frame.*measure);
        }
        return values;
    };
    const auto median = [&](double MeasuredFrame::* measure) { return percentile(all(measure), 0.5); };

    // Clients that wait for their frames overrun the end, by a frame each.
    const double seconds =
        options.rate > 0 ? options.seconds : millisecondsBetween(drag.measuredFrom, lastArrival) / 1000;
    const std::vector<double> bytes = all(&MeasuredFrame::bytes);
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
                   {"waitMs", median(&MeasuredFrame::waitMs)},
                   {"renderMs", median(&MeasuredFrame::renderMs)},
                   {"encodeMs", median(&MeasuredFrame::encodeMs)},
                   {"otherMs", median(&MeasuredFrame::otherMs)},
                   {"bytesPerFrame", std::reduce(bytes.begin(), bytes.end()) / countOf(bytes)},
                   {"medianFrameSize", {median(&MeasuredFrame::width), median(&MeasuredFrame::height)}}};
    if (options.rate > 0) {
        report["rate"] = options.rate;
        report["sentLateMs"] = percentile(all(&MeasuredFrame::lateMs), 0.99);
        report["delayMs"]["worstOutsideRun"] = worstInWarmUp;
    }
    return report;
}

Json describeRest(const std::deque<Client>& clients) {
    const auto worst = [&](std::optional<double> Record::* measure) {
        std::vector<double> times;
        for (const Client& client : clients) {
            if (const auto& time = client.record().*measure) times.push_back(*time);
        }
        return percentile(times, 1);
    };
    return {{"fullSizeMs", worst(&Record::fullSizeMs)}, {"losslessMs", worst(&Record::finalMs)}};
}

Json describeInterruption(const std::deque<Client>& clients) {
    std::vector<double> delays;
    for (const Client& client : clients) {
        if (client.hasInterrupted()) append(delays, client.record().views.delaysMs());
    }
    return {{"newDragMs", percentile(delays, 1)}};
}

Json describeMemory(const Usage& usage) {
    return {{"hostBytes", usage.hostBytes},
            {"residentBytes", usage.residentBytes},
            {"deviceBytes", usage.deviceBytes}};
}

Json describeGrowth(const Usage& before, const Usage& after, int clients) {
    return {{"hostBytesEach", (after.hostBytes - before.hostBytes) / clients},
            {"deviceBytesEach", (after.deviceBytes - before.deviceBytes) / clients}};
}

}  // namespace voxcast::bench
