#include "postgres.h"

#include "model/blocks.h"

const InputBlock *find_block(const InputBlocks *input, Kind kind)
{
    for (int32 b = 0; b < input->count; b++)
        if (input->items[b].kind == (int32)kind)
            return &input->items[b];
    return NULL;
}

bool is_weighted(const InputBlocks *input)
{
    bool weighted = false;

    for (int32 b = 0; b < input->count; b++)
        weighted |= input->items[b].weighting != WEIGHTING_NONE;
    return weighted;
}

bool inputs_are_alike(const InputBlocks *a, const InputBlocks *b)
{
    bool alike = a->count == b->count;

    for (int32 i = 0; alike && i < a->count; i++)
        alike = a->items[i].kind == b->items[i].kind;
    return alike;
}

const char *input_kind_name(const InputBlocks *input)
{
    static const char *const names[N_KINDS] = {"dense", "sparse", "document"};

    return names[input->items->kind];
}

InputBlocks lone_block(Runtime *runtime, InputBlock block)
{
    InputBlocks input = {1, ALLOCATE(runtime, InputBlock, 1)};

    *input.items = block;
    return input;
}
