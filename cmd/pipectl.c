#include "base/io.h"
#include "cli/completion.h"
#include "cli/tool.h"
#include "control/completion.h"
#include "control/execute.h"
#include "control/launch.h"
#include "control/log.h"
#include "control/render.h"
#include "control/script.h"
#include "control/supervisor.h"
#include "control/view.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *home, *file;
    const char **pairs[PART_COUNT];
    bool conditional, replace, start_over;
    bool json, wide, all, follow;
    double timeout, max_lag;
} Arguments;

static Arguments given = { .timeout = INFINITY, .max_lag = INFINITY };

static const Option home_options[] = {
    { "home", OPTION_TEXT, offsetof(Arguments, home), "DIR",
      .help = "The folder of the pipes and settings. Default: $PIPECTL_HOME, else ~/.local/state/pipectl." },
    { 0 },
};

static const Option sql_options[] = {
    { "file", OPTION_TEXT, offsetof(Arguments, file), "FILE", .letter = 'f', .help = "Read the statements from FILE." },
    { 0 },
};

static const Option pair_options[] = {
    { "source", OPTION_LIST, offsetof(Arguments, pairs[PART_SOURCE]), "KEY=VALUE",
      .help = "A parameter of the source; see tspipe-pipes(5). Repeats." },
    { "processor", OPTION_LIST, offsetof(Arguments, pairs[PART_PROCESSOR]), "KEY=VALUE",
      .help = "A parameter of the processor. Repeats." },
    { "sink", OPTION_LIST, offsetof(Arguments, pairs[PART_SINK]), "KEY=VALUE",
      .help = "A parameter of the sink. Repeats." },
    { 0 },
};

static const Option create_options[] = {
    { "if-not-exists", OPTION_FLAG, offsetof(Arguments, conditional), .help = "Do nothing if the pipe exists." },
    { 0 },
};

static const Option alter_options[] = {
    { "replace", OPTION_FLAG, offsetof(Arguments, replace),
      .help = "Of each part that is given, keep no other parameter." },
    { "start-over", OPTION_FLAG, offsetof(Arguments, start_over),
      .help = "Forget what was sent, as for a target that was rebuilt." },
    { "if-exists", OPTION_FLAG, offsetof(Arguments, conditional), .help = "Do nothing if there is no such pipe." },
    { 0 },
};

static const Option drop_options[] = {
    { "if-exists", OPTION_FLAG, offsetof(Arguments, conditional), .help = "Do nothing if there is no such pipe." },
    { 0 },
};

static const Option show_options[] = {
    { "wide", OPTION_FLAG, offsetof(Arguments, wide), .letter = 'w', .help = "Print the nine columns of SHOW PIPES." },
    { "json", OPTION_FLAG, offsetof(Arguments, json), .help = "Print all that is known, as a JSON array." },
    { "all", OPTION_FLAG, offsetof(Arguments, all), .letter = 'a', .help = "Include the dropped pipes." },
    { 0 },
};

static const Option logs_options[] = {
    { "follow", OPTION_FLAG, offsetof(Arguments, follow), .letter = 'f', .help = "Go on printing what is added." },
    { 0 },
};

static const Option wait_options[] = {
    { "timeout", OPTION_NUMBER, offsetof(Arguments, timeout), "SECONDS", .most = INFINITY,
      .help = "Give up after this long, with status 1. Default: never." },
    { 0 },
};

static const Option check_options[] = {
    { "max-lag", OPTION_NUMBER, offsetof(Arguments, max_lag), "SECONDS", .most = INFINITY,
      .help = "Also fail for a pipe that is further behind than this." },
    { 0 },
};

typedef struct {
    const Home *home;
    const char *const *operands;
    StatementKind kind;
    GString *out; /* printed at the end */
} Call;

static bool run_sql(const Call *call, GError **error)
{
    if (given.file && *call->operands)
        return fail(error, PIPE_ERROR_USAGE, "give statements or --file, not both");
    if (*call->operands) {
        g_autofree char *text = g_strjoinv(" ", (char **)call->operands);
        return script_run(call->home, text, strlen(text), STDOUT_FILENO, error);
    }
    if (!given.file && isatty(STDIN_FILENO))
        return script_converse(call->home, STDOUT_FILENO, error);
    return script_run_file(call->home, g_strcmp0(given.file, "-") ? given.file : NULL, STDOUT_FILENO, error);
}

static bool read_pairs(Statement *statement, Part part, GError **error)
{
    for (size_t i = 0; given.pairs[part] && given.pairs[part][i]; i++) {
        g_autofree char *place = g_strdup_printf("--%s number %zu", part_name(part), i + 1);
        g_auto(GStrv) halves = g_strsplit(given.pairs[part][i], "=", 2);
        if (g_strv_length(halves) != 2)
            return fail(error, PIPE_ERROR_USAGE, "%s: expected KEY=VALUE", place);
        if (!statement->parts[part])
            statement->parts[part] = pairs_new();
        pairs_add(statement->parts[part], halves[0], halves[1], place);
    }
    statement->replaces[part] = given.replace;
    return true;
}

