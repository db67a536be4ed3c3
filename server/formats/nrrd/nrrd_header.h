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
    /// Returns the offset at which attached data starts.
    [[nodiscard]] std::uint64_t end() const { return end_; }
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

    /// Returns a field's value, which is empty if the field is absent.
    [[nodiscard]] std::string_view field(std::string_view name) const;
    [[nodiscard]] std::string_view requiredField(std::string_view name) const;
    /// Returns the value of a `key:=value` line, which is empty if there is no such line.
    [[nodiscard]] std::string_view annotation(std::string_view key) const;

    /// Splits a field into words, "quoted strings" and (vectors). Vectors keep their brackets.
    [[nodiscard]] std::vector<std::string> items(std::string_view name) const;
    /// Splits a field, and throws unless it has `count` items. An absent field gives that many empty items.
    [[nodiscard]] std::vector<std::string> items(std::string_view name, std::size_t count) const;

    /// These two parse `item`, and throw an error that names the field `name` if that fails.
    [[nodiscard]] std::int64_t integer(std::string_view name, std::string_view item) const;
    [[nodiscard]] double number(std::string_view name, std::string_view item) const;

    /// Returns the data files as the header spells them, or none if the data is attached.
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
