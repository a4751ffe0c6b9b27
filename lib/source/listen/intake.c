#include "source/listen/intake.h"

#include "base/limits.h"
#include "base/string_map.h"
#include "iotdb/status.h"
#include "source/listen/upload.h"

#include <openssl/crypto.h>

#define PROTOCOL_VERSION 1

struct Intake {
    const IntakeRules *rules;
    char *sender; /* its cluster's id; NULL until it has logged in */
    Upload upload;

    GByteArray *slices; /* those so far, or NULL */
    int32_t transfer, next_slice;
};

/* What a request has come out of. Slices may hold a compressed request, and nothing else nests. */
typedef enum {
    WRAP_NONE,
    WRAP_SLICES,
    WRAP_COMPRESSION
} Wrap;

static Answer take(Intake *intake, int type, Bytes body, Wrap wrap);

Intake *intake_new(const IntakeRules *rules)
{
    Intake *intake = g_new0(Intake, 1);
    intake->rules = rules;
    return intake;
}

void intake_free(Intake *intake)
{
    upload_clear(&intake->upload);
    g_clear_pointer(&intake->slices, g_byte_array_unref);
    g_free(intake->sender);
    g_free(intake);
}

bool intake_is_logged_in(const Intake *intake)
{
    return intake->sender;
}

bool intake_holds_room(const Intake *intake)
{
    return intake->upload.parcel;
}

static Answer answer(int32_t code, const char *message)
{
    return (Answer){ code, message ? status_line(message) : NULL, -1 };
}

/* Frees the error. A sender keeps what was not answered with ANSWER_DONE, and tries again. */
static Answer answer_failure(GError *taken)
{
    g_autoptr(GError) error = taken;
    int status = error_status(error);
    return answer(status == PIPE_ERROR_DATA || status == PIPE_ERROR_USAGE ? ANSWER_UNREADABLE
                  : status == PIPE_ERROR_NO_INPUT                         ? ANSWER_INCOMPLETE
                                                                          : ANSWER_LATER,
                  error->message);
}

/* By their hashes, so that the time taken tells nothing of either. */
static bool secrets_match(const char *given, const char *wanted)
{
    g_autofree char *one = g_compute_checksum_for_string(G_CHECKSUM_SHA256, given ? given : "", -1);
    g_autofree char *other = g_compute_checksum_for_string(G_CHECKSUM_SHA256, wanted, -1);
    return CRYPTO_memcmp(one, other, strlen(one)) == 0 && given;
}

static Answer shake_hands(Intake *intake, int type, Bytes body)
{
    const IntakeRules *rules = intake->rules;
    Cursor in = cursor_over(body);
    g_auto(GStrv) pairs = string_map_read(&in);
    if (type == REQUEST_HANDSHAKE || !intake->sender) { /* the other kind follows one, and may lack the login */
        g_clear_pointer(&intake->sender, g_free);
        bool right_user = secrets_match(string_map_find(pairs, "username"), rules->user);
        if (!secrets_match(string_map_find(pairs, "password"), rules->password) || !right_user)
            return answer(ANSWER_WRONG_LOGIN, "wrong user or password");
    }

    const char *theirs = string_map_find(pairs, "timestampPrecision");
    const char *ours = precision_name(spool_precision(rules->spool));
    if (g_strcmp0(theirs, ours) != 0) {
        g_autofree char *why =
            g_strdup_printf("the sender counts time in %s and the listener in %s: give --precision, with a new spool",
                            theirs ? theirs : "no unit", ours);
        return answer(ANSWER_HANDSHAKE, why);
    }
    const char *cluster = string_map_find(pairs, "clusterID");
    if (!intake->sender)
        intake->sender = g_strdup(cluster ? cluster : "");
    return answer(ANSWER_DONE, NULL);
}

/* `parcel` holds its TsFile, if it has one. */
static bool keep(const Intake *intake, Request *request, Parcel *parcel, GError **error)
{
    request->sender = g_strdup(intake->sender);
    if (!request_parse(request, error))
        return false;
    if (!(request_scopes(request) & intake->rules->scopes))
        return true;

    g_autoptr(GByteArray) record = g_byte_array_new();
    request_write(request, record);
    g_autoptr(Parcel) own = parcel ? NULL : parcel_new(intake->rules->spool, error);
    return (parcel || own) && request_verify(request, error) &&
           parcel_commit(parcel ? parcel : own, request_lane(request), bytes_of_array(record), error);
}

static Answer take_whole(Intake *intake, int type, Bytes body)
{
    GError *error = NULL;
    g_auto(Request) request = { .type = type, .body = g_bytes_new_static(body.data, body.size) };
    return keep(intake, &request, NULL, &error) ? answer(ANSWER_DONE, NULL) : answer_failure(error);
}

