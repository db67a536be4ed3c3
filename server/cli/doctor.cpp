#include <set>

#include "cli/files.h"
#include "render/backend/diagnostics.h"
#include "render/base/log.h"
#include "render/base/result.h"
#include "render/image/encode/encode.h"

namespace voxcast {

void runDoctor(const DoctorOptions& options) {
    if (!options.save.empty()) std::filesystem::create_directories(options.save);
    std::set<std::string> passed;
    std::string failed;
    for (const Check& check : checksFor(options.backend)) {
        const auto report = [&](const char* verdict, const std::string& detail) {
            fmt::print("{:<8}{:<15}{}\n", verdict, check.name, log::oneLine(detail));
            // Each line is flushed, since a broken driver can crash the next check.
            std::fflush(stdout);
        };
        if (!check.needs.empty() && !passed.contains(check.needs)) {
            report("skipped", fmt::format("needs the check '{}' to pass", check.needs));
            continue;
        }
        Result<Finding> finding = attempt(check.run);
        if (!finding.ok()) {
            report("FAILED", finding.error().what());
            fmt::print("{:<23}Remedy: {}\n", "", check.remedy);
            failed += (failed.empty() ? "" : ", ") + check.name;
            continue;
        }
        report("ok", finding.value().detail);
        passed.insert(check.name);
        if (!options.save.empty() && finding.value().image) {
            writeFile(options.save / (check.name + ".png"), encodePng(*finding.value().image));
        }
    }
    if (!failed.empty()) fail(ErrorKind::Device, "failed checks: {}", failed);
}

}  // namespace voxcast
