/* Carries out statements. What the user should hear besides their output goes to notice(). */
#pragma once

#include "control/home.h"
#include "control/statement.h"

/* Appends what it shows to `out`. When it returns, the pipe's processes are as the statement says. */
bool statement_execute(const Home *home, const Statement *statement, GString *out, GError **error);

/* Gives a supervisor to every RUNNING pipe that has none. */
bool pipes_resume(const Home *home, GError **error);

/* Appends the shell pipeline that the pipe runs. */
bool pipe_explain(const Home *home, const char *name, GString *out, GError **error);
