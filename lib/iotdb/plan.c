#include "iotdb/plan.h"

#include "model/path.h"

#define NODE_CREATE_SERIES 69
#define NODE_ACTIVATE_TEMPLATES 72
#define NODE_TABLE_DEVICES 902
#define PATH_OF_DEVICE 2
#define LIST_PRESENT 1
#define OBJECT_BINARY 4
#define OBJECT_STRING 6
#define OBJECT_NULL 8

static void begin(int16_t code, GByteArray *out)
{
    put_i16(out, code);
    put_i32(out, 0);
}

void plan_begin_series(GByteArray *out)
{
    begin(NODE_CREATE_SERIES, out);
}

void plan_begin_activation(GByteArray *out)
{
    begin(NODE_ACTIVATE_TEMPLATES, out);
}

static void end(GByteArray *out)
{
    put_sized_string(out, ""); /* the node's id */
    put_i32(out, 0);           /* its children */
}

void plan_end(size_t devices, GByteArray *out)
{
    store_be32(out->data + sizeof(int16_t), (uint32_t)devices);
    end(out);
}

static void put_device_path(const char *device, GByteArray *out)
{
    g_auto(GStrv) nodes = path_split(device);
    put_u8(out, PATH_OF_DEVICE);
    memset(put_space(out, 3), 0, 3); /* no cached forms of the path */
    put_i32(out, (int32_t)g_strv_length(nodes));
    for (size_t i = 0; nodes[i]; i++)
        put_sized_string(out, nodes[i]);
}

static void put_map(GStrv pairs, GByteArray *out)
{
    put_i32(out, pairs ? (int32_t)g_strv_length(pairs) / 2 : -1);
    for (; pairs && *pairs; pairs++)
        put_sized_string(out, *pairs);
}

void plan_add_series(const char *device, bool aligned, const Change *const *series, size_t count, GByteArray *out)
{
    put_device_path(device, out);
    put_u8(out, aligned);
    put_i32(out, (int32_t)count);
    for (size_t i = 0; i < count; i++)
        put_sized_string(out, path_last_node(series[i]->path));

    uint8_t *forms = put_space(out, 3 * count);
    for (size_t i = 0; i < count; i++) {
        forms[i] = (uint8_t)series[i]->form.type;
        forms[count + i] = (uint8_t)series[i]->form.encoding;
        forms[2 * count + i] = (uint8_t)series[i]->form.compression;
    }

    put_u8(out, LIST_PRESENT);
    for (size_t i = 0; i < count; i++)
        put_sized_string(out, series[i]->alias);
    put_u8(out, LIST_PRESENT);
    for (size_t i = 0; i < count; i++)
        put_map(series[i]->tags, out);
    put_u8(out, LIST_PRESENT);
    for (size_t i = 0; i < count; i++)
        put_map(series[i]->attributes, out);
}

void plan_add_activation(const char *device, GByteArray *out)
{
    put_device_path(device, out);
    put_i64(out, 0); /* the template's level and id, which the server looks up again */
}

static void put_object(const char *text, uint8_t kind, GByteArray *out)
{
    put_u8(out, text ? kind : OBJECT_NULL);
    if (text)
        put_sized_string(out, text);
}

void plan_table_devices(const GPtrArray *devices, const GPtrArray *names, const GPtrArray *values, GByteArray *out)
{
    const Device *first = devices->pdata[0];
    put_i16(out, NODE_TABLE_DEVICES);
    put_sized_string(out, first->database);
    put_sized_string(out, first->table);
    put_i32(out, (int32_t)devices->len);
    for (size_t i = 0; i < devices->len; i++) {
        const Device *device = devices->pdata[i];
        size_t count = device->tag_count;
        while (count > 0 && !device->tags[count - 1])
            count--;
        put_i32(out, (int32_t)count);
        for (size_t t = 0; t < count; t++)
            put_object(device->tags[t], OBJECT_STRING, out);
    }
    put_i32(out, (int32_t)names->len);
    for (size_t i = 0; i < names->len; i++)
        put_sized_string(out, names->pdata[i]);
    for (size_t i = 0; i < values->len; i++)
        put_object(values->pdata[i], OBJECT_BINARY, out);
    end(out);
}
