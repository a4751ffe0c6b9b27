#include "text/csv/guess.h"

#include "text/csv/clock.h"

#include <inttypes.h>

#define LEAST_PHONE_DIGITS 7

void guess_clear(Guess *guess)
{
    for (Reading *reading = guess->readings; reading < guess->readings + DECIMAL_MARKS; reading++) {
        spot_clear(&reading->proof);
        spot_clear(&reading->unsure);
        spot_clear(&reading->fractional);
        spot_clear(&reading->inexact);
        spot_clear(&reading->oversized);
    }
    spot_clear(&guess->word);
    spot_clear(&guess->boolean);
    spot_clear(&guess->triple);
}

static void note_numeral(Guess *guess, DecimalMark mark, const Numeral *numeral, const Spot *cell)
{
    Reading *reading = &guess->readings[mark];
    guess->padded |= numeral->padded;
    guess->negative |= numeral->value < 0;
    if (numeral->fractional && reading->fractional.line == 0)
        spot_keep(&reading->fractional, cell);
    if (!numeral->exact)
        spot_keep(&reading->inexact, cell);
    if (!numeral->fractional && !numeral->whole)
        spot_keep(&reading->oversized, cell);
}

static bool observe_number(Guess *guess, const Spot *cell, char delimiter)
{
    /* Once a mark is proven, the other is tried only where this one fails. */
    DecimalMark mark = guess->readings[DECIMAL_COMMA].proof.line > 0 ? DECIMAL_COMMA : DECIMAL_POINT;
    DecimalMark other_mark = mark == DECIMAL_POINT ? DECIMAL_COMMA : DECIMAL_POINT;
    Numeral numeral, other;
    bool fits = numeral_parse(cell->text, mark, &numeral);
    if (fits)
        note_numeral(guess, mark, &numeral, cell);
    if (fits && guess->readings[mark].proof.line > 0)
        return true;

    bool other_fits = numeral_parse(cell->text, other_mark, &other);
    if (other_fits)
        note_numeral(guess, other_mark, &other, cell);
    if (fits != other_fits)
        spot_keep(&guess->readings[fits ? mark : other_mark].proof, cell);
    if (fits && other_fits && numeral.fractional != other.fractional) {
        spot_keep(&guess->readings[numeral.fractional ? mark : other_mark].unsure, cell);
        guess->delimiter = delimiter;
    }
    return fits || other_fits;
}

static bool is_phone_number(Bytes text)
{
    size_t digits = 0;
    for (size_t i = 1; text.data[0] == '+' && i < text.size; i++) {
        if (g_ascii_isgraph(text.data[i]) && !g_ascii_isdigit(text.data[i]) && text.data[i] != '.')
            return false;
        digits += g_ascii_isdigit(text.data[i]);
    }
    return digits >= LEAST_PHONE_DIGITS;
}

static bool is_ip_address(Bytes text)
{
    char address[sizeof "255.255.255.255"] = "";
    if (text.size < strlen("1.100.100.100") || text.size >= sizeof address || text.data[text.size - 8] != '.')
        return false;
    return g_hostname_is_ip_address(memcpy(address, text.data, text.size));
}

/* Of a cell that reads as a number. */
static void observe_shape(Guess *guess, const Spot *cell)
{
    Bytes text = cell->text;
    bool phone = is_phone_number(text);
    guess->phoned |= phone;
    guess->codes += phone || is_ip_address(text);
    if (text.size == strlen("171 234 567") && text.data[3] == ' ' && text.data[7] == ' ') {
        guess->triples++;
        spot_keep(&guess->triple, cell);
    }
}

static bool is_blob(Bytes text)
{
    if (text.size < 2 || text.size % 2 != 0 || memcmp(text.data, "0x", 2) != 0)
        return false;
    for (size_t i = 2; i < text.size; i++)
        if (!g_ascii_isxdigit(text.data[i]))
            return false;
    return true;
}

static void observe_word(Guess *guess, const Spot *cell, bool as_exported)
{
    bool all_alike = guess->words++ == guess->dates + guess->times + guess->blobs;
    spot_keep(&guess->word, cell);
    if (!as_exported || !all_alike)
        return;
    CsvClock clock;
    Bytes text = cell->text;
    bool is_iso = text.size >= 10 && text.data[4] == '-' && text.data[7] == '-' && csv_clock_scan(text, NULL, &clock);
    guess->dates += is_iso && !clock.has_time_of_day;
    guess->times += is_iso && clock.has_offset;
    guess->blobs += is_blob(text);
}

void guess_observe(Guess *guess, const Spot *cell, bool marked, bool native, char delimiter)
{
    guess->marked += marked;
    if (cell->text.size == 0)
        return;
    if (cell->text.data[0] != 't' && cell->text.data[0] != 'f' && observe_number(guess, cell, delimiter)) {
        guess->numbers++;
        guess->bare += !marked;
        observe_shape(guess, cell);
    } else if (csv_is_word(cell->text, "false") || csv_is_word(cell->text, "true")) {
        guess->booleans++;
        guess->bare += !marked;
        spot_keep(&guess->boolean, cell);
    } else if (marked || !guess_is_null(cell->text)) {
        observe_word(guess, cell, native && !marked);
    }
}

/* No column of codes has a minus or a fraction. */
static bool could_be_codes(const Guess *guess)
{
    return !guess->negative && guess->readings[DECIMAL_POINT].fractional.line == 0 &&
           guess->readings[DECIMAL_COMMA].fractional.line == 0;
}

