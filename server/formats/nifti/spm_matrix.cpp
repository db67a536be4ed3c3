// MATLAB's "MAT-File Format" describes both layouts. libmatio is not used, since it opens files by their path
// and needs HDF5, and only sixteen numbers are wanted.

#include "formats/nifti/spm_matrix.h"

#include <map>

#include <glm/gtc/type_ptr.hpp>

#include "formats/io/byte_order.h"
#include "formats/io/decompress.h"
#include "formats/io/doubles.h"
#include "formats/reader/geometry.h"

namespace voxcast {
namespace {

constexpr int kMostVariables = 64;

/// The first 4x4 matrix of each variable that has one.
using Matrices = std::map<std::string, glm::dmat4>;

/// Takes numbers and runs of bytes off the front of a MAT file, or of a part of one.
class MatBytes {
public:
    MatBytes(const Source& source, std::string_view bytes, std::endian order)
        : source_(source), rest_(bytes), order_(order) {}

    [[nodiscard]] bool empty() const { return rest_.empty(); }
    [[nodiscard]] MatBytes over(std::string_view bytes) const { return {source_, bytes, order_}; }

    std::string_view take(std::uint64_t count) {
        if (count > rest_.size()) source_.reject("is truncated or corrupt");
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

    std::uint64_t word() { return unsignedIn(std::as_bytes(std::span(take(4))), order_); }

    /// Takes an element of version 5, and returns its type and its data.
    std::pair<std::uint64_t, std::string_view> element() {
        const std::uint64_t tag = word();
        // Up to four bytes of data share eight bytes with their type and length.
        if (tag > 0xffff) return {tag & 0xffffU, take(4).substr(0, tag >> 16U)};
        const std::string_view data = take(word());
        if (tag != kCompressed) take(std::min(-data.size() % 8, rest_.size()));
        return {tag, data};
    }

    void keep(std::string_view name, std::string_view values, ScalarType type, Matrices& matrices) const {
        std::string first(values.substr(0, 16 * byteSize(type)));
        if (first.size() < 16 * byteSize(type)) return;
        toNativeOrder(std::as_writable_bytes(std::span(first)), byteSize(type), order_);
        matrices[std::string(name.substr(0, name.find('\0')))] =
            glm::make_mat4(doublesIn(std::as_bytes(std::span(first)), type).data());
    }

    static constexpr std::uint64_t kMatrix = 14;
    static constexpr std::uint64_t kCompressed = 15;

private:
    const Source& source_;
    std::string_view rest_;
    std::endian order_;
};

Matrices readVersion4(const Source& source, std::string_view content) {
    using enum ScalarType;
    constexpr std::array kTypes = {Float64, Float32, Int32, Int16, UInt16, UInt8};
    // The first word is 1000 times the byte order, plus 10 times the type, plus 1 for text.
    const bool big = content.starts_with(std::string_view("\0\0\3", 3)) ||
                     content.starts_with(std::string_view("\0\0\4", 3));
    MatBytes bytes(source, content, big ? std::endian::big : std::endian::little);
    Matrices matrices;
    for (int count = 0; count < kMostVariables && !bytes.empty(); ++count) {
        const std::uint64_t kind = bytes.word() - (big ? 1000 : 0);
        if (kind / 10 >= kTypes.size()) break;
        const ScalarType type = kTypes[kind / 10];
        const std::uint64_t rows = bytes.word();
        const std::uint64_t columns = bytes.word();
        const std::uint64_t parts = bytes.word() == 0 ? 1 : 2;
        const std::string_view name = bytes.take(bytes.word());
        const std::uint64_t values = std::min<std::uint64_t>(rows * columns, content.size());
        const std::string_view data = bytes.take(values * parts * byteSize(type));
        if (rows == 4) bytes.keep(name, data, type, matrices);
    }
    return matrices;
}

void readVariable(MatBytes bytes, Matrices& matrices) {
    using enum ScalarType;
    // MATLAB stores doubles in a smaller type where that loses nothing.
    static const std::map<std::uint64_t, ScalarType> kTypes = {
        {1, Int8}, {2, UInt8}, {3, Int16}, {4, UInt16}, {5, Int32}, {6, UInt32}, {7, Float32}, {9, Float64}};
    if (bytes.empty()) return;
    bytes.element();
    const std::string_view sizes = bytes.element().second;
    const std::string_view name = bytes.element().second;
    if (name != "mat" && name != "M") return;
    const auto [code, values] = bytes.element();
    if (kTypes.contains(code) && bytes.over(sizes).word() == 4)
        bytes.keep(name, values, kTypes.at(code), matrices);
}

Matrices readVersion5(const Source& source, std::string_view content) {
    constexpr std::size_t kHeaderBytes = 128;
    // This holds the matrices of several thousand time points.
    constexpr std::size_t kLongestVariable = 1 << 20;
    const bool big = content.substr(0, kHeaderBytes).ends_with("MI");
    MatBytes bytes(source, content, big ? std::endian::big : std::endian::little);
    bytes.take(kHeaderBytes);
    Matrices matrices;
    std::string unpacked(kLongestVariable, '\0');
    bool lost = false;
    for (int count = 0; count < kMostVariables && !bytes.empty(); ++count) {
        auto element = bytes.element();
        if (element.first == MatBytes::kCompressed) {
            const decompress::Length length = decompress::deflate(
                std::as_bytes(std::span(element.second)), std::as_writable_bytes(std::span(unpacked)));
            lost = lost || !length;
            if (length) element = bytes.over(std::string_view(unpacked).substr(0, *length)).element();
        }
        if (element.first == MatBytes::kMatrix) readVariable(bytes.over(element.second), matrices);
    }
    if (lost && matrices.empty()) source.reject("is corrupt, or holds only variables too large for a matrix");
    return matrices;
}

}  // namespace

std::optional<SpmMatrix> parseSpmMatrix(const Source& source, std::string_view content) {
    if (content.starts_with("MATLAB 7.3")) source.reject("is of version 7.3: save it again with -v7");
    const Matrices matrices =
        content.starts_with("MATLAB") ? readVersion5(source, content) : readVersion4(source, content);
    const bool handed = matrices.contains("mat");
    if (!handed && !matrices.contains("M")) return std::nullopt;
    // "M" lacks the flip from right to left, which "mat" includes.
    glm::dmat4 matrix = handed ? matrices.at("mat") : withWorldScaled(matrices.at("M"), {-1, 1, 1});
    // MATLAB counts from 1.
    matrix[3] = matrix * glm::dvec4(1);
    for (int column = 0; column < 4; ++column) matrix[column].w = column == 3 ? 1 : 0;
    if (!spansSpace(matrix)) source.reject("its matrix is singular or not finite");
    return SpmMatrix{matrix, handed};
}

}  // namespace voxcast
