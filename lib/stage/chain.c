#include "stage/chain.h"

typedef struct Link {
    Stage *stage;
    StreamWriter *in;  /* gives frames to the stage */
    StreamWriter *out; /* the next link's `in`, or the chain's output */
} Link;

typedef struct {
    Stage stage;
    GPtrArray *links;
} Chain;

static bool feed(Frame *frame, void *context, GError **error)
{
    const Link *link = context;
    return link->stage->pass(link->stage, frame, link->out, error);
}

static void link_free(Link *link)
{
    stage_free(link->stage);
    stream_writer_free(link->in);
    g_free(link);
}

static Link *last_link(const Chain *chain)
{
    return chain->links->pdata[chain->links->len - 1];
}

static bool pass(Stage *self, Frame *frame, StreamWriter *out, GError **error)
{
    const Chain *chain = (Chain *)self;
    if (chain->links->len == 0)
        return stream_write_frame(out, frame, error);
    last_link(chain)->out = out;
    return feed(frame, chain->links->pdata[0], error);
}

static bool end(Stage *self, G_GNUC_UNUSED StreamWriter *out, GError **error)
{
    const Chain *chain = (Chain *)self;
    for (size_t i = 0; i < chain->links->len; i++) {
        const Link *link = chain->links->pdata[i];
        if (link->stage->end && !link->stage->end(link->stage, link->out, error))
            return false;
    }
    return true;
}

static void chain_free(Stage *self)
{
    g_ptr_array_unref(((Chain *)self)->links);
    g_free(self);
}

Stage *chain_new(void)
{
    Chain *chain = g_new(Chain, 1);
    *chain = (Chain){ { pass, end, chain_free }, g_ptr_array_new_with_free_func((GDestroyNotify)link_free) };
    return &chain->stage;
}

void chain_add(Stage *self, Stage *stage)
{
    Chain *chain = (Chain *)self;
    Link *link = g_new(Link, 1);
    *link = (Link){ stage, stream_writer_new_tap(feed, link), NULL };
    if (chain->links->len > 0)
        last_link(chain)->out = link->in;
    g_ptr_array_add(chain->links, link);
}
