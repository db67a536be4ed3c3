#pragma once

#include <string>
#include <vector>

#include "formats/dicom/file.h"

namespace voxcast::dicom {

/// The slices that make one volume: a series, or its part of one size, orientation and contrast.
struct Stack {
    std::string key;
    std::string title;
    /// There can be no slices only if there are damaged files.
    std::vector<Slice> slices;
    /// Every file that belongs to the stack, once each, including damaged files, duplicates and those left
    /// out.
    std::vector<const File*> files;
    std::vector<const File*> damaged;
    /// Damaged files that may belong to this stack or to another.
    std::vector<const File*> suspects;
    std::vector<std::string> warnings;
    bool localizer = false;
    /// Whether all the slices come from one file.
    bool oneFile = false;
};

/// Sorts the images among `files` into volumes, by series number.
std::vector<Stack> findStacks(const std::vector<File>& files);

/// Groups slices by how far their positions lie along `normal`, the nearest first. Each must have a position.
std::vector<std::vector<Slice>> groupByPosition(std::vector<Slice> slices, const glm::dvec3& normal);

}  // namespace voxcast::dicom
