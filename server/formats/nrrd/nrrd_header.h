#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/storage/source.h"

namespace voxcast {

bool startsLikeNrrd(std::string_view head);

/// The text of a NRRD header. Names of fields are matched without regard to case or spaces.
class NrrdHeader {
public:
    explicit NrrdHeader(const InputFile& file);

    [[nodiscard]] const Source& source() const { return source_; }
    /// Where attached data starts.
    [[nodiscard]] std::uint64_t end() const { return end_; }
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

    /// Empty if the field is absent.
    [[nodiscard]] std::string_view field(std::string_view name) const;
    [[nodiscard]] std::string_view requiredField(std::string_view name) const;
    /// The value of a `key:=value` line; empty if there is none.
    [[nodiscard]] std::string_view annotation(std::string_view key) const;

    /// A field's words, "quoted strings" and (vectors), the latter with their brackets.
    [[nodiscard]] std::vector<std::string> items(std::string_view name) const;
    /// As items(), and throws unless there are `count`. An absent field gives that many empty ones.
    [[nodiscard]] std::vector<std::string> items(std::string_view name, std::size_t count) const;

    /// Parse `item`, and throw an error that names the field `name` if that fails.
    [[nodiscard]] std::int64_t integer(std::string_view name, std::string_view item) const;
    [[nodiscard]] double number(std::string_view name, std::string_view item) const;

    /// The data files as the header spells them; none if the data is attached.
    [[nodiscard]] std::vector<std::string> dataFileNames() const;

private:
    void addLine(std::string_view line);

    Source source_;
    std::uint64_t end_ = 0;
    std::map<std::string, std::string> fields_;
    std::map<std::string, std::string> annotations_;
    bool listsFiles_ = false;
    std::vector<std::string> listedFiles_;
    std::vector<std::string> warnings_;
};

}  // namespace voxcast
