/*
 * Any change to a list, even an added word, changes the features and pairs that stored models find
 * in a text. So a released list stays as it is, and new words go in a new list with a new version.
 */
#include "postgres.h"

#include <unicode/uscript.h>

#include "input/text/characters.h"
#include "input/text/fillers.h"

static const char english[] =
    /* What contractions, abbreviations and lists leave behind. */
    "b d e f g h j k l m n o p q u v w y z ll re ve ain aren couldn didn doesn hadn hasn haven "
    "isn mustn shan shouldn wasn weren won wouldn etc eg ie "
    /* Function words. */
    "would could might may must shall cannot also although though however therefore thus else "
    "either neither whether since unless upon within without among around across along toward "
    "towards via per yet us one ones two another others every many much less least several "
    "anyone anybody anything anyway anywhere someone somebody something sometimes somewhere "
    "somehow everyone everybody everything everywhere nobody nothing none whatever whose "
    /* Adverbs of degree and time. */
    "actually almost already always even ever never maybe perhaps often probably quite rather "
    "really still well enough pretty simply usually instead "
    /* Verbs and nouns that stand in for any other. */
    "get gets got getting gotten go goes going went gone make makes made making take takes took "
    "taken come comes came give gives gave given let put say says said saying see seen seem seems "
    "seemed know knows knew think thinks thinking thought want wants wanted like tell told "
    "need needs needed try tries tried trying look looks looking find help "
    "use uses used using thing things way ways lot lots people good sure "
    /* Courtesies. */
    "please thanks thank hi hello dear regards yes ok okay oh writes wrote";

static const char german[] =
    "dass sei seien seid wäre wären wurde wurden worden habt hätte hätten gibt gab geht können "
    "konnte konnten könnten müssen müsse müsste mussten sollen solle sollten werde wolle darf "
    "ab beim seit laut per pro trotz wegen außer innerhalb gegenüber neben mehr viele vielen "
    "wenig weniger schon bereits immer eher etwa rund fast ganz gar ja nein eben kaum erst "
    "allerdings jedoch zudem außerdem sowie daher deshalb dabei dafür dagegen daran darauf darin "
    "darum darüber davon deren denen wer wen wem wann warum unsere unserem unseren unserer unseres "
    "zwei drei sagt sagte sagen";

/* These four include what elision leaves behind, and the forms that people type without accents. */
static const char french[] =
    "jusqu jusque lorsqu lorsque puisqu puisque quoiqu quoique quelqu presqu aujourd hui a les "
    "cet cette ça ca cela ceci celui celle ceux celles ils elles leurs dont où quoi quel quelle "
    "quels quelles lequel laquelle lesquels lesquelles quelque quelques chaque plusieurs tout "
    "tous toute toutes autre autres aucun aucune certains certaines mêmes meme rien donc ni si "
    "comme quand parce puis alors ainsi aussi cependant pourtant enfin ensuite sans sous chez "
    "vers entre depuis pendant avant après apres contre selon dès parmi malgré très tres trop "
    "plus moins peu assez beaucoup tant tellement bien vraiment plutôt presque encore déjà deja "
    "toujours jamais souvent ici là oui non comment pourquoi deux être etre etait ete avoir faire "
    "fait fais font faut va vais vont peut peux peuvent pu doit dit bonjour bonsoir merci "
    "cordialement svp";

static const char spanish[] =
    "ser sido siendo haber tener hacer hace hacen hecho hizo puede pueden puedo podría va van voy "
    "dijo dice u si mas aquel aquella aquellos aquellas aquello usted ustedes cuál cuáles cuales "
    "quién cómo cuándo dónde cuánto cuyo cuya cada toda todas mucha muchas poca pocos pocas mismo "
    "misma mismos mismas tal tan tanta unas algún algun alguna alguno alguien ningún ningun "
    "ninguna ninguno nadie cualquier varios varias dos tras hacia según segun mediante aunque "
    "pues sino mientras entonces luego además ademas tampoco tambien así asi aquí aqui ahí allí "
    "ahora después despues siempre nunca aún aun todavía todavia casi solo sólo bien bastante "
    "demasiado menos vez veces estan habia hola gracias favor saludos";

