/* The series of both sides in one period, matched with each other. */
#pragma once

#include "diff/scope.h"
#include "diff/side.h"

typedef struct {
    SeriesName name;
    /* From the side's survey; both NULL if it has no point to compare. */
    const DeviceSeries *entry;
    const Series *series;
    bool outlives; /* it has points that the other side's TTL hides there */
} Half;

typedef struct {
    char *key; /* the same in every period */
    Half halves[SIDES];
    Span span; /* the period, without what either side's TTL hides */
} Pair;

/* The surveys of a period, dealt into lots that are compared one after another, since a pair takes several times the
 * memory of its two series. Both halves of a pair are in one lot. It borrows the scope and the surveys. */
typedef struct {
    const Scope *scope;
    GPtrArray *const *surveys; /* SIDES of them */
    bool ignores_databases;
    unsigned count;
    GByteArray *numbers; /* the lot of each series, in the order of the surveys */
} Lots;

bool lots_deal(Lots *lots, const Scope *scope, GPtrArray *const surveys[SIDES], GError **error);
void lots_clear(Lots *lots);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lots, lots_clear)

/* A list that owns the pairs of one lot, which borrow from the surveys. */
GPtrArray *pairs_match(const Side sides[SIDES], const Lots *lots, unsigned lot, Span period, GError **error);

static inline bool pair_has(const Pair *pair, SideId id)
{
    return pair->halves[id].series;
}

/* The part of the pair's span in which the survey found points of one side. */
Span pair_extent(const Pair *pair, const Side *side);

/* The first instant that both sides are sure to have shown in every read so far. It moves with the clock. */
Instant pair_first_alive(const Pair *pair, const Side sides[SIDES]);

/* What to read from one side, with a pointer of the caller's for each series. */
typedef struct {
    Side *side;
    GPtrArray *devices;  /* a device list */
    GHashTable *entries; /* its members, by those of the survey */
    GHashTable *data;
} Request;

Request request_begin(Side *side);
void request_end(Request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_end)

void request_add(Request *request, const Pair *pair, Span span, void *data);

/* The pointer of a series that was added. */
void *request_find(const Request *request, const Device *device, const char *name);