static bool is_mostly_words(const Guess *guess)
{
    uint64_t codes = could_be_codes(guess) ? guess->codes : 0;
    return guess->words + codes > guess->numbers - codes + guess->booleans || (guess->marked > 0 && guess->bare == 0);
}

void guess_share_marks(const Guess *guess, GHashTable *marks)
{
    for (DecimalMark mark = 0; mark < DECIMAL_MARKS && (guess->known || !is_mostly_words(guess)); mark++) {
        gpointer file = (gpointer)guess->readings[mark].proof.file;
        g_hash_table_insert(marks, file,
                            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(marks, file)) | 1U << mark));
    }
}

/* For a column whose own numbers prove no mark. The rest of its file may confirm that a mark is a decimal one, but
 * never turns it into one for thousands. */
static bool settle_unproven_mark(Guess *guess, GHashTable *marks, GError **error)
{
    const Spot *point = &guess->readings[DECIMAL_POINT].unsure, *comma = &guess->readings[DECIMAL_COMMA].unsure;
    const Spot *unsure = comma->line > 0 ? comma : point;
    guess->mark = comma->line > 0 ? DECIMAL_COMMA : DECIMAL_POINT;
    unsigned beside = GPOINTER_TO_UINT(g_hash_table_lookup(marks, unsure->file));
    /* Those who write decimal commas part their cells with something else, mostly a semicolon. */
    bool usual = guess->mark == DECIMAL_POINT && (guess->delimiter == ',' || (guess->delimiter != ';' && beside == 0));
    return unsure->line == 0 || usual || (beside == 1U << guess->mark && (point->line == 0 || comma->line == 0)) ||
           fail_at(unsure, error,
                   "is ambiguous: its mark may be a decimal one or may group thousands; give --decimal point or comma");
}

static bool settle_mark(Guess *guess, DecimalMark given, GHashTable *marks, GError **error)
{
    const Spot *point = &guess->readings[DECIMAL_POINT].proof, *comma = &guess->readings[DECIMAL_COMMA].proof;
    const Spot *against = given == DECIMAL_POINT ? comma : point;
    guess->mark = given;
    if (given != DECIMAL_UNSET)
        return against->line == 0 || fail_at(against, error, "is not a number with the mark that --decimal gives");
    if (point->line > 0 && comma->line > 0) {
        const Spot *later = point->line > comma->line ? point : comma, *earlier = later == point ? comma : point;
        return fail_at(later, error,
                       "has another decimal mark than '%s' in line %" PRIu64 "; --type keeps both as TEXT",
                       (const char *)earlier->text.data, earlier->line);
    }
    guess->mark = comma->line > 0 ? DECIMAL_COMMA : DECIMAL_POINT;
    return point->line > 0 || comma->line > 0 || settle_unproven_mark(guess, marks, error);
}

static bool settle_number_type(Guess *guess, GError **error)
{
    const Reading *reading = &guess->readings[guess->mark];
    const Spot *wide = reading->fractional.line > 0 ? &reading->fractional : &reading->oversized;
    if (guess->triples == guess->numbers && could_be_codes(guess))
        return fail_at(&guess->triple, error,
                       "is ambiguous: it may be a phone number or the like, or its blanks may group thousands; give "
                       "--type TEXT or INT64");
    bool coded = guess->padded || (guess->phoned && !guess->negative);
    guess->type = coded && reading->fractional.line == 0 ? guess->text_type : wide->line > 0 ? TYPE_DOUBLE : TYPE_INT64;
    if (guess->type != TYPE_DOUBLE || reading->inexact.line == 0)
        return true;
    if (wide->line == reading->inexact.line)
        return fail_at(&reading->inexact, error,
                       "has more digits than any type of number holds; give --type TEXT to keep them, or DOUBLE to "
                       "round them");
    return fail_at(&reading->inexact, error,
                   "has more digits than a DOUBLE holds, and '%s' in line %" PRIu64
                   " is no INT64; give --type TEXT to keep them, or DOUBLE to round them",
                   (const char *)wide->text.data, wide->line);
}

bool guess_settle(Guess *guess, DecimalMark given, GHashTable *marks, GError **error)
{
    if (guess->known)
        return !type_is_number(guess->type) || settle_mark(guess, given, marks, error);
    if (is_mostly_words(guess)) {
        uint64_t all = guess->marked > 0 ? UINT64_MAX : guess->words + guess->numbers + guess->booleans;
        guess->type = guess->dates == all   ? TYPE_DATE
                      : guess->times == all ? TYPE_TIMESTAMP
                      : guess->blobs == all ? TYPE_BLOB
                                            : guess->text_type;
        guess->known = true;
        return true;
    }
    if (guess->words > 0 || (guess->numbers > 0 && guess->booleans > 0))
        return fail_at(guess->words > 0 ? &guess->word : &guess->boolean, error,
                       "is not %s, as other cells of its column are; --null takes it for no value, and --type "
                       "makes the column TEXT",
                       guess->numbers > 0 ? "a number" : "true or false");
    guess->known = guess->numbers + guess->booleans > 0;
    guess->type = TYPE_BOOLEAN;
    return guess->numbers == 0 || (settle_mark(guess, given, marks, error) && settle_number_type(guess, error));
}
