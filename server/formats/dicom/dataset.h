#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "formats/dicom/content.h"
#include "formats/dicom/item.h"
#include "formats/dicom/transfer_syntax.h"

namespace voxcast::dicom {

inline constexpr std::uint32_t kUndefinedLength = 0xFFFFFFFF;

/// Where the pixels are, and how they are encoded.
struct PixelData {
    TransferSyntax syntax;
    /// Where the attributes start, which in a deflated file is where the Deflate data does.
    std::uint64_t datasetOffset = 0;
    std::uint64_t offset = 0;
    /// Undefined where they come in fragments.
    std::uint32_t length = 0;
    /// Whether they are stored as 16-bit words, whatever their own size.
    bool inWords = false;
    bool isFloat = false;
};

/// What comes before the pixels in a file. It borrows the Content that it was parsed from.
struct Dataset {
    std::shared_ptr<DcmItem> storage;
    Item root;
    std::string sopClass;
    std::string syntaxUid;
    std::optional<PixelData> pixels;
    /// Why parsing stopped early, if it did. The attributes before that point are still there.
    std::string damage;
};

enum class Signature {
    None,
    /// It starts like a data set, as other files may by chance.
    Bare,
    Marked,
};

inline constexpr std::size_t kSignatureBytes = 132;

Signature signatureOf(std::string_view head);

/// `head` is the first kSignatureBytes of `content`, and has a signature.
Dataset parseDataset(Content& content, std::string_view head);

}  // namespace voxcast::dicom
