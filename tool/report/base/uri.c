/* Percent-encoding, by RFC 3986. */
#include "tool/report/base/uri.h"

#include "tool/report/base/heap.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *uri_encode(const char *path)
{
    char *encoded = heap_zeroed(3 * strlen(path) + 1), *end = encoded;
    for (const unsigned char *at = (const unsigned char *)path; *at != '\0'; at++) {
        if (*at < 0x80 && (isalnum(*at) || strchr("/-._~", *at) != NULL))
            *end++ = (char)*at;
        else
            end += sprintf(end, "%%%02X", *at);
    }
    return encoded;
}

char *uri_decode(const char *encoded)
{
    char *path = heap_zeroed(strlen(encoded) + 1), *end = path;
    for (const char *at = encoded; *at != '\0'; at++) {
        if (at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *end++ = (char)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *end++ = *at;
        }
    }
    return path;
}
