#include "render/figure/font.h"

#include <algorithm>
#include <cmath>
#include <span>

#include <freetype/freetype.h>
#include <freetype/ftoutln.h>
#include <hb.h>
#include <unicode/ubidi.h>
#include <unicode/unistr.h>
#include <unicode/uscript.h>
#include <glm/common.hpp>

#include "render/base/error.h"
#include "render/base/owned.h"
#include "render/figure/embedded_font.h"

namespace voxcast::font {
namespace {

void closeFreeType(FT_Library library) {
    FT_Done_FreeType(library);
}

void requireFreeType(FT_Error error) {
    if (error != 0) fail(ErrorKind::Internal, "FreeType failed to draw text, with error {}", error);
}

/// The font, opened for FreeType and for HarfBuzz. Neither hints it, so text has the same shape at any size.
struct OpenFont {
    Owned<FT_Library, closeFreeType> library;
    /// The library owns this.
    FT_Face face = nullptr;
    Owned<hb_font_t*, hb_font_destroy> shaper;

    OpenFont() {
        const std::string_view file = embeddedFont("DejaVuSans.ttf").value();
        requireFreeType(FT_Init_FreeType(library.out()));
        requireFreeType(FT_New_Memory_Face(library.get(), reinterpret_cast<const FT_Byte*>(file.data()),
                                           std::ssize(file), 0, &face));
        const Owned<hb_blob_t*, hb_blob_destroy> blob(
            hb_blob_create(file.data(), file.size(), HB_MEMORY_MODE_READONLY, nullptr, nullptr));
        const Owned<hb_face_t*, hb_face_destroy> tables(hb_face_create(blob.get(), 0));
        *shaper.out() = hb_font_create(tables.get());
    }

