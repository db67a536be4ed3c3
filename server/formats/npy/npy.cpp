// NumPy's .npy: https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html

#include "formats/npy/npy.h"

#include <algorithm>

#include "formats/block/voxel_block_reader.h"
#include "formats/io/byte_order.h"
#include "formats/io/text.h"
#include "formats/npy/transposed_reader.h"

namespace voxcast {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

/// The text of a Python dictionary, and where the values start.
struct NpyHeader {
    std::string dictionary;
    std::uint64_t end = 0;
};

NpyHeader readHeader(const InputFile& file) {
    constexpr std::size_t kLongestDictionary = 1 << 20;
    constexpr std::size_t kLengthAt = 8;
    const Source& source = file.source();
    const auto headOf = [&](std::size_t count) {
        std::string head = decodedHead(file, count);
        if (!kMagic.starts_with(head.substr(0, kMagic.size())))
            source.reject("does not start with a NumPy header");
        if (head.size() < count) source.reject("is truncated: it ends within the header");
        return head;
    };
    const std::string start = headOf(kLengthAt + 4);
    const int version = static_cast<unsigned char>(start[kMagic.size()]);
    if (version < 1 || version > 3) source.fail(ErrorKind::Unsupported, "is of .npy version {}", version);

    const std::size_t dictionaryAt = kLengthAt + (version == 1 ? 2 : 4);
    const std::size_t length = unsignedIn(
        std::as_bytes(std::span(start)).subspan(kLengthAt, dictionaryAt - kLengthAt), std::endian::little);
    if (length > kLongestDictionary) source.reject("its header cannot be {} bytes long", length);
    return {headOf(dictionaryAt + length).substr(dictionaryAt), dictionaryAt + length};
}

/// Returns a key's value: a word, or a string or tuple without its closing character.
std::string_view valueOf(const Source& source, std::string_view dictionary, std::string_view key) {
    const std::size_t colon = dictionary.find(':', dictionary.find(key));
    if (colon == std::string_view::npos) source.reject("its header lacks \"{}\"", key);
    const std::string_view rest = text::trim(dictionary.substr(colon + 1));
    return rest.substr(0, rest.find_first_of(rest.starts_with('(') ? ")" : "'\",}", 1));
}

/// Returns the sizes of the axes, the last first.
std::vector<std::int64_t> sizesOf(const Source& source, std::string_view dictionary) {
    const std::string_view shape = valueOf(source, dictionary, "shape");
    std::vector<std::int64_t> sizes;
    // Python 2 wrote 64L.
    for (const std::string& word : text::split(shape, "(,L ")) {
        const auto size = text::parse<std::int64_t>(word);
        if (!size) source.reject("{} in its shape is not a size", text::excerpt(word));
        sizes.push_back(*size);
    }
    if (sizes.size() < 2 || sizes.size() > 5)
        source.fail(ErrorKind::Unsupported, "is an array of {} dimensions, not 2 to 5", sizes.size());
    std::ranges::reverse(sizes);
    return sizes;
}

bool inFortranOrder(const Source& source, std::string_view dictionary) {
    const std::string_view flag = text::trim(valueOf(source, dictionary, "fortran_order"));
    if (flag != "True" && flag != "False") source.reject("its fortran_order is {}", text::excerpt(flag));
    return flag == "True";
}

/// Guesses a letter for each axis, the last first, since the file does not say which is which.
std::string guessAxes(const std::vector<std::int64_t>& sizes) {
    constexpr std::int64_t kMostComponents = 4;
    std::string letters = "xyzct";
    if (sizes.size() > 3 && sizes.front() <= kMostComponents) {
        letters = "cxyzt";
    } else if (sizes.size() == 4 && sizes.back() > kMostComponents) {
        letters = "xyzt";
    }
    return letters.substr(0, sizes.size());
}

void setType(const Source& source, std::string_view description, VoxelBlock& block) {
    constexpr std::array<text::Spellings<ScalarType>, 10> kTypes = {{
        {ScalarType::UInt8, "u1 b1"},
        {ScalarType::Int8, "i1"},
        {ScalarType::UInt16, "u2"},
        {ScalarType::Int16, "i2"},
        {ScalarType::UInt32, "u4"},
        {ScalarType::Int32, "i4"},
        {ScalarType::UInt64, "u8"},
        {ScalarType::Int64, "i8"},
        {ScalarType::Float32, "f4"},
        {ScalarType::Float64, "f8"},
    }};
    const std::string_view code =
        description.substr(std::min(description.find_first_not_of("'\"<>|="), description.size()));
    block.byteOrder =
        description.find('>') == std::string_view::npos ? std::endian::little : std::endian::big;
    if (code == "f2") return storeAsHalves(source, block);
    // Letter case matters: U4 is text.
    const auto type = code == text::lower(code) ? text::meaningOf(code, kTypes) : std::nullopt;
    if (!type) {
        std::string what = fmt::format("values of type {}", text::excerpt(code));
        if (code.starts_with('O')) what = "Python objects";
        if (code.starts_with('c')) what = "complex numbers";
        source.fail(ErrorKind::Unsupported, "holds {}, which are not supported", what);
    }
    block.type = *type;
}

std::optional<Contents> identifyNpy(const Candidate& candidate) {
    const bool byContent = candidate.head.starts_with(kMagic);
    if (!byContent && !candidate.source.hasExtension(".npy")) return std::nullopt;
    return Contents{.format = "npy", .byContent = byContent};
}

OpenedVolume openNpy(const Candidate& candidate, const std::string& /*key*/) {
    const InputFile file(candidate.source);
    const Source& source = file.source();
    const NpyHeader npy = readHeader(file);
    // The type is checked first, since the fields of a record may be named like the header's keys.
    const std::string_view description = valueOf(source, npy.dictionary, "descr");
    if (description.starts_with('['))
        source.fail(ErrorKind::Unsupported, "holds structured records, which are not supported");
    const std::vector<std::int64_t> sizes = sizesOf(source, npy.dictionary);
    const std::string letters = guessAxes(sizes);
    VoxelBlock block{.encoding = candidate.gzip ? Encoding::Gzip : Encoding::Raw,
                     .pieces = {{.file = file.pin(), .skip = npy.end}}};
    std::string guess;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        const AxisRole beyondSpace = letters[i] == 'c' ? AxisRole::Channel : AxisRole::Time;
        block.axes.push_back({letters[i] >= 'x' ? AxisRole::Space : beyondSpace, sizes[i]});
        guess += fmt::format(" {}={}", letters[i], sizes[i]);
    }
    setType(source, description, block);

    VolumeHeader header{.format = "npy", .channelLabels = colorsOfBytes(block)};
    if (sizes.size() > 3)
        header.warnings.push_back("the file does not name its axes: guessed" + guess +
                                  " (c: channels, t: time)");
    const bool fortranOrder = inFortranOrder(source, npy.dictionary);
    if (fortranOrder) {
        // The same array is stored with its first axis fastest, so the block's x is the volume's z.
        if (sizes.size() == 2) block.axes.push_back({AxisRole::Space, 1});
        std::ranges::reverse(block.axes);
    }
    OpenedVolume opened = openVoxelBlock(file.pin(), std::move(header), glm::dmat4(1), std::move(block));
    if (fortranOrder) opened.reader = transposed(source, std::move(opened.reader));
    return opened;
}

}  // namespace

Format npyFormat() {
    return {identifyNpy, openNpy};
}

}  // namespace voxcast
