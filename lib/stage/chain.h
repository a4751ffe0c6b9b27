/* Several stages as one, within a process. */
#pragma once

#include "stage/stage.h"

/* Without a stage added, it passes every frame on. */
Stage *chain_new(void);

/* Takes `stage` over, and puts it last. */
void chain_add(Stage *self, Stage *stage);
