/* Gathers what a source reads into points frames: one device and one time partition each, of about a MiB. */
#pragma once

#include "model/receiver.h"

typedef struct {
    Receiver receiver;
    Partitioning partitioning;
    PointsFunc take_frame;
    void *context;

    Points *filling;
    size_t size;
} Outlet;

/* `take_frame` owns each frame that it is given. */
void outlet_init(Outlet *outlet, Partitioning partitioning, PointsFunc take_frame, void *context);
void outlet_clear(Outlet *outlet);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outlet, outlet_clear)

/* Hands on the frame that is being filled. */
bool outlet_flush(Outlet *outlet, GError **error);
