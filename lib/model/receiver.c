#include "model/receiver.h"

static bool pass_rows(Rows *rows, void *receiver, GError **error)
{
    return receiver_take_rows(receiver, rows, error);
}

bool receiver_take_pages(Receiver *receiver, const Points *points, GError **error)
{
    if (receiver->take_pages)
        return receiver->take_pages(receiver, points, error);
    return points_decode(points, pass_rows, receiver, error);
}

bool receiver_take_rows(Receiver *receiver, const Rows *rows, GError **error)
{
    return rows_count(rows) == 0 || receiver->take_rows(receiver, rows, error);
}
