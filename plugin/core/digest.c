#include "plugin/core/digest.h"

#include <string.h>

uint64_t digest_add(uint64_t digest, const void *bytes, size_t size)
{
    const unsigned char *byte = bytes;
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ byte[i]) * UINT64_C(0x100000001b3);
    return digest;
}

uint64_t source_digest(const char *text, size_t size)
{
    uint64_t digest = DIGEST_START;
    size_t start = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (size_t i = start; i < size; i++)
        if (text[i] != '\r' || i + 1 == size || text[i + 1] != '\n')
            digest = digest_add(digest, &text[i], 1);
    return digest ? digest : 1;
}
