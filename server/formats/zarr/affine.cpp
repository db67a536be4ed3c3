#include "formats/zarr/affine.h"

#include <algorithm>

#include "formats/io/text.h"

namespace voxcast::zarr {
namespace {

using namespace json_values;

constexpr std::size_t kMostAffineAxes = 16;

class TransformationParser {
public:
    explicit TransformationParser(const Source& source) : source_(source) {}

    Affine parse(const Json& step) {
        constexpr int kMostSteps = 64;
        if (++steps_ > kMostSteps) source_.reject("has over {} coordinate transformations", kMostSteps);
        const std::string type = step.is_array() ? "sequence" : stringOf(member(step, "type"));
        if (step.is_null() || type == "identity") return {};
        if (type == "sequence") {
            Affine all;
            for (const Json& part : elements(step.is_array() ? step : member(step, "transformations")))
                all = followedBy(source_, all, parse(part));
            return all;
        }
        if (type == "bijection") return parse(member(step, "forward"));
        if (type == "byDimension") return byDimension(member(step, "transformations"));
        if (const Json& values = member(step, type.c_str()); values.is_array()) {
            if (type == "scale") return scaling(numbers(values, type));
            if (type == "translation") return scaling(std::vector(values.size(), 1.0), numbers(values, type));
            if (type == "affine" || type == "rotation") return matrix(values, type);
            if (type == "mapAxis") return permutation(values);
        }
        source_.fail(ErrorKind::Unsupported, "this coordinate transformation of type {} is not supported",
                     text::excerpt(type));
    }

private:
    [[nodiscard]] std::vector<double> numbers(const Json& list, const std::string& type) const {
        std::vector<double> values = numbersOf(list);
        if (values.empty() || values.size() > kMostAffineAxes + 1)
            source_.reject("its {} holds {}", type, text::excerpt(list.dump()));
        return values;
    }

    /// Reads a list of axes, each of which must be below `count`.
    [[nodiscard]] std::vector<std::size_t> indices(const Json& list, std::size_t count) const {
        std::vector<std::size_t> axes;
        for (const double axis : numbers(list, "list of axes")) {
            if (!(axis >= 0 && axis < static_cast<double>(count))) source_.reject("it has no axis {}", axis);
            axes.push_back(static_cast<std::size_t>(axis));
        }
        return axes;
    }

    [[nodiscard]] Affine matrix(const Json& list, const std::string& type) const {
        Affine rows;
        for (const Json& row : list) {
            rows.push_back(numbers(row, type));
            if (type == "rotation") rows.back().push_back(0);
        }
        // Some writers keep the last row of a homogeneous matrix.
        if (type == "affine" && !rows.empty() && rows.size() == rows.back().size()) rows.pop_back();
        if (rows.empty() ||
            std::ranges::any_of(rows, [&](const auto& row) { return row.size() != rows.size() + 1; }))
            source_.fail(ErrorKind::Unsupported, "its {} does not keep the number of axes", type);
        return rows;
    }

    [[nodiscard]] Affine permutation(const Json& list) const {
        const std::vector<std::size_t> inputs = indices(list, list.size());
        Affine rows = scaling(std::vector(inputs.size(), 0.0));
        for (std::size_t output = 0; output < inputs.size(); ++output) rows[output][inputs[output]] = 1;
        return rows;
    }

    Affine byDimension(const Json& parts) {
        const auto axesOf = [](const Json& part, const std::string& side) -> const Json& {
            const Json& axes = member(part, (side + "Axes").c_str());
            return axes.is_null() ? member(part, (side + "_axes").c_str()) : axes;
        };
        std::size_t count = 0;
        for (const Json& part : elements(parts)) count += elements(axesOf(part, "output")).size();
        if (count == 0 || count > kMostAffineAxes)
            source_.reject("its byDimension cannot have {} axes", count);
        Affine rows = scaling(std::vector(count, 0.0));
        for (const Json& part : elements(parts)) {
            const std::vector<std::size_t> inputs = indices(axesOf(part, "input"), count);
            const std::vector<std::size_t> outputs = indices(axesOf(part, "output"), count);
            if (inputs.size() != outputs.size())
                source_.fail(ErrorKind::Unsupported, "its byDimension does not keep the number of axes");
            const Affine inner =
                followedBy(source_, scaling(std::vector(inputs.size(), 1.0)),
                           parse(part.contains("type") ? part : member(part, "transformation")));
            for (std::size_t row = 0; row < outputs.size(); ++row) {
                for (std::size_t i = 0; i < inputs.size(); ++i) rows[outputs[row]][inputs[i]] = inner[row][i];
                rows[outputs[row]].back() = inner[row].back();
            }
        }
        return rows;
    }

    const Source& source_;
    int steps_ = 0;
};

}  // namespace

Affine scaling(const std::vector<double>& factors, const std::vector<double>& offsets) {
    // The rows are not made for a list that is far too long, which no array would fit.
    const std::size_t count = std::min(factors.size(), kMostAffineAxes + 1);
    Affine rows(count, std::vector(count + 1, 0.0));
    for (std::size_t axis = 0; axis < count; ++axis) {
        rows[axis][axis] = factors[axis];
        if (axis < offsets.size()) rows[axis].back() = offsets[axis];
    }
    return rows;
}

Affine followedBy(const Source& source, const Affine& first, const Affine& second) {
    if (first.empty() || second.empty()) return first.empty() ? second : first;
    const std::size_t count = first.size();
    if (second.size() != count)
        source.reject("has a transformation of {} numbers for {} axes", second.size(), count);
    Affine rows = scaling(std::vector(count, 0.0));
    for (std::size_t row = 0; row < count; ++row) {
        for (std::size_t column = 0; column <= count; ++column) {
            for (std::size_t i = 0; i < count; ++i) rows[row][column] += second[row][i] * first[i][column];
        }
        rows[row].back() += second[row].back();
    }
    return rows;
}

Affine parseTransformation(const Source& source, const Json& transformation) {
    return TransformationParser(source).parse(transformation);
}

}  // namespace voxcast::zarr
