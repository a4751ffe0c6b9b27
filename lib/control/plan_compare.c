/* Whether one plan can go on from the checkpoint of another. */
#include "control/plan.h"

/* Neither server need be up, so addresses are all there is to go by. The checkpoint has the last word. */
static bool may_be_same(const Address *a, const Address *b)
{
    if (!a || !b)
        return a == b;
    for (guint i = 0; i < a->nodes->len; i++)
        for (guint j = 0; j < b->nodes->len; j++) {
            Node first = g_array_index(a->nodes, Node, i), second = g_array_index(b->nodes, Node, j);
            if (first.port == second.port && g_ascii_strcasecmp(first.host, second.host) == 0)
                return true;
        }
    return false;
}

const char *plan_why_start_over(const Plan *before, const Plan *after)
{
    if (!may_be_same(before->source, after->source))
        return "it has another source";
    if (!may_be_same(before->target, after->target))
        return "it has another target";
    if (!g_str_equal(before->route, after->route))
        return "its paths, its precision, its processor or a plugin's parameters have changed";
    return before->resumable && after->resumable ? NULL : "it has no checkpoint to go on from";
}
