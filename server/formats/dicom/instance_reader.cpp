#include "formats/dicom/instance_reader.h"

#include <algorithm>

#include "formats/dicom/display_text.h"
#include "formats/dicom/frames.h"
#include "formats/dicom/mosaic.h"
#include "formats/dicom/segments.h"
#include "formats/io/text.h"

namespace voxcast::dicom {
namespace {

struct NamedClass {
    std::string_view prefix;
    std::string_view name;
};

constexpr std::string_view kWholeSlideClass = "1.2.840.10008.5.1.4.1.1.77.1.6";
constexpr std::string_view kDoseClass = "1.2.840.10008.5.1.4.1.1.481.2";

constexpr auto kNonImages = std::to_array<NamedClass>({
    {"1.2.840.10008.1.3.10", "a DICOMDIR index"},
    {"1.2.840.10008.5.1.4.1.1.481.3", "an RT structure set (RTSTRUCT)"},
    {"1.2.840.10008.5.1.4.1.1.481.5", "an RT plan (RTPLAN)"},
    {"1.2.840.10008.5.1.4.1.1.88.", "a structured report (SR)"},
    {"1.2.840.10008.5.1.4.1.1.11.", "a presentation state (PR)"},
    {"1.2.840.10008.5.1.4.1.1.104.", "an encapsulated document"},
    {"1.2.840.10008.5.1.4.1.1.9.", "a waveform"},
    {kDoseClass, "an RT dose (RTDOSE) without a grid"},
});

std::string modalityOf(const Item& root) {
    constexpr std::size_t kLongestCode = 16;
    const std::string code = root.text("Modality");
    return code.size() <= kLongestCode && text::keyOf(code) == text::lower(code) ? code : "";
}

/// Says what kind of object a file is. The result is empty if it is an image, or may have been one before it
/// was damaged.
std::string nonImageName(const Dataset& dataset, const std::string& modality) {
    if (dataset.pixels || isImageClass(dataset.sopClass)) return {};
    const bool meantAsImage = dataset.root.has("BitsAllocated") || !dataset.damage.empty();
    if (dataset.sopClass == kDoseClass && meantAsImage) return {};
    for (const NamedClass& known : kNonImages) {
        if (dataset.sopClass.starts_with(known.prefix)) return std::string(known.name);
    }
    if (const std::string name = nameOfUid(dataset.sopClass); !name.empty())
        return "a DICOM " + name + " object";
    if (meantAsImage) return {};
    return "a DICOM object without pixels" + (modality.empty() ? "" : " (" + modality + ")");
}

void readIdentity(const Dataset& dataset, Instance& instance) {
    const Item& root = dataset.root;
    instance.sopClass = dataset.sopClass;
    instance.sopInstance = root.text("SOPInstanceUID");
    instance.seriesNumber = root.integer("SeriesNumber");
    instance.modality = modalityOf(root);
    instance.description = displayText(root, root.text("SeriesDescription"));
    if (instance.description.empty()) instance.description = displayText(root, root.text("ProtocolName"));
    instance.series = root.text("SeriesInstanceUID");
    if (instance.series.empty() && root.has("Rows")) {
        instance.series = fmt::format("{} {} {} {}", root.text("StudyInstanceUID"), instance.seriesNumber,
                                      instance.modality, instance.description);
    }
    instance.concatenation = root.text("ConcatenationUID");
    instance.concatenationParts = root.integer("InConcatenationTotalNumber");
    instance.localizer = root.text("ImageType").find("LOCALIZER") != std::string::npos;
    instance.nonImage = nonImageName(dataset, instance.modality);
}

Color colorOf(const Item& root, int samples) {
    const std::string name = root.text("PhotometricInterpretation");
    const std::string key = text::keyOf(name);
    if (samples == 1 && (key == "monochrome2" || key.empty())) return Color::Grey;
    if (samples == 1 && key == "monochrome1") return Color::InvertedGrey;
    if (samples == 1 && key == "palettecolor") return Color::Palette;
    // The JPEG 2000 decoder undoes its own two colour transforms, so those arrive as RGB.
    if (samples == 3 && (key == "rgb" || key == "ybrrct" || key == "ybrict")) return Color::Rgb;
    if (samples == 3 && key == "ybrfull") return Color::Ybr;
    if (samples == 3 && key == "ybrfull422") return Color::Ybr422;
    fail(ErrorKind::Unsupported, "the photometric interpretation {} with {} samples a pixel is not supported",
         text::excerpt(name.substr(0, 16)), samples);
}

PixelFormat formatOf(const Item& root, const PixelData& data) {
    PixelFormat format{.columns = root.integer("Columns"),
                       .rows = root.integer("Rows"),
                       .frames = std::max(root.integer("NumberOfFrames"), 1),
                       .samples = root.integer("SamplesPerPixel", 1),
                       .bitsAllocated = root.integer("BitsAllocated"),
                       .isSigned = root.integer("PixelRepresentation") == 1,
                       .planar = root.integer("PlanarConfiguration") == 1};
    if (std::min(format.columns, format.rows) < 1 || std::max(format.columns, format.rows) > UINT16_MAX)
        fail(ErrorKind::BadFile, "its size of {} by {} pixels is impossible", format.columns, format.rows);
    format.color = colorOf(root, format.samples);

    const int bits = format.bitsAllocated;
    const bool native = data.syntax.codec == Codec::None;
    const bool grey = format.color == Color::Grey || format.color == Color::InvertedGrey;
    const bool integer = bits == 8 || bits == 16 || (bits == 32 && format.color != Color::Palette) ||
                         (bits == 1 && grey && data.syntax.codec != Codec::Rle);
    if (data.isFloat ? !(native && grey && (bits == 32 || bits == 64)) : !integer)
        fail(ErrorKind::Unsupported, "pixels of this kind with {} bits allocated are not supported", bits);
    format.bitsStored = data.isFloat ? bits : root.integer("BitsStored", bits);
    if (format.bitsStored < 1 || format.bitsStored > bits)
        fail(ErrorKind::BadFile, "it stores {} bits in {}", format.bitsStored, bits);
    format.highBit = root.integer("HighBit", format.bitsStored - 1);
    if (format.highBit < format.bitsStored - 1 || format.highBit >= bits)
        format.highBit = format.bitsStored - 1;

    if (format.color == Color::Ybr422) {
        // The chroma is already whole if a codec decodes it, or if a tool decompressed the file and kept the
        // old name.
        const std::uint64_t fullBytes = format.pixels() * 3 * format.sampleBytes();
        if (!native || data.length / fullBytes >= static_cast<std::uint64_t>(format.frames))
            format.color = Color::Ybr;
        else if (format.columns % 2 != 0)
            fail(ErrorKind::BadFile, "YBR_FULL_422 needs an even number of columns");
    }
    return format;
}

std::uint64_t bestRatioOf(Codec codec) {
    if (codec == Codec::Rle) return 64;
    // The other codecs spend next to nothing on a blank frame.
    return codec == Codec::Jpeg ? 1 << 12 : 1 << 18;
}

void checkLength(const Content& content, const PixelData& data, const PixelFormat& format) {
    constexpr std::uint64_t kLargestFrame = 1 << 30;
    const auto frames = static_cast<std::uint64_t>(format.frames);
    const std::uint64_t available = content.size() - data.offset;
    const std::uint64_t frameBytes = format.pixels() * format.samples * format.sampleBytes();
    if (frameBytes > kLargestFrame || frames > std::min<std::uint64_t>(content.storedSize(), 1 << 20)) {
        fail(ErrorKind::BadFile, "claims {} frames of {} by {} pixels, which is too much", frames,
             format.columns, format.rows);
    }
    if ((data.syntax.codec == Codec::None) == (data.length == kUndefinedLength))
        fail(ErrorKind::BadFile, "its pixel data is not encoded as its transfer syntax says");
    if (data.syntax.codec == Codec::None) {
        const std::uint64_t needed = (frames * format.frameBits() + 7) / 8;
        const std::uint64_t held = std::min<std::uint64_t>(available, data.length);
        if (held < needed)
            fail(ErrorKind::BadFile, "is truncated: it has {} of {} bytes of pixels", held, needed);
    } else if (frames * (8 + frameBytes / bestRatioOf(data.syntax.codec)) > available) {
        fail(ErrorKind::BadFile, "is truncated: {} bytes cannot hold {} frames of {} by {} pixels", available,
             frames, format.columns, format.rows);
    }
}

Palette paletteOf(const Item& root, bool isSigned) {
    const std::vector<double> descriptor = root.numbers("RedPaletteColorLookupTableDescriptor");
    const std::array tables = {root.bytes("RedPaletteColorLookupTableData"),
                               root.bytes("GreenPaletteColorLookupTableData"),
                               root.bytes("BluePaletteColorLookupTableData")};
    if (descriptor.size() != 3 || tables[0].empty())
        fail(ErrorKind::Unsupported, "its palette is missing or segmented, which is not supported");
    const auto word = [&](int i) {
        return static_cast<std::uint16_t>(
            static_cast<int>(std::clamp<double>(descriptor[i], INT16_MIN, UINT16_MAX)));
    };
    const std::size_t entries = word(0) == 0 ? 1 << 16 : word(0);
    Palette palette{.first = isSigned ? static_cast<std::int16_t>(word(1)) : word(1),
                    .bits = word(2) == 8 ? 8 : 16};
    for (std::size_t channel = 0; channel < 3; ++channel) {
        const std::size_t width = tables[channel].size() >= 2 * entries ? 2 : 1;
        if (tables[channel].size() < entries) fail(ErrorKind::BadFile, "its palette is too short");
        for (std::size_t i = 0; i < entries; ++i) {
            const std::uint32_t entry = numberIn(tables[channel].subspan(i * width, width));
            if (entry > UINT8_MAX) palette.bits = 16;
            palette.tables[channel].push_back(static_cast<std::uint16_t>(entry));
        }
    }
    return palette;
}

void readImage(const Content& content, const Dataset& dataset, Instance& instance) {
    const Item& root = dataset.root;
    if (!dataset.syntaxUid.empty() && transferSyntaxOf(dataset.syntaxUid).codec == Codec::Unsupported) {
        const std::string name = nameOfUid(dataset.syntaxUid);
        fail(ErrorKind::Unsupported, "the transfer syntax {}{} is not supported", dataset.syntaxUid,
             name.empty() ? "" : " (" + name + ")");
    }
    if (!dataset.damage.empty()) fail(ErrorKind::BadFile, "{}", dataset.damage);
    if (!dataset.pixels) fail(ErrorKind::BadFile, "is truncated or corrupt: it has no pixel data");
    if (instance.sopClass == kWholeSlideClass)
        fail(ErrorKind::Unsupported, "whole-slide images are not supported");
    instance.data = *dataset.pixels;
    PixelFormat& format = instance.format = formatOf(root, instance.data);
    checkLength(content, instance.data, format);
    if (root.has("SegmentationType")) {
        if (format.samples != 1 || format.bitsAllocated > 16)
            fail(ErrorKind::BadFile, "its pixels are not those of a segmentation");
        instance.segmentation = describeSegmentation(root);
    } else if (format.color == Color::Palette) {
        instance.palette = paletteOf(root, format.isSigned);
    }
    if (instance.data.syntax.bigEndian && format.bitsAllocated == 32 && !instance.data.isFloat)
        instance.warn(
            "writers differ on big-endian pixels of 32 bits: the most significant byte was taken to be "
            "first");
    if (!root.items("ModalityLUTSequence").empty())
        instance.warn("the modality lookup table was not applied");
    instance.size = {format.columns, format.rows};
    describeFrames(root, instance);
    if (text::lower(root.text("ImageType")).find("mosaic") != std::string::npos) unpackMosaic(root, instance);
}

}  // namespace

std::shared_ptr<const Instance> readInstance(Content& content) {
    std::string head(kSignatureBytes, '\0');
    head.resize(content.readAt(0, std::as_writable_bytes(std::span(head))));
    const Signature signature = signatureOf(head);
    if (signature == Signature::None) return nullptr;
    const Dataset dataset = parseDataset(content, head);
    if (signature == Signature::Bare && dataset.sopClass.empty() && !dataset.pixels) return nullptr;

    const auto instance = std::make_shared<Instance>();
    readIdentity(dataset, *instance);
    try {
        if (instance->nonImage.empty()) readImage(content, dataset, *instance);
    } catch (const Error& error) {
        instance->fault = error;
        instance->frames = {};
    }
    return instance;
}

}  // namespace voxcast::dicom