static bool run_as_statement(const Call *call, GError **error)
{
    const char *const *name = call->operands;
    do {
        g_autoptr(Statement) statement = statement_new(call->kind, *name);
        statement->conditional = given.conditional;
        statement->starts_over = given.start_over;
        for (Part part = 0; part < PART_COUNT; part++)
            if (!read_pairs(statement, part, error))
                return false;
        if (!statement_execute(call->home, statement, call->out, error))
            return false;
    } while (*name && *++name);
    return true;
}

static bool show_views(const Call *call, void (*render)(const GPtrArray *, GString *), GError **error)
{
    g_autoptr(GPtrArray) views = views_load(call->home, call->operands, given.all, error);
    if (views)
        render(views, call->out);
    return views;
}

static bool run_show(const Call *call, GError **error)
{
    return show_views(call, given.json ? render_json : given.wide ? render_wide : render_narrow, error);
}

static bool run_metrics(const Call *call, GError **error)
{
    return show_views(call, render_metrics, error);
}

static bool run_logs(const Call *call, GError **error)
{
    g_autoptr(View) view = view_load(call->home, *call->operands, error);
    return view && log_copy(call->home, *call->operands, STDOUT_FILENO, given.follow, error);
}

static bool run_wait(const Call *call, GError **error)
{
    int64_t now_ms = g_get_real_time() / 1000;
    for (const char *const *name = call->operands; *name; name++)
        if (!view_await(call->home, *name, now_ms, (double)now_ms + given.timeout * 1000, error))
            return false;
    return true;
}

static bool run_check(const Call *call, GError **error)
{
    bool named = *call->operands;
    g_autoptr(GPtrArray) views = views_load(call->home, call->operands, named, error);
    if (!views)
        return false;
    unsigned unwell = 0;
    for (guint i = 0; i < views->len; i++) {
        const View *view = views->pdata[i];
        g_autofree char *complaint =
            named || view->health != HEALTH_STOPPED ? view_complaint(view, given.max_lag) : NULL;
        if (complaint)
            g_string_append_printf(call->out, "%s: %s\n", view->definition->name, complaint);
        unwell += complaint != NULL;
    }
    return unwell == 0 || fail(error, EXIT_UNWELL, "%u of %u pipes failed the check", unwell, views->len);
}

static bool run_explain(const Call *call, GError **error)
{
    return pipe_explain(call->home, *call->operands, call->out, error);
}

static bool run_foreground(const Call *call, GError **error)
{
    return launch_run(call->home, call->operands, error);
}

static bool run_resume(const Call *call, GError **error)
{
    return pipes_resume(call->home, error);
}

static bool run_supervisor(const Call *call, GError **error)
{
    return supervise(call->home, *call->operands, error);
}

typedef struct {
    const char *usage; /* its name, then its operands */
    const char *summary;
    bool (*run)(const Call *call, GError **error);
    const Option *options;
    StatementKind kind;
} Subcommand;

static const Subcommand subcommands[] = {
    { "sql [STATEMENTS]...", "Run statements: those given, a file's, stdin's, or those typed at a prompt.", run_sql,
      .options = sql_options },
    { "create NAME", "Define a pipe and start it.", run_as_statement, create_options, STATEMENT_CREATE },
    { "alter NAME", "Change a pipe's parameters.", run_as_statement, alter_options, STATEMENT_ALTER },
    { "start NAME...", "Start stopped pipes, and retry failed ones now.", run_as_statement, .kind = STATEMENT_START },
    { "stop NAME...", "Stop pipes, keeping their progress.", run_as_statement, .kind = STATEMENT_STOP },
    { "drop NAME...", "Stop pipes and forget them.", run_as_statement, drop_options, STATEMENT_DROP },
    { "show [NAME]...", "Say how the pipes are doing.", run_show, .options = show_options },
    { "plugins", "List the plugins.", run_as_statement, .kind = STATEMENT_SHOW_PLUGINS },
    { "logs NAME", "Print a pipe's log.", run_logs, .options = logs_options },
    { "wait NAME...", "Wait until the target has what the source has now.", run_wait, .options = wait_options },
    { "check [NAME]...", "Exit with 1 if a pipe needs attention.", run_check, .options = check_options },
    { "explain NAME", "Print the shell pipeline that a pipe runs.", .run = run_explain },
    { "metrics [NAME]...", "Print the pipes' figures for Prometheus.", .run = run_metrics },
    { "run [NAME]...", "Keep the pipes running from the foreground, for systemd or a container.",
      .run = run_foreground },
    { "resume", "Start the pipes that were running before a reboot.", .run = run_resume },
    { "supervise NAME", "Be one pipe's supervisor; the other commands start this themselves.", .run = run_supervisor },
};

static char *name_of(const Subcommand *subcommand)
{
    return g_strndup(subcommand->usage, strcspn(subcommand->usage, " "));
}

static void add_group(GArray *groups, const char *title, const Option *options)
{
    OptionGroup group = { title, options, &given };
    if (options)
        g_array_append_val(groups, group);
}

