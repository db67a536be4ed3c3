// Small readers and writers of text.
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "api/auth/secrets.h"
#include "api/errors/client_json.h"
#include "cli/option_values.h"
#include "net/url.h"
#include "render/base/error.h"
#include "render/base/log.h"

namespace voxcast {
namespace {

TEST(Text, Base64UrlMatchesRfc4648) {
    EXPECT_EQ(base64Url(""), "");
    EXPECT_EQ(base64Url("f"), "Zg");
    EXPECT_EQ(base64Url("fooba"), "Zm9vYmE");
    EXPECT_EQ(base64Url("foobar"), "Zm9vYmFy");
    EXPECT_EQ(base64Url("\xfb\xff"), "-_8");
}

TEST(Text, OnlyJsonThatIsTooDeepCountsAgainstThatLimit) {
    ErrorReporter errors;
    EXPECT_THROW(parseClientJson("[", "the message", errors), Error);
    EXPECT_EQ(errors.counters().refusals.counts().at("jsonDepth"), 0);
    EXPECT_THROW(parseClientJson(std::string(kMaxJsonDepth + 1, '['), "the message", errors), Error);
    EXPECT_EQ(errors.counters().refusals.counts().at("jsonDepth"), 1);
}

TEST(Text, QueriesAreDecoded) {
    net::Request request;
    request.setTarget("/a%20b+c?volume=x%2Fy+%C3%A9%2b&flag&odd=%zz%4");
    EXPECT_EQ(request.path, "/a b+c");
    EXPECT_EQ(request.parameter("volume"), "x/y \xc3\xa9+");
    EXPECT_EQ(request.parameter("flag"), "");
    EXPECT_EQ(request.parameter("odd"), "%zz%4");
    EXPECT_EQ(request.parameter("absent"), std::nullopt);
    EXPECT_EQ(net::percentEncode("a/b &\xc3\xa9~"), "a%2Fb%20%26%C3%A9~");
}

TEST(Text, PercentCodingGoesByLengthAndNotByNullCharacters) {
    const std::string withNull("a\0b", 3);
    EXPECT_EQ(net::percentEncode(withNull), "a%00b");
    EXPECT_EQ(net::percentDecode("a%00b"), withNull);
    const std::string_view text = "%41%42";
    EXPECT_EQ(net::percentEncode(text.substr(0, 0)), "");
    EXPECT_EQ(net::percentDecode(text.substr(0, 0)), "");
    EXPECT_EQ(net::percentDecode(text.substr(0, 5)), "A%4");
}

TEST(Text, UrlsAreTakenApart) {
    const net::Url url = net::parseUrl("http://[::1]:81/user/x?volume=a#token=s%2B");
    EXPECT_EQ(url.host, "[::1]");
    EXPECT_EQ(url.port, "81");
    EXPECT_EQ(url.path, "/user/x/");
    EXPECT_EQ(url.token, "s+");
    EXPECT_EQ(net::parseUrl("http://localhost/index.html?token=t").token, "t");
    EXPECT_EQ(net::parseUrl("ws://localhost/ws").path, "/");
    EXPECT_EQ(net::parseUrl("http://localhost").port, "80");
    EXPECT_EQ(net::parseUrl("http://[fe80::1%eth0]:81").host, "[fe80::1%eth0]");
    EXPECT_THROW(net::parseUrl("localhost:8080"), std::runtime_error);
    EXPECT_THROW(net::parseUrl("http://localhost:port"), std::runtime_error);
}

TEST(Text, MemorySizesAreReadAsPeopleTypeThem) {
    EXPECT_EQ(parseMemory("512M"), 512U << 20U);
    EXPECT_EQ(parseMemory("1.5 GiB"), 3U << 29U);
    EXPECT_EQ(parseMemory("8gb"), std::size_t{8} << 30U);
    EXPECT_EQ(parseMemory("4096"), 4096U);
    for (const char* bad : {"", "G", "-1G", "0", "8X", "8GG", "nan", "1e30T"})
        EXPECT_THROW(parseMemory(bad), Error) << bad;
}

TEST(Text, RawSizesNeedThreeWholeSides) {
    EXPECT_EQ(parseRawSize("256X128x 3"), (Index3{256, 128, 3}));
    for (const char* bad : {"", "2x2", "2x2x0", "2x2x2x2", "2x2x-2", "2x2x2.5"})
        EXPECT_THROW(parseRawSize(bad), Error) << bad;
}

TEST(Text, LogLinesAreUtf8WithoutControlCharacters) {
    EXPECT_EQ(log::oneLine("\xff\xe2\x80 \xc2\x9b\xe2\x80\x9c\xed\xa0\x80\xe2"),
              "\\xff\\xe2\\x80 \\xc2\\x9b\xe2\x80\x9c\\xed\\xa0\\x80\\xe2");
    EXPECT_EQ(log::oneLine("a\nb\x1b[2J\xc3\xa9"), "a\\x0ab\\x1b[2J\xc3\xa9");
}

}  // namespace
}  // namespace voxcast
