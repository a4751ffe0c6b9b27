/* The rows of CSV files, each with the header that it is under. A file may have several, as joined files do. */
#pragma once

#include "text/csv/file.h"
#include "text/csv/header.h"

typedef struct {
    const CsvOptions *options;
    GHashTable *headers; /* by their text, so that all files and walks share them */
    GHashTable *used;    /* the options' column names that some header has */

    CsvRecords records;
    CsvHeader *header;
    Spot time; /* of the row; with its date, if another column has that */
    bool time_quoted;
    GString *joined;
} CsvWalk;

void csv_walk_init(CsvWalk *walk, const CsvOptions *options);
void csv_walk_clear(CsvWalk *walk);

typedef bool (*CsvVisit)(CsvWalk *walk, void *context, GError **error);

/* Calls `on_header` before the first row under each header, and `on_row` for each row. A row has at least the needed
 * cells, and none with text that is under no heading. */
bool csv_walk(CsvWalk *walk, const GPtrArray *files, CsvVisit on_header, CsvVisit on_row, void *context,
              GError **error);

/* A cell of the row, without the blanks around it. */
static inline Spot csv_walk_spot(const CsvWalk *walk, size_t index)
{
    const CsvRecords *records = &walk->records;
    return (Spot){ records->name, walk->header->columns[index].heading, records->line, index,
                   csv_trim(records->cells[index].text) };
}

/* Whether the cell is in quotes that its writer did not put around every cell. */
static inline bool csv_walk_is_quoted(const CsvWalk *walk, size_t index)
{
    return walk->records.cells[index].quoted && !walk->time_quoted;
}

/* The cell as a text value. */
Spot csv_walk_text(const CsvWalk *walk, size_t index);

/* Whether the cell has no value, whatever its column's type. */
static inline bool csv_walk_is_empty(const CsvWalk *walk, const Spot *cell)
{
    if (walk->records.cells[cell->column].quoted && (!walk->time_quoted || cell->text.size == 0))
        return walk->time_quoted && walk->records.cells[cell->column].text.size == 0;
    return cell->text.size == 0 || (walk->options->nulls && csv_is_any_word(cell->text, walk->options->nulls));
}
