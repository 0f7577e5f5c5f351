#include "postgres.h"

#include "model/format_2.h"

void format_2_write(Codec *codec, Model *model)
{
    const Section *present[N_SECTIONS];
    int32 count = 0;

    for (const Section *section = sections; section < sections + N_SECTIONS; section++)
        if (!section->is_in || section->is_in(model))
            present[count++] = section;
    codec_int32(codec, &count);

    Codec table = *codec;

    codec->position += count * (int64)(TAG_BYTES + sizeof(int32));
    for (int32 i = 0; i < count; i++) {
        int64 start = codec->position;

        present[i]->codec(codec, model);
        codec_bytes(&table, &(const uint8 *){(const uint8 *)present[i]->tag}, TAG_BYTES);
        codec_int32(&table, &(int32){(int32)(codec->position - start)});
    }
}

/* Tags must come in the order of the known sections, so that a model has only one encoding. */
static int find_section(const Codec *codec, const uint8 *tag, int first)
{
    int id = first;

    while (id < N_SECTIONS && memcmp(tag, sections[id].tag, TAG_BYTES) != 0)
        id++;
    require_intact(codec, id < N_SECTIONS,
                   "A section is out of place, or belongs to a later release of nnmf.");
    return id;
}

void format_2_read_table(Codec *codec, int64 size, Extent extents[N_SECTIONS])
{
    int32 count = 0;

    codec_int32(codec, &count);

    int64 offset = codec->position + count * (int64)(TAG_BYTES + sizeof(int32));

    for (int i = 0, id = 0; i < count; i++, id++) {
        const uint8 *tag = NULL;
        int32 length = 0;

        require_intact(codec, i < N_SECTIONS, "It has the sections of a later release of nnmf.");
        codec_bytes(codec, &tag, TAG_BYTES);
        codec_int32(codec, &length);
        require_intact(codec, length >= 0 && length <= size - offset, "It ends too early.");
        id = find_section(codec, tag, id);
        extents[id] = (Extent){(int32)offset, length};
        offset += length;
    }
    require_intact(codec, offset == size, "It has bytes after its end.");
    require_intact(
        codec,
        (extents[SECTION_NAMES].offset == 0 || extents[SECTION_COMPONENTS].offset == 0) &&
            (extents[SECTION_WAITING_NAMES].offset == 0 || extents[SECTION_WAITING].offset == 0),
        "It has a section in two forms.");
    for (int id = 0; id < N_SECTIONS; id++)
        require_intact(codec,
                       extents[id].offset > 0 || sections[id].is_in ||
                           (id == SECTION_COMPONENTS && extents[SECTION_NAMES].offset > 0),
                       "A section is missing.");
}
