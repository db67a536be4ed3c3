// Stands in for libFuzzer's main function: it feeds each file on the command line to the harness, once.
// It prints a file's name first, so that the last line names the input on which a harness aborted.

#include <cstdint>
#include <fstream>
#include <iostream>
#include <iterator>
#include <span>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int argc, char** argv) {
    for (const char* path : std::span(argv + 1, argv + argc)) {
        std::ifstream file(path, std::ios::binary);
        if (!file) {
            std::cerr << "cannot open " << path << '\n';
            return 1;
        }
        std::cout << path << '\n' << std::flush;
        const std::vector<std::uint8_t> input(std::istreambuf_iterator<char>(file), {});
        LLVMFuzzerTestOneInput(input.data(), input.size());
    }
}