static const char portuguese[] =
    "é ser sido sendo estar ter tido têm haver havia fazer faz fez feito pode podem posso vai vou "
    "vão disse diz d pra pro tá ta uns umas dum duma nuns numas nele nela neste nesta nesse nessa "
    "nisso nisto deste desta desse dessa disso disto daquele daquela naquele naquela mim ti si "
    "todo toda todos todas tudo nada algo algum alguma alguns algumas alguém ninguém nenhum "
    "nenhuma cada outro outra outros outras mesma muita muitos muitas pouco tanto tão quais "
    "qualquer quanto onde porque porquê pois porém embora enquanto então assim sobre sob desde "
    "após contra durante antes ainda agora aqui ali lá aí sempre nunca apenas quase bem menos sim "
    "dois duas vez vezes nao sao ja so ate voce voces vc tambem entao estao olá ola obrigado "
    "obrigada favor";

static const char italian[] =
    "d m n s t v quest quell anch nient senz tant tutt cos com po essere stato stata stati state "
    "avere fare fa fatto può puo posso possono deve va detto me te sé ce ve esso essa essi glielo "
    "ciò quel quei quegli quali qual qualche qualcosa qualcuno ogni tutta tutte altro altra altri "
    "altre alcuni alcune nessun nessuno nessuna niente nulla stesso stessa molto molta molti "
    "molte poco tanto troppo meno due fra senza sopra sotto dopo prima durante verso presso fino "
    "oppure però pero quindi dunque mentre quando poi allora invece inoltre infatti comunque così "
    "cosi già gia ancora sempre mai ora qui qua lì là solo quasi proprio davvero bene cosa sì no "
    "né piu perche perchè ciao salve buongiorno grazie saluti";

static const char russian[] =
    "это этих этим этому эта эту эти свой своя свое своё свои своих который которая "
    "которое которые которых которой также очень просто можно нужно надо могу можешь "
    "можете будут буду хочу хотел хотела мои моя мое моё моей моих моем моём моего "
    "наш наша наше наши ваш ваша ваше ваши вами нам нами мной ещё её всё какие какое "
    "каких какую сколько почему пока либо лишь именно однако поэтому потому кстати "
    "вообще около среди кроме пожалуйста спасибо здравствуйте привет добрый";

/* PostgreSQL has no stop lists for these, so they also tell the languages apart. */
static const char arabic[] =
    "في من على إلى الى عن مع أن ان إن أو او و ما ماذا لا لم لن هل قد هو هي هم أنا انا "
    "أنت انت نحن هذا هذه ذلك تلك الذي التي الذين كان كانت يكون تكون كل بعض أي اي كيف "
    "متى أين اين لماذا هناك هنا ثم لكن حتى إذا اذا لو بعد قبل عند بين غير كما أيضا "
    "ايضا جدا لي له لها لك به بها فيه فيها منه منها عليه عليها يا ليس يمكن يمكنك أريد "
    "اريد فضلك شكرا";

static const char greek[] =
    "ο η το οι τα του της των τον την τη τους τις ένα ένας μια μία και κι ή να θα δεν "
    "μην μη με σε για από ως στο στη στην στον στα στις στους που πού πως πώς ότι αν "
    "αλλά είναι ήταν έχει έχω έχουν μου σου μας σας αυτό αυτή αυτός αυτά τι όταν πολύ "
    "πιο επίσης παρακαλώ";

static const char hindi[] = "का के की है हैं था थे थी में से को पर और या यह वह ये वे इस उस एक भी ही तो नहीं "
                            "कि जो ने हो कर करें करना किया लिए मैं मुझे मेरा मेरी मेरे हम आप क्या कैसे कब "
                            "क्यों बहुत कुछ रहा रही रहे गया गई कृपया";

static const char indonesian[] =
    "yang dan di ke dari ini itu untuk dengan tidak ada adalah akan pada juga saya "
    "kami kita anda dia mereka atau sudah telah belum bisa dapat dalam oleh sebagai "
    "karena jika kalau tetapi tapi apa apakah bagaimana sangat lebih masih saja nya "
    "tolong mohon";

static const char romanian[] =
    "și şi în de la cu pe din că să nu un o este sunt era fost care ce cum când unde "
    "pentru mai dar sau ca se îmi meu mea al ale lui unui unei acest această acesta "
    "am ai au are vă te eu el ea noi foarte după prin despre fără dacă";

static const char catalan[] =
    "el la els les un una uns unes de del dels al als i que què amb per però és són "
    "era ha han he hem no en es em hi ho li meu meva seu seva aquest aquesta això com "
    "quan on més molt també perquè sense fins ja si";

