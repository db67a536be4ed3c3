#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace voxcast::dicom {

struct DictionaryEntry {
    std::uint32_t tag;
    const char* representation;
    const char* keyword;
};

/// These are all the attributes that are read. DCMTK is given them in place of its dicom.dic, which may be
/// missing.
inline constexpr auto kDictionary = std::to_array<DictionaryEntry>({
    {0x00080005, "CS", "SpecificCharacterSet"},
    {0x00080008, "CS", "ImageType"},
    {0x00080016, "UI", "SOPClassUID"},
    {0x00080018, "UI", "SOPInstanceUID"},
    {0x00080022, "DA", "AcquisitionDate"},
    {0x00080032, "TM", "AcquisitionTime"},
    {0x00080060, "CS", "Modality"},
    {0x0008103E, "LO", "SeriesDescription"},
    {0x00089007, "CS", "FrameType"},
    {0x00089208, "CS", "ComplexImageComponent"},
    {0x00100010, "PN", "PatientName"},
    {0x00100020, "LO", "PatientID"},
    {0x00101000, "LO", "OtherPatientIDs"},
    {0x00101001, "PN", "OtherPatientNames"},
    {0x00180050, "DS", "SliceThickness"},
    {0x00180081, "DS", "EchoTime"},
    {0x00180086, "IS", "EchoNumbers"},
    {0x00180088, "DS", "SpacingBetweenSlices"},
    {0x00181030, "LO", "ProtocolName"},
    {0x00181060, "DS", "TriggerTime"},
    {0x00181164, "DS", "ImagerPixelSpacing"},
    {0x00182010, "DS", "NominalScannedPixelSpacing"},
    {0x00189082, "FD", "EffectiveEchoTime"},
    {0x00189114, "SQ", "MREchoSequence"},
    {0x00189118, "SQ", "CardiacSynchronizationSequence"},
    {0x00189226, "SQ", "MRImageFrameTypeSequence"},
    {0x0019100A, "UN", "SiemensImagesInMosaic"},
    {0x0020000D, "UI", "StudyInstanceUID"},
    {0x0020000E, "UI", "SeriesInstanceUID"},
    {0x00200011, "IS", "SeriesNumber"},
    {0x00200012, "IS", "AcquisitionNumber"},
    {0x00200013, "IS", "InstanceNumber"},
    {0x00200032, "DS", "ImagePositionPatient"},
    {0x00200037, "DS", "ImageOrientationPatient"},
    {0x00200100, "IS", "TemporalPositionIdentifier"},
    {0x00201041, "DS", "SliceLocation"},
    {0x00209111, "SQ", "FrameContentSequence"},
    {0x00209113, "SQ", "PlanePositionSequence"},
    {0x00209116, "SQ", "PlaneOrientationSequence"},
    {0x00209128, "UL", "TemporalPositionIndex"},
    {0x00209153, "FD", "NominalCardiacTriggerDelayTime"},
    {0x00209157, "UL", "DimensionIndexValues"},
    {0x00209161, "UI", "ConcatenationUID"},
    {0x00209163, "US", "InConcatenationTotalNumber"},
    {0x00209228, "UL", "ConcatenationFrameOffsetNumber"},
    {0x00280002, "US", "SamplesPerPixel"},
    {0x00280004, "CS", "PhotometricInterpretation"},
    {0x00280006, "US", "PlanarConfiguration"},
    {0x00280008, "IS", "NumberOfFrames"},
    {0x00280010, "US", "Rows"},
    {0x00280011, "US", "Columns"},
    {0x00280030, "DS", "PixelSpacing"},
    {0x00280100, "US", "BitsAllocated"},
    {0x00280101, "US", "BitsStored"},
    {0x00280102, "US", "HighBit"},
    {0x00280103, "US", "PixelRepresentation"},
    {0x00281052, "DS", "RescaleIntercept"},
    {0x00281053, "DS", "RescaleSlope"},
    {0x00281101, "US", "RedPaletteColorLookupTableDescriptor"},
    {0x00281201, "OW", "RedPaletteColorLookupTableData"},
    {0x00281202, "OW", "GreenPaletteColorLookupTableData"},
    {0x00281203, "OW", "BluePaletteColorLookupTableData"},
    {0x00283000, "SQ", "ModalityLUTSequence"},
    {0x00289110, "SQ", "PixelMeasuresSequence"},
    {0x00289145, "SQ", "PixelValueTransformationSequence"},
    {0x00291010, "UN", "SiemensImageHeader"},
    {0x00291110, "UN", "SiemensMovedImageHeader"},
    {0x0043102F, "UN", "GeImageComponent"},
    {0x00540022, "SQ", "DetectorInformationSequence"},
    {0x00540070, "US", "TimeSlotVector"},
    {0x00540080, "US", "SliceVector"},
    {0x00620001, "CS", "SegmentationType"},
    {0x00620002, "SQ", "SegmentSequence"},
    {0x00620004, "US", "SegmentNumber"},
    {0x00620005, "LO", "SegmentLabel"},
    {0x0062000A, "SQ", "SegmentIdentificationSequence"},
    {0x0062000B, "US", "ReferencedSegmentNumber"},
    {0x0062000D, "US", "RecommendedDisplayCIELabValue"},
    {0x0062000E, "US", "MaximumFractionalValue"},
    {0x00620013, "CS", "SegmentsOverlap"},
    {0x30020011, "DS", "ImagePlanePixelSpacing"},
    {0x3004000C, "DS", "GridFrameOffsetVector"},
    {0x3004000E, "DS", "DoseGridScaling"},
    {0x52009229, "SQ", "SharedFunctionalGroupsSequence"},
    {0x52009230, "SQ", "PerFrameFunctionalGroupsSequence"},
});

/// An attribute, named by its keyword. A keyword that the dictionary lacks does not compile.
struct Tag {
    consteval Tag(const char* keyword) {
        const auto* entry =
            std::ranges::find(kDictionary, std::string_view(keyword), &DictionaryEntry::keyword);
        if (entry == kDictionary.end()) throw std::invalid_argument(keyword);
        number = entry->tag;
    }

    std::uint32_t number = 0;
};

}  // namespace voxcast::dicom
