#include "postgres.h"

#include "model/blocks.h"
#include "model/checks.h"

const InputBlock *find_block(const InputBlocks *input, Kind kind)
{
    for (int32 b = 0; b < input->count; b++)
        if (input->items[b].kind == (int32)kind)
            return &input->items[b];
    return NULL;
}

bool is_weighted(const InputBlocks *input)
{
    return input->items->weighting != WEIGHTING_NONE;
}

bool inputs_are_alike(const InputBlocks *a, const InputBlocks *b)
{
    return a->items->kind == b->items->kind;
}

const char *input_kind_name(const InputBlocks *input)
{
    static const char *const names[N_FIRST_KINDS] = {"dense", "sparse", "document"};

    return is_mixed(input) ? "mixed" : names[input->items->kind];
}

InputBlocks lone_block(Runtime *runtime, InputBlock block)
{
    InputBlocks input = {1, ALLOCATE(runtime, InputBlock, 1)};

    *input.items = block;
    return input;
}

InputBlocks copy_blocks(Runtime *runtime, const InputBlocks *input)
{
    return (InputBlocks){input->count, memcpy(ALLOCATE(runtime, InputBlock, input->count),
                                              input->items, sizeof(InputBlock) * input->count)};
}

int32 tail_width(const InputBlocks *input, Kind kind)
{
    int32 width = 0;

    for (int32 b = 1; b < input->count; b++)
        width += kind == N_KINDS || input->items[b].kind == (int32)kind ? input->items[b].width : 0;
    return width;
}

int block_of_value(const InputBlocks *input, const char *feature)
{
    for (int32 b = is_mixed(input) && strchr(feature, '=') ? 1 : input->count; b < input->count;
         b++) {
        const char *column = *input->items[b].columns.items;

        if (strncmp(feature, column, strlen(column)) == 0 && feature[strlen(column)] == '=')
            return b;
    }
    return 0;
}

static void codec_column_block(Codec *codec, InputBlock *block, const InputBlock *before)
{
    codec_choice(codec, &block->kind, N_KINDS);
    codec_string_list(codec, &block->columns);
    codec_numbers(codec, &block->weight, 1, 0, LARGEST_IDF);
    codec_choice(codec, &block->width, LONGEST_EMBEDDING + 1);
    codec_doubles(codec, &block->constants, block->width);
    double largest = block->kind == KIND_NUMBER ? MAX_MAGNITUDE : 2;

    check_range(codec, block->constants, block->width, -largest, largest);
    require_suited(codec,
                   block->columns.count == 1 && block->kind >= Max(N_FIRST_KINDS, before->kind) &&
                       before->kind != KIND_EMBEDDING &&
                       (block->kind == KIND_EMBEDDING ||
                        (block->width > 0) == (block->kind == KIND_NUMBER && block->weight > 0)));
}

void codec_further_blocks(Codec *codec, InputBlocks *input, int32 n_features)
{
    InputBlocks all = *input;

    codec_choice(codec, &all.count, MOST_BLOCKS + 1);
    require_suited(codec, all.count > 1 && input->items->kind == KIND_DOCUMENT);
    if (codec->mode == CODEC_READ) {
        all.items = ALLOCATE(codec->runtime, InputBlock, all.count);
        *all.items = *input->items;
    }
    codec_string_list(codec, &all.items->columns);
    for (int32 b = 1; b < all.count; b++)
        codec_column_block(codec, &all.items[b], &all.items[b - 1]);
    for (int32 b = 0; codec->mode == CODEC_READ && b < all.count; b++)
        check_strings(codec, all.items[b].columns.items, all.items[b].columns.count);
    require_suited(codec, tail_width(&all, N_KINDS) <= n_features);
    *input = all;
}
