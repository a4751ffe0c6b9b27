#include "sink/http/libcurl.h"

#include <dlfcn.h>

#define SONAME "libcurl.so.4"

const Libcurl *libcurl_load(GError **error)
{
    static Libcurl curl;
    void *library = dlopen(SONAME, RTLD_LAZY | RTLD_LOCAL);
#define FIND(name) (curl.name = (__typeof__(curl.name))dlsym(library, "curl_easy_" #name))
    if (library && FIND(init) && FIND(setopt) && FIND(perform) && FIND(getinfo) && FIND(strerror) && FIND(cleanup))
        return &curl;
    g_set_error(error, PIPE_ERROR, PIPE_ERROR_IO, "an HTTP target needs libcurl: %s", dlerror());
    return NULL;
}
