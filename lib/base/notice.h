/* How the library tells the user of something that does not stop the run, without printing itself. */
#pragma once

#include <glib.h>

typedef enum {
    NOTICE_WARNING, /* the user must hear of it, even under cron */
    NOTICE_RETRY    /* a fault that is being retried; it becomes the status's last error */
} NoticeKind;

/* The handler may be called from any thread. Without one, notices are dropped. */
typedef void (*NoticeHandler)(NoticeKind kind, const char *message);
void notice_set_handler(NoticeHandler handler);

void notice(NoticeKind kind, const char *format, ...) G_GNUC_PRINTF(2, 3);
