// MRC and CCP4 maps: https://www.ccpem.ac.uk/mrc_format/mrc2014.php, and IMOD's additions:
// https://bio3d.colorado.edu/imod/doc/mrc_format.txt

#include "formats/mrc/mrc.h"

#include <algorithm>
#include <cmath>

#include "formats/block/voxel_block_reader.h"
#include "formats/io/side_file.h"
#include "formats/io/text.h"
#include "formats/mrc/mrc_geometry.h"
#include "formats/mrc/mrc_header.h"
#include "formats/reader/geometry.h"

namespace voxcast {
namespace {

/// Unpacks 4-bit values. A byte holds two, the low half first, and each row starts in a new byte.
class NibbleStream final : public ByteStream {
public:
    NibbleStream(std::unique_ptr<ByteStream> input, std::int64_t width)
        : input_(std::move(input)), width_(width) {}

    std::size_t read(std::span<std::byte> into) override {
        std::size_t done = 0;
        for (; done < into.size(); ++done) {
            if (column_ % 2 == 0 && !nextByte()) break;
            into[done] = column_ % 2 == 0 ? bytes_[used_ - 1] & std::byte{0x0f} : bytes_[used_ - 1] >> 4;
            if (++column_ == width_) column_ = 0;
        }
        return done;
    }

    void finish() override { input_->finish(); }

private:
    bool nextByte() {
        if (used_ == bytes_.size()) {
            bytes_.resize(16 << 10);
            bytes_.resize(input_->read(bytes_));
            used_ = 0;
            if (bytes_.empty()) return false;
        }
        ++used_;
        return true;
    }

