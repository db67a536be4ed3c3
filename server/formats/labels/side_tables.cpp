#include "formats/labels/side_tables.h"

#include "formats/io/side_file.h"
#include "formats/io/text.h"
#include "formats/labels/file_names.h"
#include "formats/labels/label_table.h"
#include "formats/storage/parallel.h"

namespace voxcast {
namespace {

/// Another reader's voxels, under a header that says more about them.
class AnnotatedReader final : public VolumeReader {
public:
    AnnotatedReader(std::unique_ptr<VolumeReader> voxels, VolumeHeader header)
        : voxels_(std::move(voxels)), header_(std::move(header)) {}

    [[nodiscard]] const VolumeHeader& header() const override { return header_; }
    void read(const Region& region, const PlaneSink& sink) const override { voxels_->read(region, sink); }
    void readRows(const Region& region, const RowSink& sink) const override {
        voxels_->readRows(region, sink);
    }
    [[nodiscard]] Index3 chunkSize(int level) const override { return voxels_->chunkSize(level); }
    [[nodiscard]] bool readsPartsOfChunks(int level) const override {
        return voxels_->readsPartsOfChunks(level);
    }
    [[nodiscard]] bool storesNothingOf(const Region& region) const override {
        return voxels_->storesNothingOf(region);
    }
    [[nodiscard]] bool resamples() const override { return voxels_->resamples(); }
    void scan(const ValueSink& sink) const override { voxels_->scan(sink); }
    void readVoxel(const Index3& voxel, int time, const ValueSink& sink) const override {
        voxels_->readVoxel(voxel, time, sink);
    }

private:
    std::unique_ptr<VolumeReader> voxels_;
    VolumeHeader header_;
};

bool couldHaveTable(const VolumeHeader& header) {
    return header.labelMap || (header.channels == 1 && header.slope == 1 && header.intercept == 0);
}

void readTable(const Source& file, std::string_view content, VolumeHeader& header) {
    LabelTable table = labelTableIn(content);
    header.segments = std::move(table.segments);
    // Notes on a scan may have a line that starts with a number.
    if (file.hasExtension(".nii.txt") && header.segments.size() > 1 && header.modality.empty())
        header.labelMap = true;
    if (header.labelMap && header.segments.empty() && table.fault.empty())
        table.fault = "has no rows of an id and a name";
    if (!table.fault.empty()) header.warnings.push_back(fmt::format("{}: {}", file.name(), table.fault));
}

void readLookupTable(const Source& file, std::string_view content, VolumeHeader& header) {
    // Other programs give this ending to text, which may have the length of MRIcron's table by chance.
    const bool isText = !labelTableIn(content).segments.empty();
    if ((isText || !colorByLookupTable(content, header.segments)) && header.segments.empty())
        readTable(file, content, header);
}

}  // namespace

void addSideTable(const Source& source, OpenedVolume& opened) {
    const std::string name = source.path().filename();
    const std::optional<std::string_view> stem = stemOfLabelMap(name);
    if (!stem || !couldHaveTable(opened.reader->header())) return;
    VolumeHeader header = opened.reader->header();
    SideFiles sideFiles(opened.files, header.warnings);
    std::vector<Source> tables;
    tables.reserve(std::size(kTableEndings) + std::size(kLookupTableEndings));
    for (const std::string_view ending : kTableEndings)
        tables.push_back(source.sibling(fmt::format("{}{}", *stem, ending)));
    for (const std::string_view ending : kLookupTableEndings)
        tables.push_back(source.sibling(fmt::format("{}{}", *stem, ending)));
    lookAhead(tables);
    bool found = false;
    const auto consult = [&](const std::string& table, const auto& read) {
        const Source file = source.sibling(table);
        found |= sideFiles.read(file, [&](std::string_view content) { read(file, content, header); });
    };
    for (const std::string_view ending : kTableEndings) {
        if (header.segments.empty()) consult(fmt::format("{}{}", *stem, ending), readTable);
    }
    if (header.segments.empty() && text::lower(*stem).ends_with("_dseg"))
        consult(std::string(kSharedTable), readTable);
    for (const std::string_view ending : kLookupTableEndings)
        consult(fmt::format("{}{}", *stem, ending), readLookupTable);
    if (found) opened.reader = std::make_unique<AnnotatedReader>(std::move(opened.reader), std::move(header));
}

}  // namespace voxcast