static const char lithuanian[] =
    "ir yra buvo bus kad bet ar su į iš apie prie nuo iki per po už dėl be tai tas ta "
    "šis ši jis ji jie aš tu mes jūs mano man kaip kas kur kada kodėl kuris kuri "
    "labai jau dar tik taip ne nėra arba nes jei";

static const char serbian[] =
    "и у је су да се на за са од до из не што шта који која које као али или ако сам "
    "си смо био била биће ће ћу ја ти ми ви он она овај ова ово то како када где "
    "зашто само још већ врло je su da se na za sa od iz što šta koji koja koje kao "
    "ali ili ako sam smo bio bila će ću ovaj ova ovo kako kada gde zašto samo još već "
    "nije";

static const char armenian[] =
    "և եւ ու է են էր էին եմ ես ենք որ որը այս այդ այն մի նա նրա ես մենք դուք իմ իր "
    "հետ համար մասին մեջ վրա բայց կամ եթե ինչ ինչպես երբ ոչ չի չէ շատ նաև";

static const char tamil[] = "ஒரு மற்றும் இந்த அந்த இது அது என்று என என் எனக்கு நான் நாம் நீங்கள் அவர் அவர்கள் "
                            "உள்ள உள்ளது இல்லை என்ன எப்படி ஏன் ஆனால் அல்லது போது மேலும் வேண்டும் மிகவும்";

static const char basque[] =
    "eta da dira zen ziren du dute dut ez bat hau hori hura ere baina edo bai nire "
    "zure bere gure ni zu gu zer nola non noiz oso dago daude izan egin behar baino "
    "beste";

static const char irish[] =
    "agus an na is tá bhí níl ní go ar ag le sa san ó don den leis mé tú sé sí siad "
    "mo seo sin ach nó mar cad conas atá bhfuil raibh chun faoi";

static const char yiddish[] =
    "און דער די דאס דאָס דעם איז זענען איך דו ער זי מיר זיי ניט נישט מיט פון פֿון אין "
    "צו אויף אז אַז וואס וואָס האט האָט אבער אָבער אויך";

static const char estonian[] =
    "ja on ei et see kui ka oli aga või ma sa ta me nad minu oma mis kes kuidas miks "
    "kus siis veel juba väga ning kuid seda selle pole olen";

static const struct {
    const char *dictionary, *words;
    int since; /* the reader's version */
} lists[] = {
    {"pg_catalog.english_stem", english, 1},       {"pg_catalog.german_stem", german, 1},
    {"pg_catalog.french_stem", french, 2},         {"pg_catalog.spanish_stem", spanish, 2},
    {"pg_catalog.portuguese_stem", portuguese, 2}, {"pg_catalog.italian_stem", italian, 2},
    {"pg_catalog.russian_stem", russian, 3},       {"pg_catalog.arabic_stem", arabic, 3},
    {"pg_catalog.greek_stem", greek, 3},           {"pg_catalog.hindi_stem", hindi, 3},
    {"pg_catalog.indonesian_stem", indonesian, 3}, {"pg_catalog.romanian_stem", romanian, 3},
    {"pg_catalog.catalan_stem", catalan, 3},       {"pg_catalog.lithuanian_stem", lithuanian, 3},
    {"pg_catalog.serbian_stem", serbian, 3},       {"pg_catalog.armenian_stem", armenian, 3},
    {"pg_catalog.tamil_stem", tamil, 3},           {"pg_catalog.basque_stem", basque, 3},
    {"pg_catalog.irish_stem", irish, 3},           {"pg_catalog.yiddish_stem", yiddish, 3},
    {"pg_catalog.estonian_stem", estonian, 3},

};

void add_fillers(Interner *fillers, const char *dictionary, int version)
{
    for (size_t i = 0; i < lengthof(lists); i++) {
        if (version < lists[i].since || strcmp(dictionary, lists[i].dictionary) != 0)
            continue;
        for (const char *next = lists[i].words; *next; next += strspn(next, " ")) {
            size_t length = strcspn(next, " ");

            (void)interner_add(fillers, next, (int32)length);
            next += length;
        }
    }
}

/* ICU joins these in many ways, and a word that has no other character is a function word. */
static const char chinese_characters[] =
    "的了着著过過得吗嗎呢吧啊呀啦哦嘛哈么麼是在有和与與及或而且但也都就还還又再才很最更挺真这這那些"
    "哪个個我你您他她它们們之其所被把给給让讓对對从從以于於为為不没沒一什怎样樣会會要可能";