    std::unique_ptr<ByteStream> input_;
    std::int64_t width_;
    std::int64_t column_ = 0;
    std::vector<std::byte> bytes_;
    std::size_t used_ = 0;
};

bool isNamed(const Source& source, std::initializer_list<std::string> extensions) {
    return std::ranges::any_of(extensions, [&](const std::string& extension) {
        return source.hasExtension(extension) || source.hasExtension(extension + ".gz");
    });
}

std::optional<Contents> identifyMrc(const Candidate& candidate) {
    const MrcHeader mrc = parseMrcHeader(candidate.head);
    if (mrc.stamped && mrc.plausible()) return Contents{.format = "mrc"};
    // These extensions are not enough by themselves, since linkers, JavaScript and Philips scanners use them
    // too.
    const bool meant = candidate.named && !candidate.raw.size && !isNamed(candidate.source, {".rec"});
    const bool perhaps = isNamed(candidate.source, {".map", ".rec", ".st", ".ali", ".preali"}) &&
                         (mrc.stamped || mrc.plausible() || meant);
    if (!perhaps && !isNamed(candidate.source, {".mrc", ".mrcs", ".ccp4"})) return std::nullopt;
    return Contents{.format = "mrc", .byContent = false};
}

/// Decides whether bytes are signed. The standard of 2014 says that they are, but many older files have them
/// unsigned.
ScalarType byteTypeOf(const MrcHeader& mrc, std::vector<std::string>& warnings) {
    if (mrc.imod) return mrc.imod->signedBytes ? ScalarType::Int8 : ScalarType::UInt8;
    if (!(mrc.minimum >= 0 && mrc.maximum > 127 && mrc.maximum <= 255)) return ScalarType::Int8;
    warnings.emplace_back("the header's maximum is over 127: its bytes are taken to be unsigned");
    return ScalarType::UInt8;
}

/// Returns whether the sections are separate images. Many volumes have the space group 0 as well, so the cell
/// must be one section deep, as the standard has it, or the name must be that of RELION's stacks.
bool isImageStack(const Source& source, const MrcHeader& mrc) {
    const bool flatCell = mrc.intervals[0] == mrc.size[0] && mrc.intervals[0] > 1 && mrc.intervals[2] == 1;
    return mrc.spaceGroup == 0 && (flatCell || isNamed(source, {".mrcs"}));
}

std::vector<Axis> axesOf(const Source& source, const MrcHeader& mrc, std::vector<std::string>& warnings) {
    std::int32_t depth = mrc.size[2] > 1 && isImageStack(source, mrc) ? 1 : mrc.size[2];
    if (const bool volumeStack = mrc.spaceGroup >= 401 && mrc.spaceGroup <= 630; volumeStack && depth > 0) {
        if (mrc.intervals[2] > 0 && depth % mrc.intervals[2] == 0) {
            depth = mrc.intervals[2];
        } else {
            warnings.emplace_back("MZ does not divide this stack of volumes: it is read as one");
        }
    }
    return {{AxisRole::Channel, mrc.mode == MrcMode::Rgb ? 3 : 1},
            {AxisRole::Space, mrc.size[0]},
            {AxisRole::Space, mrc.size[1]},
            {AxisRole::Space, depth},
            {AxisRole::Time, depth > 0 ? mrc.size[2] / depth : 1}};
}

Packing nibblePacking(const Source& source, const VoxelBlock& block, std::int64_t width) {
    const std::uint64_t values = bytesPerPiece(source, block, 1);
    return {.storedBytes = values / width * ((width + 1) / 2),
            .unpack = [width](std::unique_ptr<ByteStream> bytes) {
                return std::make_unique<NibbleStream>(std::move(bytes), width);
            }};
}

void setType(const Source& source, const MrcHeader& mrc, VoxelBlock& block,
             std::vector<std::string>& warnings) {
    switch (mrc.mode) {
        case MrcMode::Byte: block.type = byteTypeOf(mrc, warnings); break;
        case MrcMode::Int16: block.type = ScalarType::Int16; break;
        case MrcMode::Float32: block.type = ScalarType::Float32; break;
        case MrcMode::UInt16: block.type = ScalarType::UInt16; break;
        case MrcMode::Float16: storeAsHalves(source, block); break;
        case MrcMode::Rgb: block.type = ScalarType::UInt8; break;
        case MrcMode::Nibble: block.packing = nibblePacking(source, block, mrc.size[0]); break;
        case MrcMode::ComplexInt16:
        case MrcMode::ComplexFloat32:
            source.fail(ErrorKind::Unsupported, "holds complex numbers, which are not supported");
        default: source.reject("{} is not an MRC mode", static_cast<std::int32_t>(mrc.mode));
    }
}

/// Gives a header that has no spacing, or the 1 that programs write for none, the PixelSpacing of SerialEM's
/// side file.
void takeSpacingFromMdoc(const Source& source, SideFiles& sideFiles, MrcHeader& mrc) {
    const std::int32_t intervals = mrc.intervals[0] > 0 ? mrc.intervals[0] : mrc.size[0];
    if (mrc.cellLengths[0] > 0 && mrc.cellLengths[0] != static_cast<float>(intervals)) return;
    const std::filesystem::path name = source.path().filename();
    const Source mdoc = source.sibling((source.hasExtension(".gz") ? name.stem() : name).native() + ".mdoc");
    sideFiles.read(mdoc, [&](std::string_view content) {
        constexpr std::size_t kLongestStart = 64 << 10;
        for (const std::string& line :
             text::split(openText(content, mdoc.name()).substr(0, kLongestStart), "\r\n")) {
            const std::size_t equals = line.find('=');
            if (equals == std::string::npos || text::keyOf(line.substr(0, equals)) != "pixelspacing")
                continue;
            const float spacing = text::parse<float>(text::trim(line.substr(equals + 1))).value_or(0);
            if (!std::isnormal(spacing) || spacing < 0)
                mdoc.reject("{} gives no spacing", text::excerpt(line));
            mrc.intervals.fill(1);
            mrc.cellLengths.fill(spacing);
            return;
        }
    });
}

OpenedVolume openMrc(const Candidate& candidate, const std::string& /*key*/) {
    const InputFile file(candidate.source);
    const Source& source = file.source();
    const std::string head = decodedHead(file, kMrcHeaderBytes);
    if (head.size() < kMrcHeaderBytes) source.reject("is truncated: it ends within the MRC header");
    MrcHeader mrc = parseMrcHeader(head);
    if (!mrc.stamped && !mrc.plausible()) source.reject("does not start with an MRC header");
    if (mrc.extendedBytes < 0)
        source.reject("its extended header cannot be {} bytes long", mrc.extendedBytes);

    VolumeHeader header{.format = "mrc"};
    if (!mrc.stamped)
        header.warnings.emplace_back(
            "the header is of the old kind, without \"MAP\": its origin is not read");
    VoxelBlock block{.axes = axesOf(source, mrc, header.warnings),
                     .byteOrder = mrc.byteOrder,
                     .encoding = candidate.gzip ? Encoding::Gzip : Encoding::Raw,
                     .pieces = {{.file = file.pin(), .skip = kMrcHeaderBytes + mrc.extendedBytes}}};
    setType(source, mrc, block, header.warnings);
    header.channelLabels = colorsOfBytes(block);
    std::vector<PinnedFile> others;
    SideFiles sideFiles(others, header.warnings);
    takeSpacingFromMdoc(source, sideFiles, mrc);
    const glm::dmat4 indexToWorld = mrcIndexToWorld(mrc, header);
    if (!spansSpace(indexToWorld)) source.reject("its cell or origin is out of range");
    OpenedVolume opened = openVoxelBlock(file.pin(), std::move(header), indexToWorld, std::move(block));
    std::ranges::move(others, std::back_inserter(opened.files));
    return opened;
}

}  // namespace

Format mrcFormat() {
    return {identifyMrc, openMrc};
}

}  // namespace voxcast
