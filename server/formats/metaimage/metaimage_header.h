#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/storage/source.h"

namespace voxcast {

bool startsLikeMetaImage(std::string_view head);

/// The text of a MetaImage header. Names of fields are matched without regard to case or spaces.
class MetaImageHeader {
public:
    /// The names that one field may have. An earlier name overrides a later one.
    using Names = std::initializer_list<std::string_view>;

    explicit MetaImageHeader(const InputFile& file);

    [[nodiscard]] const Source& source() const { return source_; }
    /// Returns the offset at which data in the header's own file starts.
    [[nodiscard]] std::uint64_t end() const { return end_; }
    /// Returns the sizes of one to four axes, the fastest first.
    [[nodiscard]] const std::vector<int>& sizes() const { return sizes_; }
    /// Returns the data files as the header spells them, or none if the data is in the header's own file.
    [[nodiscard]] const std::vector<std::string>& dataFileNames() const { return dataFileNames_; }
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

    /// Each of these four returns nothing if the field is absent, and throws if it holds another kind of
    /// value.
    [[nodiscard]] std::string_view field(Names names) const;
    [[nodiscard]] std::optional<bool> flag(Names names) const;
    [[nodiscard]] std::optional<std::int64_t> integer(std::string_view name) const;
    [[nodiscard]] std::vector<double> numbers(Names names, std::size_t least) const;

private:
    void addLine(std::string_view line);
    void readSizes();
    [[nodiscard]] std::string_view nameInUse(Names names) const;
    [[nodiscard]] std::vector<std::string> namesFromPattern(std::string_view value) const;
    void keepFilesOfDimension(std::size_t dimension);

    Source source_;
    std::uint64_t end_ = 0;
    std::map<std::string, std::string> fields_;
    std::vector<int> sizes_;
    std::vector<std::string> dataFileNames_;
    std::vector<std::string> warnings_;
};

}  // namespace voxcast