/* After a refusal the sender starts the file again, so what came of it would only keep others out. */
static Answer take_piece(Intake *intake, int type, Bytes body)
{
    GError *error = NULL;
    int64_t held;
    bool in_place;
    if (upload_piece(&intake->upload, intake->rules->spool, type, body, &held, &in_place, &error))
        return (Answer){ in_place ? ANSWER_DONE : ANSWER_OFFSET, NULL, held };
    upload_clear(&intake->upload);
    return answer_failure(error);
}

static Answer take_seal(Intake *intake, int type, Bytes body)
{
    GError *error = NULL;
    g_auto(Request) request = { 0 };
    bool kept = upload_seal(&intake->upload, type, body, &request, &error) &&
                keep(intake, &request, request.type == REQUEST_SEAL ? intake->upload.parcel : NULL, &error);
    /* The name of our own copy would mean nothing to the sender, and is new each time. */
    if (!kept && request.folder) {
        GString *message = g_string_new(error->message);
        g_string_replace(message, request.folder, "the sender's file", 0);
        g_string_replace(message, "/" SPOOL_TSFILE, "", 0);
        g_free(error->message);
        error->message = g_string_free(message, false);
    }
    upload_clear(&intake->upload);
    return kept ? answer(ANSWER_DONE, NULL) : answer_failure(error);
}

static Answer take_compressed(Intake *intake, Bytes body)
{
    GError *error = NULL;
    g_autoptr(GBytes) plain = codec_chain_unpack(body, &(CodecChain){ 0 }, &error);
    if (!plain)
        return answer_failure(error);
    Cursor in = cursor_over(bytes_of(plain));
    if (cursor_u8(&in) != PROTOCOL_VERSION)
        return answer(ANSWER_VERSION, "a compressed request is of an unknown version");
    int type = cursor_i16(&in);
    return take(intake, type, cursor_bytes(&in, in.left), WRAP_COMPRESSION);
}

static Answer take_slice(Intake *intake, Bytes body)
{
    Cursor in = cursor_over(body);
    int32_t transfer = cursor_i32(&in);
    int type = cursor_i16(&in);
    size_t whole = (uint32_t)cursor_i32(&in);
    Bytes part = cursor_sized_bytes(&in);
    int32_t index = cursor_i32(&in), count = cursor_i32(&in);

    g_autoptr(GByteArray) slices = g_steal_pointer(&intake->slices);
    if (in.broken || index < 0 || index >= count || whole > LIMIT_FRAME_BYTES)
        return answer(ANSWER_UNREADABLE, "a slice is malformed, or its request is over the limit of 1 GiB");
    if (index == 0) {
        g_clear_pointer(&slices, g_byte_array_unref);
        slices = g_byte_array_new();
    } else if (!slices || transfer != intake->transfer || index != intake->next_slice) {
        return answer(ANSWER_SLICE_ORDER, "a slice is out of order");
    }
    bool last = index == count - 1;
    if (last ? slices->len + part.size != whole : slices->len + part.size > whole)
        return answer(ANSWER_SLICE_ORDER, "the slices of a request do not add up to it");

    put_bytes(slices, part);
    if (last)
        return take(intake, type, bytes_of_array(slices), WRAP_SLICES);
    intake->slices = g_steal_pointer(&slices);
    intake->transfer = transfer;
    intake->next_slice = index + 1;
    return answer(ANSWER_DONE, NULL);
}

static Answer take(Intake *intake, int type, Bytes body, Wrap wrap)
{
    if (type == REQUEST_HANDSHAKE || type == REQUEST_CONFIG_HANDSHAKE)
        return shake_hands(intake, type, body);
    if (!intake->sender)
        return answer(ANSWER_NO_LOGIN, "a request came before any login");
    if (type == REQUEST_SLICE && wrap < WRAP_SLICES)
        return take_slice(intake, body);
    if (type == REQUEST_COMPRESSED && wrap < WRAP_COMPRESSION)
        return take_compressed(intake, body);

    switch (type) {
    case REQUEST_PIECE:
    case REQUEST_PIECE_WITH_MODS:
    case REQUEST_SCHEMA_PIECE:
    case REQUEST_CONFIG_PIECE:
        return take_piece(intake, type, body);
    case REQUEST_SEAL:
    case REQUEST_SEAL_WITH_PARAMETERS:
    case RELAY_SCHEMA_SNAPSHOT:
    case RELAY_CONFIG_SNAPSHOT:
        return take_seal(intake, type, body);
    case REQUEST_TABLET:
    case REQUEST_TABLETS:
    case REQUEST_NAMED_TABLET:
    case REQUEST_NAMED_TABLETS:
    case RELAY_NODE:
    case RELAY_PLAN:
        return take_whole(intake, type, body);
    default: {
        g_autofree char *why = g_strdup_printf("tspipe does not take requests of type %d", type);
        return answer(ANSWER_TYPE, why);
    }
    }
}

Answer intake_take(Intake *intake, int version, int type, Bytes body)
{
    return version == PROTOCOL_VERSION ? take(intake, type, body, WRAP_NONE)
                                       : answer(ANSWER_VERSION, "a request is of an unknown version");
}