/* Each word has a space on both sides. */
static const char chinese_and_japanese[] =
    " 地 太 到 去 来 來 说 說 上 下 中 里 裡 后 後 时 時 多 跟 向 比 等 只 已 却 卻 并 並 将 將 "
    "该 該 每 各 此 啥 谁 誰 点 點 次 用 做 想 因为 因為 如果 虽然 雖然 然后 然後 已经 已經 "
    "非常 比较 比較 特别 特別 觉得 覺得 感觉 感覺 应该 應該 自己 大家 时候 時候 一直 一下 一点 "
    "一點 一次 有点 有點 这里 這裡 那里 那裡 这种 這種 这次 這次 只是 只有 只能 其实 其實 由于 "
    "由於 因此 并且 並且 或者 关于 關於 通过 通過 现在 現在 知道 谢谢 謝謝 "
    /* Japanese particles, and the endings into which ICU cuts verbs and adjectives. */
    "です けれど けれども ながら ばかり くらい ぐらい として について により による によって "
    "において という といった でした でしょ でしょう ました ません ましょう だった だろう "
    "である であり なかっ なかった なくて なければ られる られた てくれ かった しまい しまう "
    "しまっ しない すると される された されて できる できない いない います あった あります "
    "なった なって くれる ください いただ いただき みたい ような ように らしい "
    /* Pronouns, conjunctions and adverbs. */
    "こちら こんな そんな ところ さらに そして しかし だから でしたが および または とても "
    "すごく ちょっと かなり あまり もっと やはり やっぱり ありがとう ござい 私 僕 何 事 方 様 "
    "的 的に 思 思い 思う 思っ 本当に 少し 非常に "
    /* Two hiragana. */
    "から まで より ので のに など ほど だけ しか こそ さえ でも では には とは にも とも への "
    "との での のは のが のを のも のか のだ のよ "
    "かな かも けど ても たら たり なら ます ませ まし でし でき ない なく なか たい たく たか "
    "だっ だろ する した して しま しな され すれ せず "
    "いる いた いて いま いな ある あり あっ なる なり なっ なん れる れた れて られ せる てい "
    "てる てく てみ ては くれ おり もら "
    "これ それ あれ どれ この その あの どの ここ そこ どこ こう そう ああ どう こと もの ため "
    "よう とき ほう わけ はず まま "
    "また まだ もう まず ただ あと いう いい よく すぐ ね よね です ";

#define CHARACTER_BYTES 3

static bool is_hiragana(const char *character)
{
    return strncmp(character, "ぁ", CHARACTER_BYTES) >= 0 &&
           strncmp(character, "ゟ", CHARACTER_BYTES) <= 0;
}

static bool is_listed(const char *list, Span word)
{
    char padded[MAX_WORD_BYTES + 3];

    snprintf(padded, sizeof(padded), " %.*s ", word.length, word.bytes);
    return strstr(list, padded);
}

bool is_function_word(Span word)
{
    UChar32 first;
    int32 next = 0;

    U8_NEXT((const uint8 *)word.bytes, next, word.length, first);
    if (!is_chinese_or_japanese(first) || word.length % CHARACTER_BYTES != 0)
        return false;

    Span but_last = {word.bytes, word.length - CHARACTER_BYTES};

    /* Hardly any word starts with one of these, or is one hiragana, or a listed word and a
     * particle. */
    if (is_hiragana(word.bytes) && is_hiragana(word.bytes + but_last.length) &&
        (but_last.length == 0 || first == u'っ' || first == u'ん' ||
         is_listed(chinese_and_japanese, but_last)))
        return true;
    for (next = 0; next < word.length && memmem(chinese_characters, strlen(chinese_characters),
                                                word.bytes + next, CHARACTER_BYTES);)
        next += CHARACTER_BYTES;
    return next == word.length || is_listed(chinese_and_japanese, word);
}

bool is_also_english(Span word)
{
    return is_listed(" ad ads ai alt ante bare ben bin cad col com comment con dan den die dies "
                     "dig din dir dog dont door dos due end era "
                     "eu fare fast favor font ham hat hem ill kim lo man med men met min mine mint "
                     "mit mod mon non op os par pas "
                     "plus pour pro quest sans sea seas sin sit solo son state sue tan till ton un "
                     "van var vet volt war ",
                     word);
}
