#include <cstdio>

#include "cli/command_line.h"
#include "render/base/error.h"
#include "render/base/log.h"

int main(int argc, char** argv) {
    using namespace voxcast;
    try {
        parseCommandLine(argc, argv)();
        if (std::fflush(stdout) != 0) fail(ErrorKind::BadFile, "cannot write to standard output");
        return 0;
    } catch (const UsageError& error) {
        log::writeFailure(fmt::format("{} (see --help)", error.what()));
        return 2;
    } catch (...) {
        log::writeFailure(toError(std::current_exception()).what());
        return 1;
    }
}