static void complete_subcommand(Completion *completion, const Option *option)
{
    for (size_t i = 0; !option && i < G_N_ELEMENTS(subcommands); i++) {
        g_autofree char *name = name_of(&subcommands[i]);
        completion_offer(completion, name, subcommands[i].summary);
    }
}

static void complete_arguments(Completion *completion, const Option *option)
{
    g_autoptr(Home) home = home_new(given.home, NULL);
    const char *usage = completion->command->operands;
    if (!home)
        return;
    if (!option && strstr(usage, "NAME") && !g_str_has_prefix(usage, "create"))
        complete_pipe_name(completion, home, g_str_has_prefix(usage, "logs"));
    for (Part part = 0; part < PART_COUNT; part++)
        if (option == &pair_options[part])
            complete_parameter(completion, home, part);
}

/* Reached without a subcommand: prints the help or the version if asked, and else fails. */
static bool run_bare(int argc, char **argv, GError **error)
{
    g_autoptr(GArray) groups = g_array_new(true, false, sizeof(OptionGroup));
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, true);
    g_autoptr(GString) description = g_string_new("Keep pipes, and run each as a chain of the other tools.\n");
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++) {
        g_ptr_array_add(names, name_of(&subcommands[i]));
        g_string_append_printf(description, "\n  %-21s %s", subcommands[i].usage, subcommands[i].summary);
        if (subcommands[i].options == create_options)
            add_group(groups, "create and alter", pair_options);
        add_group(groups, names->pdata[i], subcommands[i].options);
    }
    add_group(groups, "Every command", home_options);

    bool is_option = argc > 1 && argv[1][0] == '-';
    Command command = { "COMMAND [OPERAND]...", 0, SIZE_MAX, description->str, (const OptionGroup *)groups->data,
                        complete_subcommand };
    const char *const *operands = tool_start("pipectl", &command, is_option ? argc : MIN(argc, 2), argv, error);
    if (!operands)
        return false;
    const char *nearest = *operands ? nearest_word(*operands, (const char *const *)names->pdata) : NULL;
    if (nearest)
        return fail(error, PIPE_ERROR_USAGE, "unknown command; did you mean %s?", nearest);
    return fail(error, PIPE_ERROR_USAGE, "the first word must be a command, such as sql or show; see --help");
}

static bool run_subcommand(const Subcommand *subcommand, int argc, char **argv, GError **error)
{
    g_autoptr(GArray) groups = g_array_new(true, false, sizeof(OptionGroup));
    if (subcommand->options == create_options || subcommand->options == alter_options)
        add_group(groups, "Parameters", pair_options);
    add_group(groups, "Options", subcommand->options);
    add_group(groups, "Every command", home_options);
    const char *usage = subcommand->usage;
    bool takes_any = strchr(usage, ' ');
    Command command = { usage,
                        takes_any && !strchr(usage, '['),
                        strstr(usage, "...") ? SIZE_MAX : takes_any,
                        subcommand->summary,
                        (const OptionGroup *)groups->data,
                        complete_arguments };

    const char *const *operands = tool_start("pipectl", &command, argc, argv, error);
    g_autoptr(Home) home = operands ? home_new(given.home, error) : NULL;
    if (!home)
        return false;
    g_autoptr(GString) out = g_string_new(NULL);
    bool done = subcommand->run(&(Call){ home, operands, subcommand->kind, out }, error);
    return io_write(STDOUT_FILENO, "stdout", bytes_of_string(out->str), done ? error : NULL) && done;
}

static const Subcommand *subcommand_named(const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++) {
        g_autofree char *name = name_of(&subcommands[i]);
        if (g_ascii_strcasecmp(word, name) == 0)
            return &subcommands[i];
    }
    return NULL;
}

/* The command's place in argv, or 0. Options and their values may come before it. */
static int find_command(int argc, char **argv)
{
    bool completing = completion_is_asked(argc, argv), may_be_value = false;
    for (int place = completing ? 2 : 1; place < argc - completing; place++) {
        const char *word = argv[place];
        if (subcommand_named(word))
            return place;
        if (word[0] != '-' && !may_be_value)
            break;
        bool is_home = g_str_equal(word, "--home"); /* which may be named like a command */
        may_be_value = word[0] == '-' && !strchr(word, '=') && !is_home;
        place += is_home;
    }
    return 0;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    int place = find_command(argc, argv);
    if (!place) {
        run_bare(argc, argv, &error);
        return tool_finish(error, NULL, false);
    }

    const Subcommand *subcommand = subcommand_named(argv[place]);
    g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(0, g_free, true);
    for (int i = 0; i < argc; i++) {
        /* Statements that start with a comment are no option. */
        bool commented = subcommand->run == run_sql && g_str_has_prefix(argv[i], "--") && strchr(argv[i], '\n');
        if (i != place)
            g_ptr_array_add(words, g_strconcat(commented ? " " : "", argv[i], NULL));
    }
    run_subcommand(subcommand, (int)words->len, (char **)words->pdata, &error);
    return tool_finish(error, NULL, false);
}
