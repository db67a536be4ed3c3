#include <cstdio>

#include "cli/command_line.h"
#include "render/error.h"
#include "render/log.h"

int main(int argc, char** argv) {
    using namespace voxcast;
    try {
        parseCommandLine(argc, argv)();
        if (std::fflush(stdout) != 0) fail(ErrorKind::BadFile, "cannot write to standard output");
        return 0;
    } catch (const UsageError& error) {
        std::fprintf(stderr, "voxcast: %s (see --help)\n", log::oneLine(error.what()).c_str());
        return 2;
    } catch (...) {
        std::fprintf(stderr, "voxcast: %s\n", log::oneLine(toError(std::current_exception()).what()).c_str());
        return 1;
    }
}
