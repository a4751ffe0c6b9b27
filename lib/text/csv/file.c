#include "text/csv/file.h"

#include "base/io.h"
#include "base/limits.h"
#include "base/strings.h"
#include "text/csv/dialect.h"
#include "text/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define COPY_BYTES (256 * KIB)

static void file_free(gpointer data)
{
    CsvFile *file = data;
    if (file->fd >= 0)
        close(file->fd);
    g_free(file->path);
    g_free(file);
}

static void add_file(GPtrArray *files, char *path)
{
    CsvFile file = { .path = path, .name = g_str_equal(path, "-") ? "stdin" : path, .fd = -1 };
    g_ptr_array_add(files, g_memdup2(&file, sizeof file));
}

/* ExportData numbers its files without leading zeros. */
static bool add_folder(GPtrArray *files, const char *path, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));)
        if (name[0] != '.' && strrchr(name, '.') && g_ascii_strcasecmp(strrchr(name, '.'), ".csv") == 0)
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, strings_compare_naturally);
    for (size_t i = 0; i < names->len; i++)
        add_file(files, g_build_filename(path, names->pdata[i], NULL));
    return names->len > 0 || fail(error, PIPE_ERROR_NO_INPUT, "%s: the folder holds no *.csv", path);
}

GPtrArray *csv_files_list(const char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(file_free);
    for (; *paths; paths++)
        if (g_str_equal(*paths, "-") || !g_file_test(*paths, G_FILE_TEST_IS_DIR))
            add_file(files, g_strdup(*paths));
        else if (!add_folder(files, *paths, error))
            return NULL;
    return g_steal_pointer(&files);
}

/* Converts all of `text` but an unfinished character at its end, which it leaves there. */
static bool write_converted(const CsvFile *file, GIConv converter, Bytes *text, GError **error)
{
    g_autofree char *converted = g_malloc(COPY_BYTES);
    for (int fault = E2BIG; fault == E2BIG;) {
        char *next = converted;
        gsize room = COPY_BYTES;
        fault = g_iconv(converter, (char **)&text->data, &text->size, &next, &room) == (gsize)-1 ? errno : 0;
        if (fault == EILSEQ)
            return fail(error, PIPE_ERROR_DATA, "%s: the text is not in the encoding that --encoding names",
                        file->name);
        if (!io_write(file->fd, SCRATCH_NAME, (Bytes){ (uint8_t *)converted, COPY_BYTES - room }, error))
            return false;
    }
    return true;
}

static bool copy_text(const CsvFile *file, int from, GIConv converter, GError **error)
{
    g_autofree uint8_t *buffer = g_malloc(COPY_BYTES);
    for (size_t held = 0, got;;) {
        if (!io_read(from, file->name, buffer + held, COPY_BYTES - held, &got, error))
            return false;
        if (got == 0)
            return held == 0 || fail(error, PIPE_ERROR_DATA, "%s: the text ends within a character", file->name);
        Bytes text = { buffer, held + got };
        if (!(converter ? write_converted(file, converter, &text, error)
                        : io_write(file->fd, SCRATCH_NAME, text, error)))
            return false;
        held = converter ? text.size : 0;
        memmove(buffer, text.data, held);
    }
}

static bool replace_by_copy(CsvFile *file, const char *encoding, GError **error)
{
    GIConv converter = encoding ? g_iconv_open("UTF-8", encoding) : NULL;
    if (converter == (GIConv)-1)
        return fail(error, PIPE_ERROR_USAGE, "--encoding %s is unknown; iconv --list has the names", encoding);
    int from = file->fd;
    file->fd = scratch_open(error);
    bool copied = file->fd >= 0 && copy_text(file, from, converter, error);
    close(from);
    if (converter)
        g_iconv_close(converter);
    return copied;
}

bool csv_file_open(CsvFile *file, const CsvOptions *options, GError **error)
{
    if (file->fd >= 0)
        return true;
    bool from_stdin = g_str_equal(file->path, "-");
    file->fd = from_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(file->path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    struct stat facts;
    if (file->fd < 0 || fstat(file->fd, &facts) != 0)
        return fail_errno(error, file->name);
    if ((from_stdin || options->encoding || !S_ISREG(facts.st_mode)) &&
        !replace_by_copy(file, options->encoding, error))
        return false;
    if (file->header.line > 0)
        return true;
    file->size = (uint64_t)lseek(file->fd, 0, SEEK_END);
    return csv_find_dialect(file, options, error);
}

void csv_file_close(CsvFile *file)
{
    /* There may be more files than descriptors. The copy of a file can be made again; that of a pipe cannot. */
    if (file->fd < 0 || g_str_equal(file->path, "-") || !g_file_test(file->path, G_FILE_TEST_IS_REGULAR))
        return;
    close(file->fd);
    file->fd = -1;
}
