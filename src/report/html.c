#include "postgres.h"

#include "common/base64.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "report/html.h"
#include "util/utf8.h"

#define LONGEST_TEXT 300
#define REPLACEMENT_CHARACTER 0xFFFD

/* Writes markup and all that is not ASCII as references, and replaces control characters. */
static void write_characters(const HtmlPage *page, const char *utf8, bool is_name)
{
    const unsigned char *next = (const unsigned char *)utf8;

    const unsigned char *end =
        next + strnlen(utf8, (size_t)MAX_MULTIBYTE_CHAR_LEN * (LONGEST_TEXT + 1));

    /* A document in an SQL_ASCII database may hold any bytes. */
    for (int count = 0, length; *next && count < LONGEST_TEXT; count++, next += Max(1, length)) {
        length = pg_encoding_verifymbchar(PG_UTF8, (const char *)next, (int)(end - next));

        pg_wchar code = length > 0 ? utf8_to_unicode(next) : REPLACEMENT_CHARACTER;

        if (code < ' ' || (code > '~' && code < 0xA0))
            code = code == '\t' || code == '\n' || code == '\r' ? ' ' : REPLACEMENT_CHARACTER;
        if (code > '~' || strchr("<>&\"'", (int)code))
            WRITE(page, "&#%u;", code);
        else
            appendStringInfoChar(page->html, (char)code);
        if (is_name && code == '_')
            WRITE(page, "<wbr>");
    }
    if (*next)
        WRITE(page, "&hellip;");
    CHECK_FOR_INTERRUPTS();
}

void write_text(const HtmlPage *page, const char *utf8)
{
    write_characters(page, utf8, false);
}

void write_name(const HtmlPage *page, const char *utf8)
{
    WRITE(page, "<bdi title=\"");
    write_text(page, utf8);
    WRITE(page, "\">");
    write_characters(page, utf8, true);
    WRITE(page, "</bdi>");
}

const char *spell_count(int64 count)
{
    return count < 1000 ? psprintf("%d", (int)count)
                        : psprintf("%s,%03d", spell_count(count / 1000), (int)(count % 1000));
}

void begin_page(const HtmlPage *page, const char *title)
{
    WRITE(page,
          "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n<title>");
    write_text(page, title);
    WRITE(page, "</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>", report_style);
    write_name(page, title);
    WRITE(page, "</h1>\n");
}

char *end_page(const HtmlPage *page)
{
    WRITE(page, "</body>\n</html>");
    return page->html->data;
}

void write_fact(const HtmlPage *page, const char *name, const char *value)
{
    WRITE(page, "<div><dt>");
    write_text(page, name);
    WRITE(page, "</dt><dd>");
    write_text(page, value);
    WRITE(page, "</dd></div>\n");
}

static void add_little_endian(StringInfo file, uint32 value)
{
    for (int shift = 0; shift < 32; shift += 8)
        appendStringInfoChar(file, (char)(value >> shift));
}

/* The format is BMP, since every browser shows it and it needs no compression library. */
void write_bitmap(const HtmlPage *page, const uint8 *levels, int height, int width)
{
    enum { FILE_HEADER = 14, INFO_HEADER = 40, GREYS = 256, ONE_PLANE_OF_BYTES = 8 << 16 | 1 };
    int padding = -width & 3, offset = FILE_HEADER + INFO_HEADER + 4 * GREYS;
    int size = offset + height * (width + padding);
    const uint32 header[] = {size, 0, offset, INFO_HEADER, width, height, ONE_PLANE_OF_BYTES,
                             0,    0, 0,      0,           GREYS, 0};
    StringInfoData file;

    initStringInfo(&file);
    appendStringInfoString(&file, "BM");
    for (size_t i = 0; i < lengthof(header); i++)
        add_little_endian(&file, header[i]);
    for (uint32 grey = 0; grey < GREYS; grey++)
        add_little_endian(&file, grey * 0x010101);
    for (int64 row = height - 1; row >= 0; row--) {
        appendBinaryStringInfo(&file, (const char *)levels + row * width, width);
        appendStringInfoSpaces(&file, padding);
    }

    int room = pg_b64_enc_len(size);

    WRITE(page, "data:image/bmp;base64,");
    enlargeStringInfo(page->html, room);
    page->html->len +=
        pg_b64_encode((void *)file.data, size, page->html->data + page->html->len, room);
    page->html->data[page->html->len] = '\0';
    pfree(file.data);
}

void write_examples(const HtmlPage *page, const Member *members, int32 count)
{
    for (const Member *each = members; each < members + count; each++) {
        int32 length = each->text ? (int32)strlen(each->text) : 0;

        WRITE(page, "<blockquote dir=\"auto\">%s", each->text ? "" : "id ");
        write_text(page, each->text ? text_to_utf8(each->text, &length) : each->id);
        WRITE(page, "</blockquote>");
    }
}

void write_part(const HtmlPage *page, int64 count, int64 whole, double full)
{
    double part = (double)count / (double)Max(1, whole);

    if (whole > 0)
        WRITE(page, "<td class=\"part\" style=\"--part:%.1f%%\">%.1f%%</td>",
              part > 0 ? 100 * part / full : 0, 100 * part);
    else
        WRITE(page, "<td>&ndash;</td>");
}
