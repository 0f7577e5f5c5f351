#include "postgres.h"

#include "core/project/neighbors.h"
#include "model/checks.h"

#define LARGEST_PENALTY 1000

void codec_text_rules(Codec *codec, TextRules *text)
{
    codec_int32(codec, &text->reader);
    codec_int64(codec, &text->ngrams);
    codec_string(codec, &text->language);
    codec_string_list(codec, &text->stop_words);
    codec_string_list(codec, &text->keep_words);
    codec_flag(codec, &text->keep_stop_words);
    codec_flag(codec, &text->keep_addresses);
    codec_flag(codec, &text->pieces);
    codec_int32(codec, &text->n_dictionaries);
    codec_require_room(codec, text->n_dictionaries, sizeof(int32));
    if (codec->mode == CODEC_READ)
        text->dictionaries = ALLOCATE(codec->runtime, DictionaryDefinition, text->n_dictionaries);
    for (int32 i = 0; i < text->n_dictionaries; i++) {
        codec_choice(codec, &text->dictionaries[i].word_type, N_WORD_TYPES);
        codec_string(codec, &text->dictionaries[i].name);
        codec_string(codec, &text->dictionaries[i].template_name);
        codec_string(codec, &text->dictionaries[i].options);
        codec->runtime->poll(codec->runtime);
    }
    if (text->reader < 3) {
        text->stemmers = 14;
        return;
    }
    codec_choice(codec, &text->boilerplate, N_BOILERPLATES);
    codec_int32(codec, &text->stemmers);
    codec_string_list(codec, &text->other_languages);
    codec_string_list(codec, &text->seed_phrases);
    codec_flag(codec, &text->marks_negations);
    codec_numbers(codec, &text->overlap, 1, 0, 1);
    codec_int32(codec, &text->dropped.count);
    codec_int64s(codec, &text->dropped.items, text->dropped.count);
    codec_int32(codec, &text->kept.count);
    codec_int64s(codec, &text->kept.items, text->kept.count);
}

TextRules text_rules_copy(Runtime *runtime, TextRules text)
{
    Codec codec = {.mode = CODEC_MEASURE, .runtime = runtime};
    TextRules copy = {0};

    codec_text_rules(&codec, &text);
    codec = (Codec){NULL, CODEC_WRITE,   runtime, ALLOCATE(runtime, uint8, codec.position),
                    0,    codec.position};
    codec_text_rules(&codec, &text);
    codec.mode = CODEC_READ;
    codec.position = 0;
    codec_text_rules(&codec, &copy);

    copy.respelled = text.respelled;
    copy.old_stems = text.old_stems;
    return copy;
}

void codec_rules(Codec *codec, Rules *rules)
{
    Objective *objective = &rules->objective;

    codec_choice(codec, &rules->negatives, N_NEGATIVES);
    codec_choice(codec, &rules->missing, N_MISSING);
    codec_choice(codec, &rules->input.items->weighting, N_WEIGHTINGS);
    codec_text_rules(codec, &rules->text);
    codec_optional_string(codec, &rules->shard);
    codec_optional_string(codec, &rules->sample_weight);
    codec_flag(codec, &objective->signed_scores);
    codec_choice(codec, &objective->loss, N_LOSSES);
    codec_double(codec, &objective->l1_basis);
    codec_double(codec, &objective->l1_scores);
    codec_double(codec, &objective->l2_scores);
    codec_int64(codec, &rules->neighbors);
    codec_choice(codec, &rules->metric, N_METRICS);
}

void check_rules(const Codec *codec, const Rules *rules)
{
    const Objective *objective = &rules->objective;
    const TextRules *text = &rules->text;
    bool has_gaps = rules->missing != MISSING_ERROR;
    bool is_plain = !has_gaps && !is_penalized(objective);

    require_intact(codec, text->reader >= 1 && text->reader <= NEWEST_TEXT_READER,
                   "Its text reader is unknown, or belongs to a later release of nnmf.");
    require_intact(
        codec,
        text->ngrams >= 1 && text->ngrams <= 2 && rules->neighbors >= 0 &&
            rules->neighbors <= PG_INT32_MAX &&
            (!has_gaps || (!has_text(&rules->input) && !is_weighted(&rules->input))) &&
            (has_text(&rules->input) || (text->ngrams == 1 && !text->pieces)) &&
            (!is_mixed(&rules->input) || has_idf(&rules->input)) &&
            (is_plain || !objective->signed_scores) &&
            (objective->loss != LOSS_KL || (is_plain && rules->negatives != NEGATIVES_ALLOW)),
        "Its settings contradict each other.");
    check_range(codec, (double[]){objective->l1_basis, objective->l1_scores, objective->l2_scores},
                3, 0, LARGEST_PENALTY);
    check_strings(codec, (const char *[]){text->language, rules->shard, rules->sample_weight}, 3);
    check_strings(codec, text->stop_words.items, text->stop_words.count);
    check_strings(codec, text->other_languages.items, text->other_languages.count);
    check_strings(codec, text->seed_phrases.items, text->seed_phrases.count);
    check_strings(codec, text->keep_words.items, text->keep_words.count);
    for (int32 i = 0; i < text->n_dictionaries; i++) {
        const DictionaryDefinition *each = &text->dictionaries[i];

        check_strings(codec, (const char *[]){each->name, each->template_name, each->options}, 3);
    }
}