    [[nodiscard]] double unitsPerEm() const { return face->units_per_EM; }
};

/// FreeType loads each glyph into the face itself, so threads cannot share one.
const OpenFont& openFont() {
    thread_local const OpenFont font;
    return font;
}

/// Some UTF-16 units of a line, which have one direction.
struct TextRun {
    std::int32_t start = 0;
    std::int32_t length = 0;
};

/// Divides a run where its script changes, since each script has its own rules for shaping.
std::vector<TextRun> byScript(const icu::UnicodeString& text, const TextRun& run) {
    std::vector<TextRun> parts{{run.start, 0}};
    UScriptCode current = USCRIPT_COMMON;
    for (std::int32_t at = run.start; at < run.start + run.length;) {
        UErrorCode status = U_ZERO_ERROR;
        // Spaces, digits and accents have no script of their own, and go with their neighbours.
        if (const UScriptCode script = uscript_getScript(text.char32At(at), &status);
            script > USCRIPT_INHERITED) {
            if (current != USCRIPT_COMMON && script != current) parts.push_back({at, 0});
            current = script;
        }
        at = text.moveIndex32(at, 1);
        parts.back().length = at - parts.back().start;
    }
    return parts;
}

void appendGlyphs(const icu::UnicodeString& text, const TextRun& run, bool rightToLeft, ShapedLine& line) {
    const OpenFont& font = openFont();
    const Owned<hb_buffer_t*, hb_buffer_destroy> owner(hb_buffer_create());
    hb_buffer_t* buffer = owner.get();
    hb_buffer_add_utf16(buffer, reinterpret_cast<const std::uint16_t*>(text.getBuffer()), text.length(),
                        run.start, run.length);
    hb_buffer_set_direction(buffer, rightToLeft ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
    // Without a language, HarfBuzz would take that of the process's locale.
    hb_buffer_set_language(buffer, hb_language_from_string("und", -1));
    hb_buffer_guess_segment_properties(buffer);
    hb_shape(font.shaper.get(), buffer, nullptr, 0);

    unsigned count = 0;
    const hb_glyph_info_t* glyphs = hb_buffer_get_glyph_infos(buffer, &count);
    const hb_glyph_position_t* places = hb_buffer_get_glyph_positions(buffer, nullptr);
    for (unsigned i = 0; i < count; ++i) {
        const glm::dvec2 offset = glm::dvec2(places[i].x_offset, -places[i].y_offset) / font.unitsPerEm();
        line.glyphs.push_back({glyphs[i].codepoint, offset + glm::dvec2(line.width, 0)});
        line.width += places[i].x_advance / font.unitsPerEm();
    }
}

void passSpans(int y, int count, const FT_Span* spans, void* sink) {
    for (const FT_Span& span : std::span(spans, count))
        (*static_cast<SpanSink*>(sink))({span.x, y}, span.len, static_cast<float>(span.coverage) / 255);
}

}  // namespace

ShapedLine shape(std::string_view line) {
    if (line.empty()) return {};
    const icu::UnicodeString text = icu::UnicodeString::fromUTF8(line);
    const icu::LocalUBiDiPointer order(ubidi_open());
    UErrorCode status = U_ZERO_ERROR;
    ubidi_setPara(order.getAlias(), text.getBuffer(), text.length(), UBIDI_DEFAULT_LTR, nullptr, &status);
    const std::int32_t runs = ubidi_countRuns(order.getAlias(), &status);
    if (U_FAILURE(status)) fail(ErrorKind::Internal, "ICU failed to order text: {}", u_errorName(status));

    ShapedLine shaped;
    for (std::int32_t i = 0; i < runs; ++i) {
        TextRun run;
        const bool rightToLeft =
            ubidi_getVisualRun(order.getAlias(), i, &run.start, &run.length) == UBIDI_RTL;
        std::vector<TextRun> parts = byScript(text, run);
        if (rightToLeft) std::ranges::reverse(parts);
        for (const TextRun& part : parts) appendGlyphs(text, part, rightToLeft, shaped);
    }
    return shaped;
}

double advanceOf(char32_t character) {
    const OpenFont& font = openFont();
    hb_codepoint_t glyph = 0;
    hb_font_get_nominal_glyph(font.shaper.get(), character, &glyph);
    return hb_font_get_glyph_h_advance(font.shaper.get(), glyph) / font.unitsPerEm();
}

void rasterise(unsigned glyph, const glm::dvec2& origin, const glm::dvec2& size, const glm::ivec2& low,
               const glm::ivec2& high, SpanSink sink) {
    // FreeType's points are in 64ths of a pixel, and its matrices have 16 bits after the point.
    constexpr double kParts = 64;
    constexpr double kOne = 65536;
    // Its rasteriser has room for only about 600 pixels of edge in a row.
    constexpr FT_Pos kWidestPart = 512;
    const OpenFont& font = openFont();
    requireFreeType(FT_Load_Glyph(font.face, glyph, FT_LOAD_NO_SCALE));
    FT_Outline* outline = &font.face->glyph->outline;
    const glm::dvec2 scale = size * kParts * kOne / font.unitsPerEm();
    const FT_Matrix matrix{std::lround(scale.x), 0, 0, -std::lround(scale.y)};
    FT_Outline_Transform(outline, &matrix);
    FT_Outline_Translate(outline, std::lround(origin.x * kParts), std::lround(origin.y * kParts));

    FT_BBox box;
    FT_Outline_Get_CBox(outline, &box);
    const glm::ivec2 first = glm::max(low, glm::ivec2(glm::floor(glm::dvec2(box.xMin, box.yMin) / kParts)));
    const glm::ivec2 end = glm::min(high, glm::ivec2(glm::ceil(glm::dvec2(box.xMax, box.yMax) / kParts)));
    for (FT_Pos x = first.x; x < end.x && first.y < end.y; x += kWidestPart) {
        FT_Raster_Params parameters{
            .flags = FT_RASTER_FLAG_AA | FT_RASTER_FLAG_DIRECT | FT_RASTER_FLAG_CLIP,
            .gray_spans = passSpans,
            .user = &sink,
            .clip_box = {x, first.y, std::min<FT_Pos>(x + kWidestPart, end.x), end.y}};
        requireFreeType(FT_Outline_Render(font.library.get(), outline, &parameters));
    }
}

}  // namespace voxcast::font
